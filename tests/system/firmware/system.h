/* The core's registers, for the test firmware. */
#pragma once

#include "runtime.h"

#define SYST_CSR REG32(0xE000E010)
#define SYST_RVR REG32(0xE000E014)
#define SYST_CVR REG32(0xE000E018)
#define ISER(n) REG32(0xE000E100 + 4 * (n))
#define ICER(n) REG32(0xE000E180 + 4 * (n))
#define ISPR(n) REG32(0xE000E200 + 4 * (n))
#define ICPR(n) REG32(0xE000E280 + 4 * (n))
#define IABR(n) REG32(0xE000E300 + 4 * (n))
#define ITNS(n) REG32(0xE000E380 + 4 * (n))
#define IPR(interrupt) REG8(0xE000E400 + (interrupt))
#define ICSR REG32(0xE000ED04)
#define VTOR REG32(0xE000ED08)
#define AIRCR REG32(0xE000ED0C)
#define SCR REG32(0xE000ED10)
#define CCR REG32(0xE000ED14)
#define SHPR(exception) REG8(0xE000ED14 + (exception))
#define SHCSR REG32(0xE000ED24)
#define CFSR REG32(0xE000ED28)
#define HFSR REG32(0xE000ED2C)
#define MMFAR REG32(0xE000ED34)
#define BFAR REG32(0xE000ED38)
#define CPACR REG32(0xE000ED88)
#define NSACR REG32(0xE000ED8C)
#define MPU_CTRL REG32(0xE000ED94)
#define MPU_RNR REG32(0xE000ED98)
#define MPU_RBAR REG32(0xE000ED9C)
#define MPU_RLAR REG32(0xE000EDA0)
#define SAU_CTRL REG32(0xE000EDD0)
#define SAU_RNR REG32(0xE000EDD8)
#define SAU_RBAR REG32(0xE000EDDC)
#define SAU_RLAR REG32(0xE000EDE0)
#define SFSR REG32(0xE000EDE4)
#define SFAR REG32(0xE000EDE8)
#define DEMCR REG32(0xE000EDFC)
#define STIR REG32(0xE000EF00)
#define FPCCR REG32(0xE000EF34)
#define FPCAR REG32(0xE000EF38)
/* Secure code's view of a Non-secure register. */
#define NON_SECURE(name) (*(&(name) + 0x20000 / 4))

enum { AIRCR_KEY = 0x05FA0000, ICSR_PENDSV = 1 << 28, ICSR_SYSTICK = 1 << 26, ALL_FAULTS_ENABLED = 0xF0000 };
enum { FPCCR_TS = 1 << 26, FPCCR_CLRONRET = 1 << 28, FPCCR_LSPEN = 1 << 30 };

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define ASM(text) __asm volatile(text ::: "r0", "r1", "r2", "r3", "cc", "memory")
#define BARRIER() __asm volatile("dsb\n isb" ::: "memory")
#define MSR(name, value) __asm volatile("msr " #name ", %0\n isb" : : "r"(value) : "memory")
#define MRS(name)                                                                                            \
    ({                                                                                                       \
        uint32_t value_;                                                                                     \
        __asm volatile("mrs %0, " #name : "=r"(value_));                                                     \
        value_;                                                                                              \
    })

/* Prints a label and some words on one line. */
#define SHOW(label, ...)                                                                                     \
    show(label, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / 4)

static inline void show(const char *label, const uint32_t *words, unsigned count)
{
    char line[200], *end = line;
    while (*label)
        *end++ = *label++;
    for (unsigned i = 0; i < count; i++) {
        *end++ = ' ';
        for (int shift = (31 - __builtin_clz(words[i] | 1)) & ~3; shift >= 0; shift -= 4)
            *end++ = "0123456789abcdef"[words[i] >> shift & 15];
    }
    *end++ = '\n';
    *end = 0;
    print(line);
}
