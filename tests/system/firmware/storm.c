/* A seeded walk through priorities, masks, nesting and floating-point frames. Every step prints the state. */
#include "storm.h"

#if __ARM_FEATURE_CMSE == 3
#define SIDE "S "
#else
#define SIDE ""
#endif

#ifdef __ARM_FEATURE_MVE
#define IF_HELIUM(text) text
#else
#define IF_HELIUM(text) ""
#endif

static const uint8_t interrupts[] = {0, 1, 2, 3, 4, 5, 40, 70};
static uint32_t seed = SEED * 0x9E3779B1U + __ARM_FEATURE_CMSE, depth;

static uint32_t pick(uint32_t count)
{
    seed = seed * 1664525 + 1013904223;
    return (seed >> 16) % count;
}

__attribute__((weak)) void storm_cross(void)
{
}

/* The RA8 has four bits of priority, and QEMU has eight. */
static uint32_t priority(void)
{
    return pick(16) << 4;
}

static void change_secure_setting(uint32_t interrupt)
{
#if __ARM_FEATURE_CMSE == 3
    enum { PRIS = 1 << 14 };
    if (pick(2) && !(IABR(interrupt / 32) >> interrupt % 32 & 1))
        ITNS(interrupt / 32) ^= 1U << interrupt % 32;
    else if (pick(2))
        AIRCR = AIRCR_KEY | ((AIRCR & 0xFFFF) ^ PRIS);
    else
        MSR(basepri_ns, pick(2) ? priority() : 0);
#else
    (void)interrupt;
#endif
}

/* SVC escalates when it is masked, and would lock the core up at a negative priority. */
static void call_supervisor(void)
{
    enum { HARD_FAULT_OR_NMI_ACTIVE = 0x24 };
    if (!TRUSTZONE && !MRS(faultmask) && !(SHCSR & HARD_FAULT_OR_NMI_ACTIVE))
        ASM("svc 0");
}

static uint32_t change_something(void)
{
    static const uint8_t system_exceptions[] = {11, 14, 15};
    uint32_t kind = pick(18), interrupt = interrupts[pick(COUNT_OF(interrupts))], bit = 1U << interrupt % 32;
    switch (kind) {
    case 0:
        ICPR(interrupt / 32) = bit;
        break;
    case 1:
        *(pick(4) ? &ISER(interrupt / 32) : &ICER(interrupt / 32)) = bit;
        break;
    case 2:
        IPR(interrupt) = priority();
        break;
    case 3:
        SHPR(system_exceptions[pick(3)]) = priority();
        break;
    case 4:
        MSR(basepri, pick(2) ? priority() : 0);
        break;
    case 5:
        MSR(basepri_max, priority());
        break;
    case 6:
        MSR(primask, !pick(4));
        break;
    case 7:
        /* CPSID F is ignored at a negative priority, but not by QEMU 7.2. */
        if (pick(4) || MRS(ipsr) - 1 < 3)
            ASM("cpsie if");
        else
            ASM("cpsid f");
        break;
    case 8:
        AIRCR = AIRCR_KEY | (AIRCR & 0xF8FF) | pick(8) << 8;
        break;
    case 9:
        ICSR = (pick(2) ? ICSR_PENDSV : ICSR_SYSTICK) >> !pick(4);
        break;
    case 10:
        ICSR = (uint32_t)!pick(4) << 31;
        break;
    case 11:
        call_supervisor();
        break;
    case 12:
        change_secure_setting(interrupt);
        break;
    case 13:
        /* QEMU 7.2 lets Non-secure code pend a Secure interrupt this way. */
        if (!TRUSTZONE || __ARM_FEATURE_CMSE == 3)
            STIR = interrupt;
        break;
    default:
        ISPR(interrupt / 32) = bit | (pick(2) ? pick(64) * (interrupt < 32) : 0);
    }
    BARRIER();
    return kind;
}

/* The floating-point registers must outlast whatever the change lets in. */
static NOINLINE uint32_t change_with_live_registers(void)
{
    uint32_t before[32], after[32], status = pick(16) << 28 | pick(4) << 22 | 4 << 16, status_after;
    for (int i = 0; i < 32; i++)
        before[i] = seed + i;
    __asm volatile("vldm %0, {s0-s31}\n vmsr fpscr, %1\n" IF_HELIUM("vmsr p0, %2")
                   :
                   : "r"(before), "r"(status), "r"(seed)
                   : "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15", "memory");
    uint32_t kind = change_something(), predicate = before[0] & 0xFFFF;
    __asm volatile("vstm %2, {s0-s31}\n vmrs %0, fpscr\n" IF_HELIUM("vmrs %1, p0")
                   : "=&r"(status_after), "+&r"(predicate)
                   : "r"(after)
                   : "memory");
    for (int i = 0; i < 32; i++)
        CHECK(after[i] == before[i]);
    CHECK(status_after == status && predicate == (before[0] & 0xFFFF));
    return kind;
}

/* In working out BFRDY and SFRDY, QEMU 7.2 applies AIRCR.PRIS to faults that are Secure. */
static uint32_t fp_state(void)
{
    return FPCCR & (TRUSTZONE ? ~0xC0U : ~0U);
}

/* For RETTOBASE, QEMU 7.2 counts both copies of a banked exception as one. */
static uint32_t interrupt_state(void)
{
    return ICSR & (TRUSTZONE ? ~0x800U : ~0U);
}

void storm(unsigned steps)
{
    enum { DEEPEST = 6 };
    depth++;
    while (depth < DEEPEST && steps--) {
        uint32_t kind = pick(3) ? change_something() : change_with_live_registers();
        SHOW(SIDE "step", kind, interrupt_state(), SHCSR, ISPR(0), IABR(0), IABR(1) | IABR(2), MRS(basepri),
             MRS(primask) | MRS(faultmask) << 1, MRS(control), fp_state());
        if (TRUSTZONE && !pick(8) && !MRS(faultmask))
            storm_cross();
    }
    depth--;
}

void storm_calm(void)
{
    MSR(basepri, 0);
    ASM("cpsie if\n isb");
}

__attribute__((used)) static void handle(uint32_t exc_return, uint32_t sp)
{
    SHOW(SIDE "enter", MRS(ipsr), exc_return, sp, MRS(psp), MRS(control), fp_state(), FPCCR & 1 ? FPCAR : 0,
         HFSR, CFSR);
    CHECK(!CFSR);
    HFSR = HFSR;
    storm(pick(3));
    SHOW(SIDE "leave", MRS(ipsr));
}

__attribute__((naked)) void PendSV_Handler(void)
{
    __asm("mov r0, lr\n mov r1, sp\n push {r0, lr}\n bl handle\n pop {r0, pc}");
}

#define SAME(name) void name##_Handler(void) __attribute__((alias("PendSV_Handler")))
#if !TRUSTZONE
SAME(HardFault);
SAME(SVC);
#endif
SAME(NMI);
SAME(SysTick);
SAME(IRQ0);
SAME(IRQ1);
SAME(IRQ2);
SAME(IRQ3);
SAME(IRQ4);
SAME(IRQ5);
SAME(IRQ40);
SAME(IRQ70);
