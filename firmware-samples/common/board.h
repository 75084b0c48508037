/* What every sample starts from. The start-up code raises the CPU's clock to 1 GHz before it calls main. When
 * main returns, the console drains and the core sleeps for good, which ends a run of ra8emu. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CPU_HZ 1000000000U

/* Keeps a step of the boot visible as a call, under its own name, where GCC would have inlined or cloned it.
 */
#define PHASE __attribute__((noinline, noclone))

void clock_init(void);

/* Starts the LED, the console and a 1 ms tick. */
void board_init(void);
void board_halt(void) __attribute__((noreturn));
void led_set(bool on);
uint32_t uptime_ms(void);
void sleep_until_ms(uint32_t when);
void SysTick_Handler(void);

/* Output is queued, and sent by an interrupt handler at 921,600 baud. */
void console_init(void);
void console_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
void console_flush(void);
void console_txi_handler(void);

/* Sleeps until a condition that an interrupt handler brings about. Interrupts are masked while it is tested,
 * or the last one could slip in between the test and the sleep. */
#define SLEEP_UNTIL(condition)                                                                               \
    do {                                                                                                     \
        __asm volatile("cpsid i" ::: "memory");                                                              \
        while (!(condition))                                                                                 \
            __asm volatile("wfi\n cpsie i\n isb\n cpsid i" ::: "memory");                                    \
        __asm volatile("cpsie i" ::: "memory");                                                              \
    } while (0)
