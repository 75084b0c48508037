/* Sleep, deep sleep, software standby and deep software standby, and what ends each. */
#include "emu/ra8/peripherals/system.h"

enum { LPSCR_STANDBY = 4, LPSCR_DEEP_STANDBY = 8, NO_BIT = 0xFF };

/* Events are counted from ULPT0's first; both generations number these alike from there. */
static const struct {
    uint8_t event;
    uint8_t standby_bit; /* in WUPEN0 and WUPEN1 */
    uint8_t deep_bit;    /* in DPSIER0 to DPSIER3 */
} timer_sources[] = {
    {0x00, 40, 26},     {0x01, 41, NO_BIT}, {0x02, 42, NO_BIT}, /* ULPT0 */
    {0x03, 44, 27},     {0x04, 45, NO_BIT}, {0x05, 46, NO_BIT}, /* ULPT1 */
    {0x09, 28, NO_BIT}, {0x0A, 29, NO_BIT}, {0x0B, 30, NO_BIT}, /* AGT1 */
    {0x12, 16, 29},                                             /* IWDT */
    {0x15, 24, 19},     {0x16, 25, 18},                         /* RTC alarm and period */
};

static unsigned timer_event(const struct chip *chip, size_t source)
{
    return (second_generation(chip) ? 0x80 : 0x40) + timer_sources[source].event;
}

bool standby_admits(const struct peripheral *icu, unsigned event)
{
    if (icu->chip->standby != POWER_STANDBY)
        return icu->chip->standby == POWER_RUN;
    uint64_t enabled = get32(icu, ICU_WUPEN0) | (uint64_t)get32(icu, ICU_WUPEN1) << 32;
    unsigned line = event - EVENT_PIN_IRQ0;
    if (line < 16 * icu->chip->device->generation)
        return enabled >> (line < 16 ? line : line + 32) & 1;
    for (size_t i = 0; i < COUNT_OF(timer_sources); i++)
        if (event == timer_event(icu->chip, i))
            return enabled >> timer_sources[i].standby_bit & 1;
    return false;
}

/* Bits 32 to 47 are in DPSIER4 and DPSIER5, for IRQ16 to IRQ31. */
static uint32_t deep_register(unsigned bit, uint32_t first, uint32_t fifth)
{
    return bit < 32 ? first + bit / 8 * 4 : fifth + (bit - 32) / 8 * 4;
}

static bool deep_enabled(const struct chip *chip, unsigned bit)
{
    return chip->standby == POWER_DEEP_STANDBY && bit != NO_BIT &&
           get8(chip->system, deep_register(bit, DPSIER0, DPSIER4)) & BIT(bit % 8);
}

static void leave_deep_standby(struct chip *chip, unsigned bit)
{
    if (!deep_enabled(chip, bit))
        return;
    put_flags(chip->system, deep_register(bit, DPSIFR0, DPSIFR4), BIT(bit % 8), true);
    system_request_reset(chip, RESET_DEEP_STANDBY, "deep software standby ended");
}

void standby_route(struct chip *chip, struct routes *routes)
{
    for (size_t i = 0; i < COUNT_OF(timer_sources); i++)
        if (deep_enabled(chip, timer_sources[i].deep_bit))
            routes->listeners[timer_event(chip, i)] |= TO_STANDBY;
}

void standby_event(struct chip *chip, unsigned event)
{
    for (size_t i = 0; i < COUNT_OF(timer_sources); i++)
        if (event == timer_event(chip, i))
            leave_deep_standby(chip, timer_sources[i].deep_bit);
}

void standby_pin(struct chip *chip, unsigned line, bool high)
{
    unsigned bit = line == NMI_LINE ? 20 : line < 16 ? line : line + 16;
    uint32_t edges = bit < 32 ? DPSIEGR0 + bit / 8 * 4 : bit < 40 ? DPSIEGR3 : DPSIEGR4;
    if (high == (bool)(get8(chip->system, edges) & BIT(bit % 8)))
        leave_deep_standby(chip, bit);
}

static void set_core_mode(struct chip *chip, unsigned core, enum power_mode mode)
{
    /* A watchdog may be set to stop while its core sleeps. */
    for (size_t i = 0; i < COUNT_OF(chip->watchdogs) && chip->watchdogs[i]; i++)
        peripheral_advance(chip->watchdogs[i]);
    chip->core_modes[core] = mode;
    for (size_t i = 0; i < COUNT_OF(chip->watchdogs) && chip->watchdogs[i]; i++)
        peripheral_plan(chip->watchdogs[i]);
}

enum power_mode standby_sleep(void *data, unsigned core, bool deep)
{
    struct chip *chip = data;
    set_core_mode(chip, core, deep ? POWER_DEEP_SLEEP : POWER_SLEEP);
    unsigned wanted = get8(chip->system, LPSCR) & 15;
    if (wanted < LPSCR_STANDBY || chip->core_modes[0] != POWER_DEEP_SLEEP ||
        (chip->second_core_running && chip->core_modes[1] != POWER_DEEP_SLEEP))
        return chip->core_modes[core];
    registers_advance_all(chip);
    chip->standby = wanted < LPSCR_DEEP_STANDBY ? POWER_STANDBY : POWER_DEEP_STANDBY;
    clocks_update(chip);
    if (chip->standby == POWER_DEEP_STANDBY)
        events_reroute(chip);
    return chip->standby;
}

void standby_wake(void *data, unsigned core)
{
    struct chip *chip = data;
    set_core_mode(chip, core, POWER_RUN);
    if (chip->standby == POWER_RUN)
        return;
    chip->standby = POWER_RUN;
    clocks_update(chip);
    for (unsigned each = 0; each < MACHINE_MAX_CORES && chip->icu[each]; each++)
        icu_resume(chip->icu[each]);
}
