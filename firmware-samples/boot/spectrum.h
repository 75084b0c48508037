/* From a frame of samples to its strongest frequency. */
#pragma once

enum { FRAME_SAMPLES = 1024, SAMPLE_HZ = 8192 };

struct peak {
    unsigned hz;
    int decibels; /* over the noise */
};

/* Stands in for an accelerometer: noise, and a tone at 400 Hz plus 96 Hz for each frame. */
void sensor_read(float samples[FRAME_SAMPLES], unsigned frame);

void spectrum_init(unsigned cutoff_hz);
void spectrum_compute(const float samples[FRAME_SAMPLES], float power[FRAME_SAMPLES / 2]);
/* Sorts `power`. */
struct peak spectrum_find_peak(float power[FRAME_SAMPLES / 2]);
