/* The Secure half of the TrustZone project. NS_CODE and NS_DATA give the other half's memory. */
#include "trustzone.h"

#include <arm_cmse.h>

#define ENTRY __attribute__((cmse_nonsecure_entry))
typedef __attribute__((cmse_nonsecure_call)) void non_secure_routine(void);
typedef __attribute__((cmse_nonsecure_call)) uint32_t non_secure_function(uint32_t);

enum { HALF = 0x8000, NSC = 2, BFHFNMINS = 1 << 13 };

static non_secure_routine *callback, *after_fault;
static volatile float factor = 3;

static void attribute(uint32_t region, uint32_t base, uint32_t size, uint32_t callable)
{
    SAU_RNR = region;
    SAU_RBAR = base;
    SAU_RLAR = (base + size - 32) | callable | 1;
}

static NOINLINE uint32_t add(uint32_t a, uint32_t b)
{
    return a + b;
}

ENTRY uint32_t secure_add(uint32_t a, uint32_t b)
{
    return add(a, b) + 1;
}

ENTRY float secure_scale(float value)
{
    return value * factor;
}

ENTRY uint32_t secure_apply(uint32_t (*function)(uint32_t), uint32_t value)
{
    float kept = factor * 2;
    uint32_t result = ((non_secure_function *)function)(value);
    CHECK(kept == 6);
    return result + 1;
}

ENTRY void secure_storm(void)
{
    storm(2);
    if (!MRS(ipsr))
        storm_calm();
}

ENTRY void secure_set_callback(void (*function)(void))
{
    callback = (non_secure_routine *)function;
}

void storm_cross(void)
{
    callback();
}

ENTRY void secure_prepare(uint32_t round)
{
    FPCCR = (FPCCR & ~(FPCCR_LSPEN | FPCCR_CLRONRET | FPCCR_TS)) | (round & 1 ? FPCCR_LSPEN : 0) |
            (round & 2 ? FPCCR_TS : 0) | (round & 4 ? FPCCR_CLRONRET : 0);
}

ENTRY uint32_t secure_address(uint32_t which)
{
    return which ? (uint32_t)add : (uint32_t)&factor;
}

ENTRY void secure_expect_fault(void (*after)(void))
{
    after_fault = (non_secure_routine *)after;
}

ENTRY void secure_misbehave(uint32_t how, void (*function)(void))
{
    if (how == 0)
        function();
    if (how == 1)
        NSACR = 0;
    if (how == 2)
        SHCSR = 0;
    if (how == 3)
        AIRCR = AIRCR_KEY | BFHFNMINS;
    BARRIER();
}

static void resume(void)
{
    NON_SECURE(SHCSR) = 0;
    SHCSR = ALL_FAULTS_ENABLED;
    MSR(msp_ns, NS_DATA + HALF);
    MSR(control_ns, 0);
    after_fault();
}

__attribute__((used)) static uint32_t *report(uint32_t exc_return)
{
    enum { SFARVALID = 1 << 6, SVC_PENDING = 1 << 15 };
    static uint32_t __attribute__((aligned(8))) stack[512];
    /* QEMU 7.2 leaves the address out for an ordinary load or store. */
    CHECK(!(SFSR & SFARVALID) || SFAR / 8 == (uint32_t)&factor / 8);
    SHOW("fault", MRS(ipsr), SFSR & ~SFARVALID, CFSR, NON_SECURE(CFSR), HFSR, exc_return);
    CHECK(after_fault);
    SFSR = SFSR;
    CFSR = CFSR;
    NON_SECURE(CFSR) = NON_SECURE(CFSR);
    HFSR = HFSR;
    NON_SECURE(SHCSR) &= ~(uint32_t)SVC_PENDING;
    NSACR = 0xC00;
    FPCCR &= ~1U;
    NON_SECURE(FPCCR) &= ~1U;
    uint32_t *frame = stack + COUNT_OF(stack) - 8;
    frame[6] = (uint32_t)resume & ~1U;
    frame[7] = 1 << 24;
    return frame;
}

__attribute__((naked)) void SecureFault_Handler(void)
{
    __asm("mov r0, lr\n bl report\n mov sp, r0\n mvn r0, #6\n bx r0");
}

void UsageFault_Handler(void) __attribute__((alias("SecureFault_Handler")));
void HardFault_Handler(void) __attribute__((alias("SecureFault_Handler")));

static void show_targets(const char *name, void *address)
{
    enum { WITHOUT_IDAU = 0x7FFFFF };
    SHOW(name, cmse_TT(address).value & WITHOUT_IDAU, cmse_TTT(address).value & WITHOUT_IDAU,
         cmse_TTA(address).value & WITHOUT_IDAU, cmse_TTAT(address).value & WITHOUT_IDAU);
}

/* Each Security state has its own copy of these. */
static void show_banks(void)
{
    MSR(psp_ns, NS_DATA + 0x100);
    MSR(psplim_ns, NS_DATA + 0x47);
    MSR(primask_ns, 1);
    NON_SECURE(SCR) = 2;
    SHOW("banks", MRS(psp_ns) - NS_DATA, MRS(psplim_ns) - NS_DATA, MRS(psplim), MRS(primask_ns), MRS(primask),
         MRS(sp_ns) - NS_DATA, NON_SECURE(SCR), SCR, VTOR == NON_SECURE(VTOR), NON_SECURE(CPACR));
    MSR(primask_ns, 0);
    NON_SECURE(SCR) = 0;
    MSR(psplim_ns, 0);
}

int main(void)
{
    extern char veneers[];
    attribute(0, NS_CODE, HALF, 0);
    attribute(1, NS_DATA, HALF, 0);
    attribute(2, (uint32_t)veneers, 0x400, NSC);
    SAU_CTRL = 1;
    NSACR = 0xC00;
    SHCSR = ALL_FAULTS_ENABLED;
    ISER(0) = 0x3F;
    ITNS(0) = 0x15;
    NON_SECURE(VTOR) = NS_CODE;
    MSR(msp_ns, REG32(NS_CODE));
    BARRIER();
    show_targets("secure", (void *)&factor);
    show_targets("callable", veneers);
    show_targets("non-secure", (void *)NS_DATA);
    show_targets("system", (void *)0xE000ED00);
    show_banks();
    ((non_secure_routine *)REG32(NS_CODE + 4))();
    return 1;
}
