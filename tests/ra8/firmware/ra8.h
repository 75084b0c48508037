/* What the peripheral tests share. Each image is built for both generations, and runs from the 8 MHz clock
 * that the chip starts on, so a microsecond is eight cycles of the CPU and of every peripheral. */
#pragma once

#include "runtime.h"

#ifndef GENERATION
#define GENERATION 2
#endif
#define PICK(first, second) (GENERATION == 1 ? (first) : (second))

#define BIT(n) (1U << (n))
#define SYSTEM 0x4001E000
#define IELSR(n) REG32(0x4000C300 + 4 * (n))
#define MSTPCR(letter) REG32(0x40203000 + 4 * ((letter) - 'A'))
#define CYCLES REG32(0xE0001004)

enum { CYCLES_PER_MS = 8000, IR = 1 << 16, DTCE = 1 << 24 };

/* The test names the case to run in a board file, which sets `chosen_case` to its place in the list. */
struct test_case {
    const char *name;
    void (*run)(void);
};

extern const struct test_case test_cases[];

#define CASES(...) const struct test_case test_cases[] = {__VA_ARGS__, {0, 0}}
#define CASE(name) {#name, name}

/* Interrupts 0 to 3 count themselves, note the cycle counter, and call their hook if it is set. */
extern volatile uint32_t interrupts[4], interrupted_at[4];
extern void (*volatile hooks[4])(void);

void link_event(unsigned interrupt, unsigned event);
void wait_for(unsigned interrupt, uint32_t count);
void delay(uint32_t cycles);
void start_crystal(void);
void start_sub_clock(void);

#define WAIT_UNTIL(condition)                                                                                \
    do {                                                                                                     \
    } while (!(condition))

/* Prints the value unless it is from `expected` to `expected + slack`. */
#define CHECK_NEAR(value, expected, slack) check_near(value, expected, slack, __LINE__)
#define CHECK_EQUAL(value, expected) CHECK_NEAR(value, expected, 0)
void check_near(uint32_t value, uint32_t expected, uint32_t slack, uint32_t line);
