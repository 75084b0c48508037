/* Coroutines that switch in Thread mode, each way that is in use, on stacks that lie side by side or within
 * main's frame. Their arrays of variable length must not be taken for more stacks. */
#include "runtime.h"

#include <setjmp.h>

enum { STACK_WORDS = 512, SAVED_WORDS = 9, ROUNDS = 20 };

static _Alignas(8) uint32_t stacks[3][STACK_WORDS];
static uint32_t *main_sp, *left_sp, *right_sp, *inner_sp;
static jmp_buf main_place, jumper_place;
static volatile uint32_t sink;

#define UNUSED __attribute__((unused))

NOINLINE __attribute__((naked)) void swap(UNUSED uint32_t **save, UNUSED uint32_t *resume)
{
    __asm("push {r4-r11, lr}\n str sp, [r0]\n mov sp, r1\n pop {r4-r11, pc}");
}

NOINLINE __attribute__((naked)) void call_on_stack(UNUSED void (*entry)(void), UNUSED uint32_t *top)
{
    __asm("push {r4, lr}\n mov r4, sp\n mov sp, r1\n blx r0\n mov sp, r4\n pop {r4, pc}");
}

NOINLINE void touch(volatile uint8_t *bytes)
{
    bytes[0] = 1;
}

NOINLINE void work(int size)
{
    volatile uint8_t bytes[size];
    touch(bytes);
    sink++;
}

NOINLINE void left(void)
{
    for (int size = 100;; size += 60) {
        work(size);
        swap(&left_sp, right_sp);
    }
}

NOINLINE void right(void)
{
    for (;;) {
        work(8);
        work(8);
        swap(&right_sp, inner_sp);
    }
}

NOINLINE void inner(void)
{
    for (;;) {
        work(300);
        swap(&inner_sp, main_sp);
    }
}

NOINLINE void borrowed(void)
{
    work(16);
    sink++;
}

NOINLINE void jumper(void)
{
    for (;;) {
        work(16);
        if (!setjmp(jumper_place))
            longjmp(main_place, 1);
    }
}

static uint32_t *create(uint32_t *top, void (*entry)(void))
{
    top[-1] = (uint32_t)entry;
    return top - SAVED_WORDS;
}

int main(void)
{
    _Alignas(8) uint32_t local_stack[STACK_WORDS];
    left_sp = create(stacks[2] + STACK_WORDS, left);
    right_sp = create(stacks[1] + STACK_WORDS, right);
    inner_sp = create(local_stack + STACK_WORDS, inner);
    for (int round = 0; round < ROUNDS; round++) {
        swap(&main_sp, left_sp);
        work(1000 + round * 100);
        call_on_stack(borrowed, stacks[0] + STACK_WORDS / 2);
    }
    for (volatile int round = 0; round < ROUNDS; round++) {
        if (setjmp(main_place))
            work(4);
        else if (round)
            longjmp(jumper_place, 1);
        else
            call_on_stack(jumper, stacks[0] + STACK_WORDS);
    }
    left_sp = right_sp = inner_sp = 0;
    return 0;
}
