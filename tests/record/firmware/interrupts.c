/* Nested interrupts, masked spans, calls of known length, and the deepest SP, which it prints. */
#include "runtime.h"

#define NVIC_ISER REG32(0xE000E100)
#define NVIC_ISPR REG32(0xE000E200)
#define NVIC_IPR REG32(0xE000E400)

static volatile uint32_t sink;

/* Runs 3 * rounds + 1 instructions. */
void spin(uint32_t rounds);
/* Runs 3 instructions, and interrupt 0 in the middle of them. */
void pend(volatile uint32_t *pending, uint32_t bits);
uint32_t stack_pointer(void);
__asm(".pushsection .text\n"
      ".type spin, %function\n spin: adds r1, r0\n subs r0, #1\n bne spin\n bx lr\n .size spin, . - spin\n"
      ".type pend, %function\n pend: str r1, [r0]\n isb\n bx lr\n .size pend, . - pend\n"
      ".type stack_pointer, %function\n stack_pointer: mov r0, sp\n bx lr\n .size stack_pointer, . - "
      "stack_pointer");

NOINLINE void shared_handler(void)
{
    sink++;
}

void IRQ1_Handler(void) __attribute__((alias("shared_handler")));
void IRQ2_Handler(void) __attribute__((alias("shared_handler")));

void IRQ0_Handler(void)
{
    pend(&NVIC_ISPR, 2);
    sink++;
}

NOINLINE void long_mask(void)
{
    __asm volatile("cpsid i" ::: "memory");
    pend(&NVIC_ISPR, 4);
    spin(3000);
    __asm volatile("cpsie i\n isb" ::: "memory");
}

NOINLINE void short_mask(void)
{
    __asm volatile("msr basepri, %0" ::"r"(0x40) : "memory");
    spin(1000);
    __asm volatile("msr basepri, %0" ::"r"(0) : "memory");
}

NOINLINE uint32_t deepest(void)
{
    volatile uint8_t bytes[900];
    bytes[0] = 0;
    return stack_pointer() + bytes[0];
}

NOINLINE uint32_t deep(void)
{
    volatile uint8_t bytes[200];
    bytes[0] = 0;
    return deepest() + bytes[0];
}

int main(void)
{
    NVIC_IPR = 0x404080;
    NVIC_ISER = 7;
    for (int i = 0; i < 5; i++)
        pend(&NVIC_ISPR, 1);
    short_mask();
    long_mask();
    for (uint32_t rounds = 1; rounds <= 298; rounds++)
        spin(rounds);
    print_hex(deep());
    return 0;
}
