#include "spectrum.h"

#include "board.h"

#include <arm_mve.h>
#include <math.h>
#include <stdlib.h>

enum { TAPS = 64, BINS = FRAME_SAMPLES / 2 };
#define TURN 6.2831853F

struct complex {
    float re, im;
};

static float window[FRAME_SAMPLES], taps[TAPS];
static struct complex twiddles[BINS], work[FRAME_SAMPLES];

void sensor_read(float samples[FRAME_SAMPLES], unsigned frame)
{
    unsigned hz = 400 + 96 * frame;
    uint32_t noise = frame;
    for (unsigned i = 0; i < FRAME_SAMPLES; i++) {
        noise = noise * 1664525 + 1013904223;
        samples[i] = sinf(TURN * (float)(i * hz % SAMPLE_HZ) / SAMPLE_HZ) + (float)(int32_t)noise * 0x1p-33F;
    }
}

static float hann(int i, int count)
{
    return 0.5F - 0.5F * cosf(TURN * (float)i / (float)(count - 1));
}

static PHASE void make_window(void)
{
    for (int i = 0; i < FRAME_SAMPLES; i++)
        window[i] = hann(i, FRAME_SAMPLES);
}

static PHASE void make_twiddles(void)
{
    for (int i = 0; i < BINS; i++) {
        float angle = -TURN * (float)i / FRAME_SAMPLES;
        twiddles[i] = (struct complex){cosf(angle), sinf(angle)};
    }
}

static PHASE void design_filter(unsigned cutoff_hz)
{
    for (int i = 0; i < TAPS; i++) {
        float offset = (float)i - (TAPS - 1) / 2.0F;
        taps[i] = sinf(TURN * offset * (float)cutoff_hz / SAMPLE_HZ) / (TURN / 2 * offset) * hann(i, TAPS);
    }
}

void spectrum_init(unsigned cutoff_hz)
{
    make_window();
    make_twiddles();
    design_filter(cutoff_hz);
}

/* Four outputs at a time, with Helium. The last TAPS outputs have too little input, and stay zero. */
static PHASE void low_pass(const float *in, float *out)
{
    for (int i = 0; i < FRAME_SAMPLES - TAPS; i += 4) {
        float32x4_t sums = vdupq_n_f32(0);
        for (int tap = 0; tap < TAPS; tap++)
            sums = vfmaq_n_f32(sums, vld1q_f32(in + i + tap), taps[tap]);
        vst1q_f32(out + i, sums);
    }
}

static PHASE void window_and_reorder(const float *samples)
{
    for (unsigned i = 0; i < FRAME_SAMPLES; i++) {
        unsigned reversed = 0;
        for (unsigned bit = 1; bit < FRAME_SAMPLES; bit <<= 1)
            reversed = reversed << 1 | !!(i & bit);
        work[reversed] = (struct complex){samples[i] * window[i], 0};
    }
}

static PHASE void fft_pass(int half)
{
    for (int start = 0; start < FRAME_SAMPLES; start += 2 * half) {
        for (int i = 0; i < half; i++) {
            struct complex w = twiddles[i * (BINS / half)], a = work[start + i], b = work[start + half + i];
            struct complex turned = {b.re * w.re - b.im * w.im, b.re * w.im + b.im * w.re};
            work[start + i] = (struct complex){a.re + turned.re, a.im + turned.im};
            work[start + half + i] = (struct complex){a.re - turned.re, a.im - turned.im};
        }
    }
}

static PHASE void fft(const float *samples)
{
    window_and_reorder(samples);
    for (int half = 1; half < FRAME_SAMPLES; half *= 2)
        fft_pass(half);
}

void spectrum_compute(const float samples[FRAME_SAMPLES], float power[BINS])
{
    static float filtered[FRAME_SAMPLES];
    low_pass(samples, filtered);
    fft(filtered);
    for (int i = 0; i < BINS; i++)
        power[i] = work[i].re * work[i].re + work[i].im * work[i].im;
}

static int compare_power(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static PHASE float noise_floor(float power[BINS])
{
    qsort(power, BINS, sizeof *power, compare_power);
    return power[BINS * 3 / 4]; /* the filter has emptied half of the bins */
}

struct peak spectrum_find_peak(float power[BINS])
{
    unsigned best = 0;
    for (unsigned i = 1; i < BINS; i++)
        if (power[i] > power[best])
            best = i;
    float strongest = power[best];
    return (struct peak){best * SAMPLE_HZ / FRAME_SAMPLES,
                         (int)(10 * log10f(strongest / noise_floor(power)))};
}
