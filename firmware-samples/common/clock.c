/* From the 8 MHz reset clock to 1 GHz, by way of a 24 MHz crystal and PLL1. No variable is set up yet. */
#include "board.h"
#include "registers.h"

enum { PRCR_KEY = 0xA500, PRCR_CLOCKS = 1 };
enum { STABLE_CRYSTAL = 1 << 3, STABLE_PLL = 1 << 5 };
enum { SOURCE_PLL1P = 5, SOURCE_PLL1R = 8 };
enum { SWITCH_REQUEST = 1 << 6, SWITCH_READY = 1 << 7 };

static PHASE void start_crystal(void)
{
    MOSCCR = 0;
    while (!(OSCSF & STABLE_CRYSTAL))
        continue;
}

static PHASE void start_pll(void)
{
    PLLCCR = (250 - 1) << 8 | (3 - 1);               /* 24 MHz / 3 x 250 = 2 GHz */
    PLLCCR2 = (5 - 1) << 8 | (6 - 1) << 4 | (2 - 1); /* R 400 MHz, Q 333 MHz, P 1 GHz */
    PLLCR = 0;
    while (!(OSCSF & STABLE_PLL))
        continue;
}

static PHASE void switch_to_pll(void)
{
    enum { MRAM_KEY = 0x1E000000, MRAM_MHZ = 250 };
    while (MRCFREQ != MRAM_MHZ)
        MRCFREQ = MRAM_KEY | MRAM_MHZ;
    SCKDIVCR = 0x32233432; /* the system bus at 250 MHz, peripherals at 62.5 to 250 MHz */
    SCKDIVCR2 = 0x2120;    /* the CPU undivided, MRAM at 250 MHz */
    SCKSCR = SOURCE_PLL1P;
}

static PHASE void start_serial_clock(void)
{
    SCICKCR |= SWITCH_REQUEST;
    while (!(SCICKCR & SWITCH_READY))
        continue;
    SCICKDIVCR = 2; /* 400 MHz / 4 */
    SCICKCR = SWITCH_REQUEST | SOURCE_PLL1R;
    SCICKCR = SOURCE_PLL1R;
    while (SCICKCR & SWITCH_READY)
        continue;
}

void clock_init(void)
{
    PRCR = PRCR_KEY | PRCR_CLOCKS;
    start_crystal();
    start_pll();
    switch_to_pll();
    start_serial_clock();
    PRCR = PRCR_KEY;
}
