/* Over a million changes of stack, of uneven depth and interrupted often: the hardest kind of run to draw. */
#include "runtime.h"

enum { CALLS = 550000, MAX_DEPTH = 24 };

static uint32_t random_state = 1;
static uint32_t calls;
static volatile uint32_t ticks;

static uint32_t next_random(void)
{
    random_state = random_state * 1664525 + 1013904223;
    return random_state >> 16;
}

static NOINLINE void read_token(void)
{
    for (uint32_t turns = next_random() % 16; turns; turns--)
        next_random();
    calls++;
}

static NOINLINE void parse_term(uint32_t depth);

static NOINLINE void parse_expression(uint32_t depth)
{
    read_token();
    if (depth)
        parse_term(depth - 1);
    calls++;
}

static NOINLINE void parse_term(uint32_t depth)
{
    if (depth)
        parse_expression(depth - 1);
    read_token();
    calls++;
}

void SysTick_Handler(void)
{
    ticks++;
}

int main(void)
{
    REG32(0xE000E014) = 2000; /* SYST_RVR */
    REG32(0xE000E010) = 7;    /* SYST_CSR: count the core's clock, and interrupt */
    while (calls < CALLS)
        parse_expression(next_random() % MAX_DEPTH);
    return 0;
}
