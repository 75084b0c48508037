/* A round-robin scheduler on SysTick and PendSV. `second` ends early, and `third` then gets its stack. */
#include "runtime.h"

#define ICSR REG32(0xE000ED04)
#define SHPR3 REG32(0xE000ED20)
#define SYST_CSR REG32(0xE000E010)
#define SYST_RVR REG32(0xE000E014)

enum { STACK_WORDS = 256, SAVED_WORDS = 8, FRAME_WORDS = 8, PENDSVSET = 1 << 28 };

static _Alignas(8) uint32_t stacks[2][STACK_WORDS];
static uint32_t *parked[2];
static volatile uint32_t running = 1, started, second_ended, third_ended, sink;

NOINLINE void step(void)
{
    for (int i = 0; i < 10; i++)
        sink++;
}

NOINLINE void work(int steps)
{
    while (steps--)
        step();
    sink++;
}

NOINLINE void thread_returned(void)
{
    second_ended = 1;
    for (;;)
        ICSR = PENDSVSET;
}

static void create(unsigned slot, void (*entry)(void))
{
    uint32_t *frame = &stacks[slot][STACK_WORDS - FRAME_WORDS];
    frame[5] = (uint32_t)thread_returned;
    frame[6] = (uint32_t)entry & ~1u;
    frame[7] = 1u << 24;
    parked[slot] = frame - SAVED_WORDS;
}

NOINLINE void second(void)
{
    work(200);
    sink++;
}

NOINLINE void third(void)
{
    work(300);
    for (;;)
        third_ended = 1;
}

NOINLINE void first(void)
{
    SYST_RVR = 1500;
    SYST_CSR = 7;
    work(1000);
    while (!second_ended)
        continue;
    __asm volatile("cpsid i" ::: "memory");
    create(1, third);
    __asm volatile("cpsie i" ::: "memory");
    while (!third_ended)
        continue;
    finish(0);
}

NOINLINE uint32_t *next_thread(uint32_t *saved)
{
    if (started)
        parked[running] = saved;
    started = 1;
    running ^= 1;
    return parked[running];
}

__attribute__((naked)) void PendSV_Handler(void)
{
    __asm("mrs r0, psp\n stmdb r0!, {r4-r11}\n bl next_thread\n"
          "ldmia r0!, {r4-r11}\n msr psp, r0\n mvn lr, #2\n bx lr");
}

void SysTick_Handler(void)
{
    ICSR = PENDSVSET;
}

int main(void)
{
    create(0, first);
    create(1, second);
    __asm volatile("msr psp, %0" ::"r"(&stacks[0][SAVED_WORDS]));
    SHPR3 = 0xFF << 16;
    ICSR = PENDSVSET;
    for (;;)
        continue;
}
