/* Drivers that do little but read and write registers: those of the NVIC and SysTick, which both an RA8 and
 * QEMU's board have; or with RA8_PORT, output pins: the RA8's if it is 1, else those of QEMU's board. */
#include "sizes.h"

#define SYST_RVR REG32(0xE000E014)
#define NVIC_ISER(irq) REG32(0xE000E100 + (irq) / 32 * 4)
#define NVIC_ICER(irq) REG32(0xE000E180 + (irq) / 32 * 4)
#define NVIC_ICPR(irq) REG32(0xE000E280 + (irq) / 32 * 4)
#define NVIC_IPR(irq) REG8(0xE000E400 + (irq))
#define RA8_PORT6_OUTPUT REG32(0x404000C0)
#define MPS3_LEDS REG32(0x49302000)

#ifdef RA8_PORT

#define PINS (*(RA8_PORT ? &RA8_PORT6_OUTPUT : &MPS3_LEDS))
enum { CLOCK = RA8_PORT ? 1 << 16 : 1, DATA = CLOCK << 1 };

/* A byte of SPI by hand, read back as it goes. */
static NOINLINE uint32_t drive(uint32_t value)
{
    uint32_t echo = 0;
    for (int bit = 0; bit < 8; bit++) {
        PINS = value >> bit & 1 ? DATA : 0;
        PINS |= CLOCK;
        echo = echo << 1 | !!(PINS & DATA);
    }
    return echo;
}

#else

static NOINLINE uint32_t drive(uint32_t value)
{
    uint32_t irq = value % 64, mask = 1U << irq % 32;
    NVIC_IPR(irq) = value & 0xC0;
    NVIC_ICPR(irq) = mask;
    NVIC_ISER(irq) = mask;
    SYST_RVR = value & 0xFFFFFF;
    uint32_t echo = NVIC_ISER(irq) + NVIC_IPR(irq) + SYST_RVR;
    NVIC_ICER(irq) = mask;
    return echo;
}

#endif

int main(void)
{
    uint32_t sum = 1;
    for (int round = 0; round < ROUNDS; round++)
        sum = sum * 31 + drive(round);
    print_hex(sum);
    return 0;
}
