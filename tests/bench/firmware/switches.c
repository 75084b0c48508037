/* THREADS threads in turn, switched by PendSV, ROUNDS times in all. Each asks for the switch after STEPS
 * steps of work, since QEMU's timers follow the host's clock and would give it a different job. */
#include "sizes.h"

#define ICSR REG32(0xE000ED04)

enum { PEND_SV = 1 << 28, THUMB = 1 << 24, STACK_WORDS = 48 };
enum { SAVED_PC = 14, SAVED_PSR, SAVED_WORDS }; /* r4-r11, then the exception's frame */

static uint32_t stacks[THREADS][STACK_WORDS] __attribute__((aligned(8)));
static uint32_t *saved[THREADS];
static volatile uint32_t switches, sum;

__attribute__((used)) static uint32_t *choose_next(uint32_t *stack)
{
    if (switches)
        saved[(switches - 1) % THREADS] = stack;
    return saved[switches++ % THREADS];
}

__attribute__((naked)) void PendSV_Handler(void)
{
    __asm volatile("mrs r0, psp\n stmdb r0!, {r4-r11}\n bl choose_next\n ldmia r0!, {r4-r11}\n msr psp, r0\n"
                   "mvn lr, #2\n bx lr");
}

static void yield(void)
{
    ICSR = PEND_SV;
    __asm volatile("dsb\n isb" ::: "memory");
}

static NOINLINE uint32_t step(uint32_t value)
{
    for (int bit = 0; bit < 8; bit++)
        value = value >> 1 ^ (0xEDB88320 & -(value & 1));
    return value;
}

static void worker(void)
{
    while (switches < ROUNDS) {
        uint32_t value = sum + switches;
        for (int i = 0; i < STEPS; i++)
            value = step(value);
        sum = value;
        yield();
    }
    print_hex(sum);
    finish(0);
}

int main(void)
{
    static uint32_t discarded[8];
    for (int i = 0; i < THREADS; i++) {
        saved[i] = stacks[i] + STACK_WORDS - SAVED_WORDS;
        saved[i][SAVED_PC] = (uint32_t)worker & ~1U;
        saved[i][SAVED_PSR] = THUMB;
    }
    __asm volatile("msr psp, %0" : : "r"(discarded + 8));
    yield();
    return 1;
}
