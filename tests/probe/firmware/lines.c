/* Lines that run a known number of times, an inlined function, and a literal pool. */
#include "runtime.h"

volatile uint32_t sink, passes = 7;

static inline __attribute__((always_inline)) void mix(void)
{
    __asm volatile("nop\n nop\n nop"); /* three */
}

NOINLINE void never(void)
{
    sink = 1; /* never */
}

NOINLINE static void work(void)
{
    for (uint32_t i = 0; i < passes; i++)
        mix(); /* inlined here */
    if (sink)
        sink = 0x12345678;
}

int main(void)
{
    work();
    work();
    return 0;
}
