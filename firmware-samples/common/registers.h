/* The few Cortex-M85 and RA8D2 registers that the samples use. */
#pragma once

#include <stdint.h>

#define REGISTER(bits, address) (*(volatile uint##bits##_t *)(address))

/* The core */
#define SYST_CSR REGISTER(32, 0xE000E010)
#define SYST_RVR REGISTER(32, 0xE000E014)
#define SYST_CVR REGISTER(32, 0xE000E018)
#define NVIC_ISER0 REGISTER(32, 0xE000E100)
#define SCB_VTOR REGISTER(32, 0xE000ED08)
#define SCB_CCR REGISTER(32, 0xE000ED14)
#define SCB_CPACR REGISTER(32, 0xE000ED88)

/* Clocks and power */
#define SCKDIVCR REGISTER(32, 0x4001E020)
#define SCKDIVCR2 REGISTER(16, 0x4001E024)
#define SCKSCR REGISTER(8, 0x4001E026)
#define PLLCR REGISTER(8, 0x4001E02A)
#define MOSCCR REGISTER(8, 0x4001E032)
#define OSCSF REGISTER(8, 0x4001E03C)
#define PLLCCR2 REGISTER(16, 0x4001E04C)
#define SCICKDIVCR REGISTER(8, 0x4001E054)
#define SCICKCR REGISTER(8, 0x4001E055)
#define PLLCCR REGISTER(32, 0x4001E0AC)
#define PRCR REGISTER(16, 0x4001E3FA)
#define MRCFREQ REGISTER(32, 0x4013C004)
#define MSTPCRB REGISTER(32, 0x40203004)

/* Interrupt routing and pins */
#define IELSR(irq) REGISTER(32, 0x4000C300 + 4 * (irq))
#define PFS(port, pin) REGISTER(32, 0x40400800 + 0x40 * (port) + 4 * (pin))
#define PWPR REGISTER(8, 0x40400D14)
#define PORT_SET_CLEAR(port) REGISTER(32, 0x40400008 + 0x20 * (port))

/* Serial channel 8 */
#define SCI8_TDR REGISTER(8, 0x40358804)
#define SCI8_CCR0 REGISTER(32, 0x40358808)
#define SCI8_CCR2 REGISTER(32, 0x40358810)
#define SCI8_CSR REGISTER(32, 0x40358848)
