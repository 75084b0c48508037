/* Oscillators, PLLs and dividers: every frequency follows from the registers and the crystal. */
#include "emu/ra8/peripherals/system.h"

#include <string.h>

enum { MHZ = 1000000, MOCO_HZ = 8 * MHZ, SLOW_HZ = 32768, STOPPED = BIT(0), PRCR_CLOCKS = BIT(0) };

enum source {
    FROM_HOCO,
    FROM_MOCO,
    FROM_LOCO,
    FROM_CRYSTAL,
    FROM_SUB,
    FROM_PLL1P,
    FROM_PLL2P,
    FROM_PLL1Q,
    FROM_PLL1R,
    FROM_PLL2Q,
    FROM_PLL2R
};

enum { SELECTOR_REQUEST = BIT(6), SELECTOR_READY = BIT(7) };

/* Start-up times are estimates, taken from other RA chips. */
enum { HOCO_WAIT_US = 65, PLL_WAIT_US = 40, CRYSTAL_WAIT_HZ = 262144 };

static const struct {
    uint16_t control;
    uint8_t flag;
} oscillators[OSCILLATORS] = {{HOCOCR, BIT(0)}, {MOSCCR, BIT(3)}, {PLLCR, BIT(5)}, {PLL2CR, BIT(6)}};

static bool running(const struct peripheral *self, uint32_t control)
{
    return !(get8(self, control) & STOPPED);
}

static uint32_t pll_settings(const struct peripheral *self, enum oscillator pll)
{
    if (second_generation(self->chip))
        return get32(self, pll == PLL1 ? PLLCCR_G2 : PLL2CCR_G2) & 0x1FFFF;
    return get16(self, pll == PLL1 ? PLLCCR_G1 : PLL2CCR_G1);
}

static bool pll_uses_crystal(const struct peripheral *self, enum oscillator pll)
{
    return !(pll_settings(self, pll) & BIT(4));
}

/* The outputs are 0 for P, 1 for Q and 2 for R. */
static uint64_t pll_output(const struct peripheral *self, enum oscillator pll, unsigned output,
                           uint64_t input_hz)
{
    static const uint8_t fraction_sixths[] = {0, 2, 4, 3};
    uint32_t settings = pll_settings(self, pll);
    uint64_t sixths = 6 * (field(settings, 8, 9) + 1) + fraction_sixths[field(settings, 6, 2)];
    unsigned code = field(get16(self, pll == PLL1 ? PLLCCR2 : PLL2CCR2), 4 * output, 4);
    unsigned halves = code == 9 ? 3 : 2 * (code + 1);
    return input_hz * sixths / (3 * (field(settings, 0, 2) + 1) * halves);
}

static uint64_t oscillator_hz(const struct peripheral *self, bool crystal)
{
    const struct system *system = self->state;
    if (!running(self, crystal ? MOSCCR : HOCOCR))
        return 0;
    return crystal ? self->chip->crystal_hz : system->hoco_hz;
}

static uint64_t source_hz(const struct peripheral *self, unsigned source)
{
    static const struct {
        uint8_t pll, output;
    } outputs[] = {{PLL1, 0}, {PLL2, 0}, {PLL1, 1}, {PLL1, 2}, {PLL2, 1}, {PLL2, 2}};
    if (source == FROM_HOCO || source == FROM_CRYSTAL)
        return oscillator_hz(self, source == FROM_CRYSTAL);
    if (source == FROM_MOCO)
        return running(self, MOCOCR) ? MOCO_HZ : 0;
    if (source == FROM_LOCO || source == FROM_SUB)
        return running(self, source == FROM_LOCO ? LOCOCR : SOSCCR) ? SLOW_HZ : 0;
    if (source > FROM_PLL2R)
        return 0;
    enum oscillator pll = outputs[source - FROM_PLL1P].pll;
    if (!running(self, oscillators[pll].control))
        return 0;
    return pll_output(self, pll, outputs[source - FROM_PLL1P].output,
                      oscillator_hz(self, pll_uses_crystal(self, pll)));
}

static uint64_t divided(uint64_t hz, uint32_t codes, unsigned first_bit)
{
    unsigned code = field(codes, first_bit, 4);
    return hz / (code < 8 ? 1U << code : 3U << (code - 8));
}

static uint64_t selected_hz(const struct peripheral *self, uint32_t divider)
{
    static const uint8_t divisors[16] = {1, 2, 4, 6, 8, 3, 5, 10, 16, 32, 1, 1, 1, 1, 1, 1};
    uint32_t selector = divider == I3CCKDIVCR ? I3CCKCR : divider + 1;
    return source_hz(self, get8(self, selector) & 15) / divisors[get8(self, divider) & 15];
}

static void work_out(const struct peripheral *self, uint64_t hz[CLOCK_COUNT])
{
    hz[CLOCK_LOCO] = source_hz(self, FROM_LOCO);
    hz[CLOCK_SUB] = source_hz(self, FROM_SUB);
    if (self->chip->standby != POWER_RUN)
        return;
    hz[CLOCK_CRYSTAL] = source_hz(self, FROM_CRYSTAL);
    hz[CLOCK_HOCO] = source_hz(self, FROM_HOCO);
    hz[CLOCK_MOCO] = source_hz(self, FROM_MOCO);
    uint64_t system = source_hz(self, get8(self, SCKSCR) & 7);
    uint32_t dividers = get32(self, SCKDIVCR);
    hz[CLOCK_CPU0] = divided(system, get16(self, SCKDIVCR2), 0);
    hz[CLOCK_CPU1] = divided(system, get16(self, SCKDIVCR2), 4);
    hz[CLOCK_ICLK] = divided(system, dividers, 24);
    hz[CLOCK_PCLKA] = divided(system, dividers, 12);
    hz[CLOCK_PCLKB] = divided(system, dividers, 8);
    hz[CLOCK_PCLKC] = divided(system, dividers, 4);
    hz[CLOCK_PCLKD] = divided(system, dividers, 0);
    hz[CLOCK_SCI] = selected_hz(self, SCICKDIVCR);
    hz[CLOCK_SPI] = selected_hz(self, SPICKDIVCR);
    hz[CLOCK_ADC] = selected_hz(self, ADCCKDIVCR);
    hz[CLOCK_GPT] = selected_hz(self, GPTCKDIVCR);
    hz[CLOCK_LCD] = selected_hz(self, LCDCKDIVCR);
    hz[CLOCK_I3C] = selected_hz(self, I3CCKDIVCR);
}

static void adopt(struct chip *chip, const uint64_t hz[CLOCK_COUNT])
{
    for (unsigned core = 0; core < chip->device->generation; core++)
        if (hz[CLOCK_CPU0 + core] && hz[CLOCK_CPU0 + core] != chip->hz[CLOCK_CPU0 + core])
            machine_set_frequency(chip->machine, core, hz[CLOCK_CPU0 + core]);
    for (unsigned clock = 0; clock < CLOCK_COUNT; clock++) {
        chip->hz[clock] = hz[clock];
        chip->period[clock] = hz[clock] ? ticks_per_period(hz[clock]) : 0;
    }
}

void clocks_update(struct chip *chip)
{
    uint64_t hz[CLOCK_COUNT] = {0};
    work_out(chip->system, hz);
    if (!hz[CLOCK_CPU0] && chip->standby == POWER_RUN) {
        chip_note(chip, "clock",
                  "The firmware left the system clock with no running source; the last frequency was kept.");
        memcpy(hz, chip->hz, (CLOCK_PCLKD + 1) * sizeof *hz);
    }
    if (memcmp(hz, chip->hz, sizeof hz) == 0)
        return;
    registers_advance_all(chip);
    adopt(chip, hz);
    registers_plan_all(chip);
}

void clocks_reset(struct peripheral *self)
{
    static const uint8_t hoco_mhz[] = {16, 18, 20, 20, 32, 32, 48, 48};
    struct system *system = self->state;
    uint32_t option = memory_option(self->chip, OPTION_OFS1);
    system->hoco_hz = (uint64_t)hoco_mhz[field(option, 9, 3)] * MHZ;
    for (unsigned i = 0; i < OSCILLATORS; i++)
        system->stable_at[i] = TICKS_NEVER;
    if (!(option & BIT(8))) {
        put8(self, HOCOCR, 0);
        system->stable_at[HOCO] = 0;
    }
    uint64_t hz[CLOCK_COUNT] = {0};
    work_out(self, hz);
    memset(self->chip->hz, 0, sizeof self->chip->hz);
    adopt(self->chip, hz);
}

void clocks_advance(struct peripheral *self)
{
    const struct system *system = self->state;
    for (unsigned i = 0; i < OSCILLATORS; i++)
        put_flags(self, OSCSF, oscillators[i].flag, now(self) >= system->stable_at[i]);
}

uint64_t clocks_steady_until(const struct peripheral *self)
{
    const struct system *system = self->state;
    uint64_t next = TICKS_NEVER;
    for (unsigned i = 0; i < OSCILLATORS; i++)
        if (system->stable_at[i] > now(self))
            next = earlier(next, system->stable_at[i]);
    return next;
}

static uint64_t start_up_ticks(const struct peripheral *self, enum oscillator oscillator)
{
    static const uint16_t crystal_waits[] = {3, 35, 67, 131, 259, 547, 1059, 2147, 4291, 8163};
    if (oscillator == CRYSTAL)
        return crystal_waits[earlier(get8(self, MOSCWTCR) & 15, 9)] * TICKS_PER_SECOND / CRYSTAL_WAIT_HZ;
    return (oscillator == HOCO ? HOCO_WAIT_US : PLL_WAIT_US) * TICKS_PER_US;
}

/* With no symbols, the table is known by the two entries that are always the same. */
static uint32_t find_clock_table(struct chip *chip)
{
    static const uint32_t fixed_entries[] = {MOCO_HZ, SLOW_HZ};
    if (!chip->searched_for_clocks &&
        !program_find_symbol(chip->program, "g_clock_freq", &chip->clock_table, NULL) &&
        !program_function_count(chip->program)) {
        uint32_t found = memory_search(chip, fixed_entries, sizeof fixed_entries);
        chip->clock_table = found ? found - 4 * FROM_MOCO : 0;
    }
    chip->searched_for_clocks = true;
    return chip->clock_table;
}

/* No register holds the crystal's frequency, but FSP has by now put it in its table of clock sources. It also
 * holds HOCO's, whose option word an image need not carry. */
static void learn_from_fsp(struct peripheral *self)
{
    struct chip *chip = self->chip;
    struct system *system = self->state;
    uint32_t address = find_clock_table(chip), hz[FROM_SUB];
    if (!address || !bus_peek(chip->bus, 0, address, hz, sizeof hz) || hz[FROM_MOCO] != MOCO_HZ)
        return;
    if (memory_option(chip, OPTION_OFS1) == UINT32_MAX && hz[FROM_HOCO] >= 16 * MHZ &&
        hz[FROM_HOCO] <= 48 * MHZ)
        system->hoco_hz = hz[FROM_HOCO];
    if (hz[FROM_CRYSTAL] < MHZ || hz[FROM_CRYSTAL] > 100 * MHZ)
        return;
    if (!chip->crystal_known)
        chip->crystal_hz = hz[FROM_CRYSTAL];
    else if (chip->crystal_hz != hz[FROM_CRYSTAL])
        chip_note(chip, "clock", "The crystal was set to %g MHz, but the firmware was configured for %g MHz.",
                  (double)chip->crystal_hz / MHZ, (double)hz[FROM_CRYSTAL] / MHZ);
    chip->crystal_known = true;
}

/* Failing that, a PLL is most likely set up to give the chip's top speed. */
static void learn_from_pll(struct peripheral *self)
{
    static const uint8_t usual_mhz[] = {24, 20, 12, 16, 25, 8};
    struct chip *chip = self->chip;
    for (size_t i = 0; i < COUNT_OF(usual_mhz) && !chip->crystal_known && pll_uses_crystal(self, PLL1); i++) {
        uint64_t hz = (uint64_t)usual_mhz[i] * MHZ;
        bool kit_would_overclock = pll_output(self, PLL1, 0, chip->crystal_hz) > chip->device->top_hz;
        if (pll_output(self, PLL1, 0, hz) == chip->device->top_hz && (i < 2 || kit_would_overclock))
            chip->crystal_hz = hz;
    }
}

static void switch_oscillators(struct peripheral *self, const struct register_write *write)
{
    struct system *system = self->state;
    for (unsigned i = 0; i < OSCILLATORS; i++) {
        if (!writes(write, oscillators[i].control))
            continue;
        if (!running(self, oscillators[i].control)) {
            system->stable_at[i] = TICKS_NEVER;
        } else if (system->stable_at[i] == TICKS_NEVER) {
            system->stable_at[i] = now(self) + start_up_ticks(self, i);
            learn_from_fsp(self);
            if (i == PLL1)
                learn_from_pll(self);
        }
    }
    put8(self, OSCMONR, (running(self, MOCOCR) ? 0 : BIT(1)) | (running(self, LOCOCR) ? 0 : BIT(2)));
}

void clocks_written(struct peripheral *self, const struct register_write *write)
{
    if (write->offset >= 0x0E0 && write->offset != LOCOCR && write->offset != SOSCCR)
        return;
    bool unlocked = (get16(self, PRCR) | get16(self, PRCR_NS)) & PRCR_CLOCKS;
    if (!unlocked && (write->offset == SCKDIVCR || write->offset == SCKDIVCR2)) {
        put32(self, write->offset, write->before);
        chip_note(self->chip, "clock",
                  "A write to the system clock's settings was ignored, because PRCR locks them.");
        return;
    }
    /* The selectors are the registers whose ready bit, and no other, is fixed. */
    for (uint32_t byte = 0; byte < 4; byte++)
        if (field(self->words[write->offset / 4].fixed, 8 * byte, 8) == SELECTOR_READY)
            put_flags(self, write->offset + byte, SELECTOR_READY,
                      get8(self, write->offset + byte) & SELECTOR_REQUEST);
    switch_oscillators(self, write);
    clocks_update(self->chip);
}

void clocks_report(struct chip *chip)
{
    if (!chip->crystal_known && chip->system->words[MOSCCR / 4].was_written && running(chip->system, MOSCCR))
        chip_note(chip, "clock", "Times assume a %g MHz crystal; set another with --crystal.",
                  (double)chip->crystal_hz / MHZ);
}
