/* Storms on each stack, with lazy and eager stacking, from stack pointers of both alignments. */
#include "storm.h"

static uint64_t process_stack[512];

__attribute__((naked)) static void storm_on(__attribute__((unused)) unsigned steps,
                                            __attribute__((unused)) uint32_t control,
                                            __attribute__((unused)) void *stack)
{
    __asm("push {r4, lr}\n msr psp, r2\n msr control, r1\n isb\n bl storm\n bl storm_calm\n"
          "movs r0, #0\n msr control, r0\n isb\n pop {r4, pc}");
}

int main(void)
{
    ISER(0) = 0x3F;
    for (uint32_t round = 0; round < 64; round++) {
        FPCCR = (FPCCR & ~(FPCCR_LSPEN | FPCCR_CLRONRET | FPCCR_TS)) | (round & 4 ? FPCCR_LSPEN : 0) |
                (round & 8 ? FPCCR_CLRONRET : 0) | (round & 16 ? FPCCR_TS : 0);
        storm_on(20, round & 2, (char *)(process_stack + COUNT_OF(process_stack)) - (round & 1) * 4);
    }
    return 0;
}
