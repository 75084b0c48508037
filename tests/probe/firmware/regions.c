/* Regions whose lengths can be counted here: a marker is one NOP, and a span holds its own beginning. */
#include "ra8prof_region.h"
#include "runtime.h"

#define NOPS(count) __asm volatile(".rept " #count "\n nop\n .endr")

static inline __attribute__((always_inline)) void step(void)
{
    RA8PROF_BEGIN(step); /* step begins */
    NOPS(4);
    RA8PROF_END(step);
}

NOINLINE static void frame(void)
{
    RA8PROF_BEGIN(frame);
    NOPS(10);
    step();
    step();
    RA8PROF_END(frame);
}

NOINLINE static void descend(int depth)
{
    RA8PROF_BEGIN(recursive);
    if (depth)
        descend(depth - 1);
    RA8PROF_END(recursive);
}

NOINLINE static void maybe(int completes)
{
    RA8PROF_BEGIN(early_exit);
    if (!completes)
        return;
    RA8PROF_END(early_exit);
}

void PendSV_Handler(void)
{
    RA8PROF_END(wake_up);
}

/* Five passes of 3 + 6 instructions, with labels for --region. */
__attribute__((naked)) NOINLINE static void labelled(void)
{
    __asm("movs r0, #5\n"
          "pass: nop\n nop\n nop\n"
          "middle: nop\n nop\n nop\n nop\n"
          "tail: subs r0, #1\n bne pass\n"
          "done: bx lr");
}

int main(void)
{
    for (volatile int i = 0; i < 3; i++)
        frame();
    step();
    descend(2);
    maybe(0);
    maybe(1);
    RA8PROF_BEGIN(wake_up);
    REG32(0xE000ED04) = 1u << 28;
    __asm volatile("dsb\n isb" ::: "memory");
    labelled();
    return 0;
}
