#include "ra8.h"

volatile uint32_t interrupts[4], interrupted_at[4];
void (*volatile hooks[4])(void);
const volatile uint32_t chosen_case __attribute__((section(".rodata.chosen")));

static void serve(unsigned interrupt)
{
    interrupted_at[interrupt] = CYCLES;
    IELSR(interrupt) &= ~IR;
    interrupts[interrupt]++;
    if (hooks[interrupt])
        hooks[interrupt]();
}

void IRQ0_Handler(void)
{
    serve(0);
}

void IRQ1_Handler(void)
{
    serve(1);
}

void IRQ2_Handler(void)
{
    serve(2);
}

void IRQ3_Handler(void)
{
    serve(3);
}

void link_event(unsigned interrupt, unsigned event)
{
    IELSR(interrupt) = event;
    REG32(0xE000E100) = BIT(interrupt);
}

/* Spinning, since the cycle counter stands still in sleep. */
void wait_for(unsigned interrupt, uint32_t count)
{
    WAIT_UNTIL(interrupts[interrupt] >= count);
}

void delay(uint32_t cycles)
{
    for (uint32_t start = CYCLES; CYCLES - start < cycles;) {
    }
}

void start_crystal(void)
{
    REG8(SYSTEM + 0x032) = 0;
    WAIT_UNTIL(REG8(SYSTEM + 0x03C) & BIT(3));
}

void start_sub_clock(void)
{
    REG8(SYSTEM + 0xC00) = 0;
}

void check_near(uint32_t value, uint32_t expected, uint32_t slack, uint32_t line)
{
    if (value - expected > slack) {
        print("got ");
        print_decimal(value);
        check_failed(line);
    }
}

int main(void)
{
    REG32(0xE000EDFC) |= BIT(24);
    REG32(0xE0001000) |= 1;
    REG16(SYSTEM + 0x3FA) = 0xA503;
    for (int letter = 'B'; letter <= 'E'; letter++)
        MSTPCR(letter) = 0;
    test_cases[chosen_case].run();
    return 0;
}
