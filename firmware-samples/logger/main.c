/* A data logger that works, but wastes time in four ways. docs/tutorial.md finds them, and fixes.patch mends
 * them. */
#include "board.h"

#include <inttypes.h>
#include <stdlib.h>

enum { RECORDS = 400, READINGS = 15, WARM_UP_MS = 3, TIMER_HZ = 32768, TICKS_PER_RECORD = 70 };

struct record {
    uint32_t time_ms;
    uint32_t readings[READINGS];
};

static struct record journal[RECORDS];
static volatile uint32_t timer_hz = TIMER_HZ; /* as if read from the timer's set-up */

static PHASE void wait_for_sensor(void)
{
    uint32_t ready_at = uptime_ms() + WARM_UP_MS;
    while (uptime_ms() < ready_at)
        continue;
}

static uint32_t sensor_read(void)
{
    static uint32_t noise = 1;
    noise = noise * 1664525U + 1013904223U;
    return noise >> 20;
}

static PHASE uint32_t ticks_to_ms(uint32_t ticks)
{
    return (uint32_t)((uint64_t)ticks * 1000 / timer_hz);
}

static PHASE void store(volatile struct record *slot, const struct record *record)
{
    for (size_t i = 0; i < sizeof *record; i++)
        ((volatile uint8_t *)slot)[i] = ((const uint8_t *)record)[i];
}

static PHASE void log_record(uint32_t number)
{
    struct record *record = malloc(sizeof *record);
    if (!record)
        return;
    record->time_ms = ticks_to_ms(number * TICKS_PER_RECORD);
    for (int i = 0; i < READINGS; i++)
        record->readings[i] = sensor_read();
    store(&journal[number], record);
    free(record);
}

static PHASE void log_all(void)
{
    for (uint32_t number = 0; number < RECORDS; number++)
        log_record(number);
}

static PHASE void print_checksum(void)
{
    uint32_t sum = 0;
    for (int i = 0; i < RECORDS; i++)
        sum = sum * 31 + journal[i].time_ms + journal[i].readings[i % READINGS];
    console_printf("%d records, checksum %08" PRIx32 "\n", RECORDS, sum);
}

int main(void)
{
    board_init();
    wait_for_sensor();
    log_all();
    print_checksum();
    return 0;
}
