/* Runs the loops of loops.S with every remainder and checks them against plain C: undisturbed, under a storm
 * of interrupts, or with a fault in the middle of each. */
#include "runtime.h"

#define SYST_CSR REG32(0xE000E010)
#define SYST_RVR REG32(0xE000E014)
#define SHCSR REG32(0xE000ED24)
#define MPU_CTRL REG32(0xE000ED94)
#define MPU_RBAR REG32(0xE000ED9C)
#define MPU_RLAR REG32(0xE000EDA0)

enum { QUIET, INTERRUPTS, FAULTS };
#ifndef DISTURBANCE
#define DISTURBANCE QUIET
#endif

enum { BYTES = 96, UNTOUCHED = 0xEE, GUARDED_FROM = 32, ENOUGH_INTERRUPTS = 300 };

typedef uint32_t loop(void *out, const void *in, uint32_t count);
loop while_loop_8, while_loop_16, while_loop_32, do_loop_8, do_loop_16, do_loop_32;
loop counted_loop_8, counted_loop_16, counted_loop_32, copy_doublewords;
void spoil_vector_state(void);

static _Alignas(32) uint8_t input[BYTES], output[BYTES];
static volatile uint32_t disturbances, inside_loop;

void SysTick_Handler(void);
void MemManage_Handler(void);

void SysTick_Handler(void)
{
    disturbances += inside_loop;
    SYST_RVR = 200 + disturbances % 61;
    spoil_vector_state();
}

void MemManage_Handler(void)
{
    MPU_CTRL = 0;
    disturbances++;
    spoil_vector_state();
}

static uint32_t run(loop *function, uint32_t count)
{
    for (int i = 0; i < BYTES; i++)
        output[i] = UNTOUCHED;
    if (DISTURBANCE == FAULTS) {
        MPU_RBAR = (uint32_t)(output + GUARDED_FROM) | 7; /* 32 bytes, read-only */
        MPU_RLAR = (uint32_t)(output + GUARDED_FROM) | 1;
        MPU_CTRL = 5;
        __asm volatile("dsb\n isb" ::: "memory");
    }
    inside_loop = 1;
    uint32_t result = function(output, input, count);
    inside_loop = 0;
    if (DISTURBANCE == FAULTS)
        MPU_CTRL = 0;
    return result;
}

static int32_t element(const uint8_t *bytes, int size)
{
    int32_t value = bytes[size - 1] - (bytes[size - 1] & 0x80) * 2;
    for (int i = size - 2; i >= 0; i--)
        value = value * 256 + bytes[i];
    return value;
}

static void check_steps(loop *function, int size)
{
    for (int count = 0; count * size <= BYTES; count++) {
        uint32_t sum = run(function, count);
        for (int at = 0; at < count * size; at += size) {
            int32_t before = element(input + at, size);
            CHECK((uint32_t)(element(output + at, size) - before - (before < 0 ? 2 : 1)) << (32 - 8 * size) ==
                  0);
            sum -= before;
        }
        CHECK(sum == 0);
        for (int at = count * size; at < BYTES; at++)
            CHECK(output[at] == UNTOUCHED);
    }
}

static void check_all(void)
{
    static loop *const loops[] = {while_loop_8, while_loop_16,  while_loop_32,   do_loop_8,      do_loop_16,
                                  do_loop_32,   counted_loop_8, counted_loop_16, counted_loop_32};
    for (int i = 0; i < 9; i++)
        check_steps(loops[i], 1 << i % 3);
    for (int count = 0; count * 8 <= BYTES; count++) {
        run(copy_doublewords, count);
        for (int at = 0; at < BYTES; at++)
            CHECK(output[at] == (at < count * 8 ? input[at] : UNTOUCHED));
    }
}

int main(void)
{
    for (int i = 0; i < BYTES; i++)
        input[i] = (uint8_t)(i * i * 29 + 3 * i);
    SHCSR = 1 << 16;
    if (DISTURBANCE == INTERRUPTS) {
        SYST_RVR = 200;
        SYST_CSR = 7;
    }
    do
        check_all();
    while (DISTURBANCE == INTERRUPTS && disturbances < ENOUGH_INTERRUPTS);
    SYST_CSR = 0;
    CHECK(!(__builtin_arm_get_fpscr() & 1 << 27));
    print_decimal(DISTURBANCE == INTERRUPTS ? 0 : disturbances);
    return 0;
}
