/* Provokes each fault with its handler enabled, disabled and masked, and prints what the core recorded. */
#include "system.h"

#define NOWHERE 0x2F000000
#define TEXT(value) #value
#define LOAD(reg, value) "ldr " #reg ", =" TEXT(value) "\n"

enum { XN = 1, ANY_PRIVILEGE = 2, READ_ONLY = 4, PXN = 16, PRIVDEFENA = 4, HFNMIENA = 2 };
enum { USERSETMPEND = 2, UNALIGN_TRP = 8, DIV_0_TRP = 16, BFHFNMIGN = 1 << 8, STKOFHFNMIGN = 1 << 10 };

/* The MPU cases guard the first 64 bytes of GUARDED, and the process stack is below STACK. */
#define GUARDED 0x20008000
#define STACK 0x20009000

static void (*volatile in_supervisor)(void);
static uint32_t next;

static void region(uint32_t number, uint32_t base, uint32_t end, uint32_t access)
{
    MPU_RNR = number;
    MPU_RBAR = base | (access & 7);
    MPU_RLAR = (end - 32) | (access & PXN) | 1;
}

static void guard(uint32_t access)
{
    REG32(GUARDED) = 0x47704770; /* BX LR */
    region(0, 0, 0x20000, READ_ONLY | ANY_PRIVILEGE);
    region(1, GUARDED, GUARDED + 64, access);
    region(2, GUARDED + 64, 0x20010000, ANY_PRIVILEGE);
    region(3, 0x20000000, GUARDED, ANY_PRIVILEGE);
    MPU_CTRL = PRIVDEFENA | 1;
    BARRIER();
}

static void configure(uint32_t bits)
{
    CCR |= bits;
    BARRIER();
}

static void supervise(void (*routine)(void))
{
    in_supervisor = routine;
    ASM("svc 1");
}

#define USE_PSP(top) LOAD(r0, top) "msr psp, r0\n movs r0, #2\n msr control, r0\n isb\n"
#define DROP_PRIVILEGE "mrs r0, control\n orr r0, r0, #1\n msr control, r0\n isb\n"
#define LIMITED USE_PSP(STACK) LOAD(r0, STACK - 64) "msr psplim, r0\n"
#define USE_FPU "vmov s0, r0\n"
#define AT(address) LOAD(r0, address)
#define NAKED(name, text)                                                                                    \
    __attribute__((naked, unused)) static void name(void)                                                    \
    {                                                                                                        \
        __asm(text "\n .ltorg");                                                                             \
    }

NAKED(undefined, "udf 1")
NAKED(use_fpu, USE_FPU "bx lr")
NAKED(return_with_reserved_bit, "orr lr, lr, #2\n bx lr")
NAKED(return_to_handler_mode, "bic lr, lr, #8\n bx lr")
NAKED(return_with_exception_number, "ldr r0, [sp, #28]\n orr r0, r0, #20\n str r0, [sp, #28]\n bx lr")
NAKED(return_without_thumb_bit, "ldr r0, [sp, #28]\n bic r0, r0, #1 << 24\n str r0, [sp, #28]\n bx lr")
NAKED(return_while_inactive, AT(0xE000ED24) "ldr r1, [r0]\n bic r1, r1, #0x80\n str r1, [r0]\n isb\n bx lr")
NAKED(return_from_nowhere, AT(NOWHERE) "msr psp, r0\n orr lr, lr, #4\n bx lr")
NAKED(chain_from_nowhere, AT(0xE000ED04) LOAD(r1, 1 << 28) "str r1, [r0]\n b return_from_nowhere")
NAKED(return_from_guarded, AT(GUARDED) "msr psp, r0\n orr lr, lr, #4\n" DROP_PRIVILEGE "bx lr")
NAKED(return_with_fpu_off, USE_FPU AT(0xE000ED88) "movs r1, #0\n str r1, [r0]\n isb\n bx lr")
NAKED(save_lazily_nowhere, AT(0xE000EF38) LOAD(r1, NOWHERE) "str r1, [r0]\n isb\n" USE_FPU "bx lr")
NAKED(save_lazily_guarded, AT(0xE000EF38) LOAD(r1, GUARDED) "str r1, [r0]\n isb\n" USE_FPU "bx lr")

/* clang-format off */
#ifdef BEYOND_QEMU
#define CASES(X) \
    X(ignored_bus_error, configure(BFHFNMIGN), "cpsid f\n" AT(NOWHERE) "ldr r1, [r0]\n cpsie f") \
    X(ignored_limit, configure(STKOFHFNMIGN), LIMITED "cpsid f\n sub sp, #128\n add sp, #128\n cpsie f") \
    X(breakpoint, , "bkpt 1") \
    X(monitored_breakpoint, DEMCR = 1 << 16, "bkpt 1")
#else
#define CASES(X) \
    X(none, , "") \
    X(undefined, , "udf 0") \
    X(undefined_wide, , "udf.w 0") \
    X(undefined_in_it, , "cmp r0, r0\n itte eq\n moveq r0, r0\n .inst.n 0xDE00\n movne r0, r0") \
    X(undefined_skipped, , "cmp r0, r0\n it ne\n .inst.n 0xDE00") \
    X(undefined_on_psp, , USE_PSP(STACK - 4) USE_FPU "udf 0") \
    X(even_target, , "adr r0, 1f\n bx r0\n .balign 4\n 1: nop") \
    X(even_target_nowhere, , AT(NOWHERE) "bx r0") \
    X(even_target_device, , AT(0x40000000) "bx r0") \
    X(null_call, , "movs r0, #0\n blx r0") \
    X(loop_end_in_tail_predication, , "movs r0, #9\n dlstp.8 lr, r0\n 1: nop\n le lr, 1b") \
    X(divide_untrapped, , "movs r0, #0\n udiv r0, r1, r0") \
    X(udiv, configure(DIV_0_TRP), "isb\n udiv r0, r1, r0") \
    X(sdiv, configure(DIV_0_TRP), "isb\n sdiv r0, r1, r0") \
    X(unaligned_untrapped, , AT(STACK + 1) "ldr r1, [r0]\n strh r1, [r0]") \
    X(unaligned_load, configure(UNALIGN_TRP), AT(STACK + 2) "ldr r1, [r0]") \
    X(unaligned_store, configure(UNALIGN_TRP), AT(STACK + 1) "strh r1, [r0]") \
    X(unaligned_list, , AT(STACK + 2) "ldm r0, {r1, r2}") \
    X(unaligned_pair, , AT(STACK + 2) "strd r1, r2, [r0]") \
    X(unaligned_exclusive, , AT(STACK + 2) "ldrex r1, [r0]") \
    X(unaligned_acquire, , AT(STACK + 1) "ldah r1, [r0]") \
    X(unaligned_float, , AT(STACK + 2) "vldr s0, [r0]") \
    X(bus_load, , AT(NOWHERE) "ldr r1, [r0, #4]!") \
    X(bus_store, , AT(NOWHERE) "strb r1, [r0, #3]") \
    X(bus_list, , AT(NOWHERE) "ldm r0!, {r1, r2}") \
    X(bus_vector, , AT(NOWHERE) "vldrw.u32 q0, [r0, #16]!") \
    X(bus_fetch, , AT(NOWHERE + 1) "blx r0") \
    X(bus_unprivileged_system, , DROP_PRIVILEGE AT(0xE000ED04) "ldr r1, [r0]") \
    X(bus_unprivileged_trigger, , DROP_PRIVILEGE AT(0xE000EF00) "str r0, [r0]") \
    X(unprivileged_trigger_allowed, configure(USERSETMPEND), DROP_PRIVILEGE AT(0xE000EF00) "movs r1, #9\n str r1, [r0]") \
    X(unprivileged_masks_ignored, , DROP_PRIVILEGE "cpsid if\n movs r0, #0\n msr control, r0\n mrs r1, msp") \
    X(bus_stacking, , USE_PSP(NOWHERE + 64) "udf 0") \
    X(bus_stacking_for_svc, , USE_PSP(NOWHERE + 64)) \
    X(bus_unstacking, supervise(return_from_nowhere), "") \
    X(bus_lazy_stacking, ASM(USE_FPU); supervise(save_lazily_nowhere), "") \
    X(bus_lazy_stacking_waits, SHPR(5) = 0x70; ASM(USE_FPU); supervise(save_lazily_nowhere), "") \
    X(chain_over_missing_frame, SHPR(14) = 0x70; supervise(chain_from_nowhere), "") \
    X(fetch_from_device, , AT(0x40000001) "blx r0") \
    X(fetch_from_system, , AT(0xE000E001) "blx r0") \
    X(exception_return_in_thread, , AT(0xFFFFFFF9) "bx r0") \
    X(limit_reached, , LIMITED "sub sp, #64\n add sp, #64") \
    X(limit_subtract, , LIMITED "sub sp, #68") \
    X(limit_move, , LIMITED "sub r0, sp, #128\n mov sp, r0") \
    X(limit_register, , LIMITED "movs r0, #32\n sub sp, sp, r0, lsl #2") \
    X(limit_push, , LIMITED "sub sp, #24\n push {r0-r12}") \
    X(limit_store, , LIMITED "str r0, [sp, #-68]!") \
    X(limit_pair, , LIMITED "strd r0, r1, [sp, #-72]!") \
    X(limit_vpush, , LIMITED "vpush {s0-s17}") \
    X(limit_vector, , LIMITED "vstrw.32 q0, [sp, #-80]!") \
    X(limit_stacking, , LIMITED "sub sp, #40") \
    X(limit_stacking_fp, , LIMITED USE_FPU) \
    X(limit_main_stack, , "sub r0, sp, #64\n msr msplim, r0\n sub sp, #256") \
    X(fpu_off, CPACR = 0; BARRIER(), USE_FPU) \
    X(fpu_off_vector, CPACR = 0; BARRIER(), "vadd.i32 q0, q0, q0") \
    X(fpu_off_skipped, CPACR = 0; BARRIER(), "cmp r0, r0\n it ne\n vmovne s0, r0") \
    X(fpu_privileged_only, CPACR = 0x500000; BARRIER(), USE_FPU DROP_PRIVILEGE USE_FPU) \
    X(fpu_off_at_return, ASM(USE_FPU); supervise(return_with_fpu_off), "") \
    X(other_coprocessor, , "mrc p3, 0, r0, c0, c0, 0") \
    X(mpu_read_only, guard(READ_ONLY), AT(GUARDED) "ldr r1, [r0]\n str r1, [r0, #64]\n str r1, [r0, #60]") \
    X(mpu_straddled, guard(READ_ONLY), AT(GUARDED - 4) "strd r1, r2, [r0]") \
    X(mpu_privileged_only, guard(0), AT(GUARDED) "str r1, [r0]\n" DROP_PRIVILEGE AT(GUARDED) "ldrb r1, [r0, #5]") \
    X(mpu_ldrt, guard(0), AT(GUARDED) "ldr r1, [r0]\n ldrt r1, [r0]") \
    X(mpu_background, guard(0), DROP_PRIVILEGE AT(0x30000) "ldr r1, [r0]") \
    X(mpu_no_background, guard(0); MPU_CTRL = 1; BARRIER(), AT(0x30000) "ldr r1, [r0]") \
    X(mpu_overlap, guard(0); region(4, GUARDED, GUARDED + 32, 0); BARRIER(), AT(GUARDED) "ldr r1, [r0, #32]\n ldr r1, [r0]") \
    X(mpu_vector, guard(READ_ONLY), AT(GUARDED - 8) "vstrw.32 q0, [r0]") \
    X(mpu_executes, guard(0), AT(GUARDED + 1) "blx r0") \
    X(mpu_never_executes, guard(XN), AT(GUARDED + 1) "blx r0") \
    X(mpu_privileged_never_executes, guard(PXN), AT(GUARDED + 1) "blx r0") \
    X(mpu_unprivileged_executes, guard(PXN | ANY_PRIVILEGE), DROP_PRIVILEGE AT(GUARDED + 1) "blx r0") \
    X(mpu_runs_into_region, guard(XN); REG32(GUARDED - 4) = 0xBF00BF00; BARRIER(), AT(GUARDED - 3) "blx r0") \
    X(mpu_off_under_faultmask, guard(READ_ONLY), "cpsid f\n" AT(GUARDED) "str r0, [r0]\n cpsie f\n strb r0, [r0]") \
    X(mpu_stacking, guard(READ_ONLY), USE_PSP(GUARDED + 72)) \
    X(mpu_unstacking, guard(0); supervise(return_from_guarded), "") \
    X(mpu_lazy_stacking, guard(READ_ONLY); ASM(USE_FPU); supervise(save_lazily_guarded), "") \
    X(test_target, guard(READ_ONLY), AT(GUARDED) "tt r1, r0\n ttt r2, r0\n ubfx r0, r1, #0, #23\n ubfx r1, r2, #0, #23") \
    X(nested, supervise(undefined), "") \
    X(nested_below_handler, SHPR(6) = 0x80; supervise(undefined), "") \
    X(fpu_in_handler, ASM(USE_FPU); supervise(use_fpu), "") \
    X(return_reserved_bit, supervise(return_with_reserved_bit), "") \
    X(return_handler_mode, supervise(return_to_handler_mode), "") \
    X(return_exception_number, supervise(return_with_exception_number), "") \
    X(return_thumb_bit, supervise(return_without_thumb_bit), "") \
    X(return_inactive, supervise(return_while_inactive), "")
#endif

#define DEFINE(name, set_up, text) \
    static NOINLINE void case_##name(void) { set_up; ASM("movs r0, #0\n movs r1, #1\n" text "\n svc 0\n .ltorg"); }
#define ROW(name, set_up, text) {#name, case_##name},
CASES(DEFINE)
static const struct { const char *name; void (*run)(void); } cases[] = {CASES(ROW)};
/* clang-format on */

enum { ENABLED, DISABLED, MASKED, WAYS };

static void run_next(void)
{
    if (next == COUNT_OF(cases) * WAYS)
        finish(0);
    SHCSR = next % WAYS == DISABLED ? 0 : ALL_FAULTS_ENABLED;
    SHPR(4) = SHPR(5) = SHPR(6) = 0x40;
    SHPR(11) = 0x60;
    MSR(control, 0);
    /* Masked, they are less urgent than both BASEPRI and SVC. */
    if (next % WAYS == MASKED)
        SHPR(4) = SHPR(5) = SHPR(6) = 0x80;
    MSR(basepri, 0x80);
    cases[next / WAYS].run();
}

/* Returns a fresh frame for the handler to return through. */
__attribute__((used)) static uint32_t *report(uint32_t exc_return, const uint32_t *main_sp)
{
    static const char *const ways[] = {"enabled ", "disabled ", "masked "};
    enum { FRAME_FAULTS = 0x101818, MMARVALID = 0x80, BFARVALID = 0x8000 };
    const uint32_t *frame = exc_return & 4 ? (const uint32_t *)MRS(psp) : main_sp;
    uint32_t cfsr = CFSR;
    MPU_CTRL = 0;
    CCR &= ~(uint32_t)(USERSETMPEND | UNALIGN_TRP | DIV_0_TRP | BFHFNMIGN | STKOFHFNMIGN);
    BARRIER();
    print(ways[next % WAYS]);
    /* A frame may be incomplete after a fault in moving it. */
    _Bool whole =
        cfsr & FRAME_FAULTS ? cfsr == 1 << 20 && (uint32_t)frame > STACK - 64 : (uint32_t)frame != NOWHERE;
    SHOW(cases[next / WAYS].name, MRS(ipsr), cfsr, HFSR,
         cfsr & MMARVALID   ? MMFAR
         : cfsr & BFARVALID ? BFAR
                            : 0,
         SHCSR, exc_return, (uint32_t)frame, whole ? frame[6] : 0, whole ? frame[7] & 0x0700FFFF : 0,
         whole ? frame[0] : 0, MRS(control));

    CFSR = cfsr;
    HFSR = HFSR;
    SHCSR &= 0xFFF;
    CPACR = 0xF00000;
    DEMCR = 0;
    FPCCR &= ~1U;
    region(4, 0, 32, 0);
    MPU_RLAR = 0;
    MSR(control, 0);
    next++;
    uint32_t *fresh = (uint32_t *)0x2000F000;
    fresh[6] = (uint32_t)run_next & ~1U;
    fresh[7] = 1 << 24;
    return fresh;
}

__attribute__((naked)) void HardFault_Handler(void)
{
    __asm("movs r0, #0\n msr msplim, r0\n msr psplim, r0\n mov r0, lr\n mov r1, sp\n"
          "ldr r2, =0x2000E000\n mov sp, r2\n bl report\n mov sp, r0\n ldr r0, =0xFFFFFFF9\n bx r0\n .ltorg");
}

__attribute__((naked)) void SVC_Handler(void)
{
    __asm("ldr r0, =%c0\n ldr r1, [r0]\n movs r2, #0\n str r2, [r0]\n cbz r1, 1f\n bx r1\n"
          "1: b HardFault_Handler\n .ltorg"
          :
          : "i"(&in_supervisor));
}

void DebugMon_Handler(void) __attribute__((alias("HardFault_Handler")));
void PendSV_Handler(void) __attribute__((alias("HardFault_Handler")));
void MemManage_Handler(void) __attribute__((alias("HardFault_Handler")));
void BusFault_Handler(void) __attribute__((alias("HardFault_Handler")));
void UsageFault_Handler(void) __attribute__((alias("HardFault_Handler")));

int main(void)
{
    run_next();
}
