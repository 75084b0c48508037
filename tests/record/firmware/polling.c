/* Waits for 50 ticks through a function, and then sleeps for 50 more. */
#include "runtime.h"

#define SYST_CSR REG32(0xE000E010)
#define SYST_RVR REG32(0xE000E014)

static volatile uint32_t ticks;

void SysTick_Handler(void)
{
    ticks++;
}

NOINLINE uint32_t now(void)
{
    return ticks;
}

NOINLINE void poll_until(uint32_t tick)
{
    while (now() < tick)
        continue;
}

NOINLINE void sleep_until(uint32_t tick)
{
    while (ticks < tick)
        __asm volatile("wfi");
}

int main(void)
{
    SYST_RVR = 19999;
    SYST_CSR = 7;
    poll_until(50);
    sleep_until(100);
    return 0;
}
