/* The Non-secure half: calls each way, storms in both states, and then one violation after another. */
#include "trustzone.h"

enum { READ_ONLY = 4 };

static uint32_t next_violation;

static NOINLINE uint32_t innermost(uint32_t value)
{
    return secure_add(value, 10) * 2;
}

static NOINLINE void call_both_ways(void)
{
    CHECK(secure_add(2, 3) == 6);
    CHECK(secure_scale(1.5F) == 4.5F);
    CHECK(secure_apply(innermost, 4) == 31);
}

void storm_cross(void)
{
    secure_storm();
}

static void called_back(void)
{
    storm(2);
}

__attribute__((naked)) void SVC_Handler(void)
{
    __asm("bx r4");
}

__attribute__((naked)) void UsageFault_Handler(void)
{
    __asm("udf 0");
}

/* This runs only once AIRCR.BFHFNMINS is set. */
void HardFault_Handler(void)
{
    SHOW("own fault", MRS(ipsr), CFSR, HFSR, SHCSR, AIRCR);
    finish(0);
}

static void supervise(void (*routine)(void))
{
    __asm volatile("mov r4, %0\n svc 0" : : "r"(routine) : "r4", "memory");
}

__attribute__((naked)) static void claim_secure_handler(void)
{
    __asm("orr lr, lr, #1\n bx lr");
}

__attribute__((naked)) static void claim_secure_frame(void)
{
    __asm("orr lr, lr, #0x40\n bx lr");
}

__attribute__((naked)) static void return_as_function(void)
{
    __asm("mvn lr, #0x1000000\n bx lr");
}

/* QEMU may skip the check of a fetch from a page that Secure code has read, as it has the vector table's. */
__attribute__((aligned(1024))) static void out_of_reach(void)
{
    finish(1);
}

static void violate(void)
{
    uint32_t data = secure_address(0), code = secure_address(1);
    secure_expect_fault(violate);
    MSR(control, 0);
    switch (next_violation++) {
    case 0:
        (void)REG32(data);
        break;
    case 1:
        REG8(data + 1) = 0;
        break;
    case 2:
        ((void (*)(void))code)();
        break;
    case 3: /* past the SG of a veneer */
        ((void (*)(void))((uint32_t)secure_add + 4))();
        break;
    case 4:
        secure_misbehave(0, out_of_reach);
        break;
    case 5:
        secure_misbehave(1, 0);
        ASM("vmov s0, r0");
        break;
    case 6:
        secure_misbehave(2, 0);
        (void)REG32(data);
        break;
    case 7:
        supervise(claim_secure_handler);
        break;
    case 8:
        supervise(claim_secure_frame);
        break;
    case 9:
        supervise(return_as_function);
        break;
    case 10:
        __asm volatile("msr psp, %0\n msr control, %1\n isb\n svc 0" : : "r"((data & ~7U) + 32), "r"(2));
        break;
    case 11:
        ASM(".inst.n 0x4774"); /* BXNS LR */
        break;
    case 12:
        ASM(".inst.w 0xE840F080"); /* TTA r0, r0 */
        break;
    case 13:
        ASM(".inst.w 0xEC2D0A00"); /* VLSTM SP */
        break;
    case 14:
        ASM("movs r0, #0\n blx r0");
        break;
    case 15:
        MPU_RNR = 0;
        MPU_RBAR = (NS_DATA + 0x4000) | READ_ONLY;
        MPU_RLAR = (NS_DATA + 0x4000) | 1;
        MPU_CTRL = 5;
        BARRIER();
        REG32(NS_DATA + 0x4000) = 0;
        break;
    default:
        secure_misbehave(3, 0);
        ASM("udf 0");
    }
    print("no fault\n");
    finish(1);
}

int main(void)
{
    call_both_ways();
    SHOW("hidden", MRS(psp_ns), SAU_CTRL, ISER(0), ITNS(0), NSACR, SFSR);
    secure_set_callback(called_back);
    for (uint32_t round = 0; round < 48; round++) {
        secure_prepare(round);
        storm(12);
        storm_calm();
        secure_storm();
    }
    storm_calm();
    violate();
}
