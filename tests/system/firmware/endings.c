/* Ways for a run to go wrong or start again. The test sets `scenario` through the linker. */
#include "system.h"

enum { DIVIDE, WILD_POINTER, FAULT_IN_HARD_FAULT, BAD_VECTOR_TABLE, RESET, RECURSE };

extern const char scenario[];
static volatile uint32_t zero;
__attribute__((section(".noinit"))) static volatile uint32_t boots;

static NOINLINE uint32_t average(uint32_t total)
{
    return total / zero;
}

static NOINLINE uint32_t recurse(uint32_t depth)
{
    return depth ? recurse(depth - 1) + zero : 0;
}

static NOINLINE void reset_twice(void)
{
    boots++;
    SHOW("boot", boots, zero, MRS(primask), SYST_CSR, ISER(0), SHPR(14), CCR & 16);
    zero = ISER(0) = SYST_CSR = 1;
    SHPR(14) = 0x80;
    ASM("cpsid i");
    AIRCR = 4; /* without the key */
    CCR |= 16;
    BARRIER();
    if (boots == 3)
        finish(0);
    AIRCR = AIRCR_KEY | 4;
    for (;;)
        BARRIER();
}

static NOINLINE uint32_t misbehave(void)
{
    switch ((uint32_t)scenario) {
    case RESET:
        reset_twice();
        break;
    case WILD_POINTER:
        return REG32(0x2F000010 + zero);
    case BAD_VECTOR_TABLE:
        VTOR = 0x2F000000;
        break;
    case RECURSE:
        MSR(msplim, MRS(msp) - 256);
        return recurse(1000) + 1;
    }
    CCR |= 16;
    BARRIER();
    return average(7) + 1;
}

__attribute__((used)) static void give_up(void)
{
    if ((uint32_t)scenario == FAULT_IN_HARD_FAULT)
        ASM("udf 0");
    finish(3);
}

__attribute__((naked)) void HardFault_Handler(void)
{
    __asm("movs r0, #0\n msr msplim, r0\n b give_up");
}

int main(void)
{
    return (int)misbehave() + 1;
}
