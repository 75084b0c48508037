/* Blinks for a minute at 1 GHz, on the samples' board. With SLEEPS it waits in WFI, else in a delay loop. */
#include "board.h"

int main(void)
{
    board_init();
    for (uint32_t half = 1; half <= 120; half++) {
        led_set(half & 1);
#ifdef SLEEPS
        sleep_until_ms(half * 500);
#else
        uint32_t passes = CPU_HZ / 2;
        __asm volatile("1: subs %0, #1\n bne 1b" : "+r"(passes) : : "cc");
#endif
    }
    return 0;
}
