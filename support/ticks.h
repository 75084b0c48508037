/* Virtual time. A tick is 1/14,400 ns: the period of every usual RA8 clock, from 32,768 Hz to 1 GHz, is a
 * whole number of ticks, so time adds up without rounding. 63 bits of ticks last seven days. */
#pragma once

#include <stdint.h>

#define TICKS_PER_NS UINT64_C(14400)
#define TICKS_PER_US (TICKS_PER_NS * 1000)
#define TICKS_PER_MS (TICKS_PER_US * 1000)
#define TICKS_PER_SECOND (TICKS_PER_MS * 1000)
#define TICKS_NEVER UINT64_MAX

static inline uint64_t ticks_to_ns(uint64_t ticks)
{
    return (ticks + TICKS_PER_NS / 2) / TICKS_PER_NS;
}

/* The period of a clock; `hz` is not 0. */
static inline uint64_t ticks_per_period(uint64_t hz)
{
    return (TICKS_PER_SECOND + hz / 2) / hz;
}
