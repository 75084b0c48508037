/* A vibration monitor's boot: it checks itself, reads its settings, then measures a few frames and reports
 * the strongest frequency in each. */
#include "board.h"
#include "self_test.h"
#include "settings.h"
#include "spectrum.h"

static PHASE void print_banner(void)
{
    console_printf("Vibration monitor 1.0 on RA8D2, %u MHz\n", CPU_HZ / 1000000);
}

static PHASE void wait_for_sensor(const struct settings *settings)
{
    sleep_until_ms(uptime_ms() + settings->settle_ms);
    console_printf("ready\n");
}

static PHASE void measure_frame(const struct settings *settings, unsigned frame)
{
    static float samples[FRAME_SAMPLES], power[FRAME_SAMPLES / 2];
    led_set(true);
    sensor_read(samples, frame);
    spectrum_compute(samples, power);
    struct peak peak = spectrum_find_peak(power);
    console_printf("frame %u: %u Hz, %d dB over the floor%s\n", frame, peak.hz, peak.decibels,
                   peak.hz > settings->alarm_hz ? ", ALARM" : "");
    led_set(false);
}

static PHASE void main_loop(const struct settings *settings)
{
    uint32_t next = uptime_ms();
    for (unsigned frame = 1; frame <= settings->frames; frame++) {
        measure_frame(settings, frame);
        next += settings->period_ms;
        sleep_until_ms(next);
    }
    console_printf("done\n");
}

int main(void)
{
    struct settings settings;
    board_init();
    print_banner();
    checksum_image();
    if (!test_memory() || !settings_load(&settings))
        return 1;
    spectrum_init(settings.cutoff_hz);
    wait_for_sensor(&settings);
    main_loop(&settings);
    return 0;
}
