/* The watchdog timer and the independent one, which differ only in their clocks. */
#include "emu/ra8/peripherals/divider.h"
#include "emu/ra8/peripherals/peripherals.h"

enum { REFRESH = 0x00, CONTROL = 0x02, STATUS = 0x04, RESET_CONTROL = 0x06, SLEEP_CONTROL = 0x08 };

enum {
    COUNT_MASK = 0x3FFF,
    UNDERFLOWED = BIT(14),
    REFRESH_ERROR = BIT(15),
    RESETS = BIT(7),
    STOPS_ASLEEP = BIT(7)
};

enum { IWDT_HZ = 16384 };

struct watchdog {
    struct divider divider;
    uint64_t part_counted;
    bool running;
};

#define REGISTERS(prefix)                                                                                    \
    {                                                                                                        \
        BYTE(prefix "RR", REFRESH, .reset = 0xFF),                                                           \
        HALF(prefix "CR", CONTROL, .reset = 0x33F3),                                                         \
        HALF(prefix "SR", STATUS, .fixed = COUNT_MASK, .clear_by_zero = UNDERFLOWED | REFRESH_ERROR),        \
        BYTE(prefix "RCR", RESET_CONTROL, .reset = RESETS),                                                  \
        BYTE(prefix "CSTPR", SLEEP_CONTROL, .reset = STOPS_ASLEEP),                                          \
        END_OF_REGISTERS,                                                                                    \
    }

static const struct register_spec wdt_registers[] = REGISTERS("WDT"), iwdt_registers[] = REGISTERS("IWDT");

static bool independent(const struct peripheral *self)
{
    return self->type == &iwdt_type;
}

static unsigned timeout_counts(const struct peripheral *self)
{
    static const uint8_t multiples[] = {1, 4, 8, 16};
    return (independent(self) ? 128U : 1024U) * multiples[get16(self, CONTROL) & 3];
}

static unsigned count_of(const struct peripheral *self)
{
    return get16(self, STATUS) & COUNT_MASK;
}

static void reload(struct peripheral *self)
{
    struct watchdog *watchdog = self->state;
    watchdog->running = true;
    watchdog->divider.last = now(self);
    put_bits(self, STATUS, COUNT_MASK, timeout_counts(self) - 1);
}

static void bite(struct peripheral *self, uint32_t flag)
{
    static const char *const causes[2][2] = {
        {"watchdog timed out", "watchdog refreshed outside its window"},
        {"independent watchdog timed out", "independent watchdog refreshed outside its window"},
    };
    struct chip *chip = self->chip;
    put_flags(self, STATUS, flag, true);
    reload(self);
    if (get8(self, RESET_CONTROL) & RESETS) {
        system_request_reset(chip,
                             independent(self) ? RESET_IWDT
                             : self->unit      ? RESET_WDT1
                                               : RESET_WDT,
                             causes[independent(self)][flag == REFRESH_ERROR]);
    } else {
        icu_request_nmi(chip->icu[self->unit], independent(self) ? NMI_IWDT : NMI_WDT);
        peripheral_raise(self, 0);
    }
}

static void advance(struct peripheral *self)
{
    struct watchdog *watchdog = self->state;
    uint64_t counts = divider_take(&watchdog->divider, now(self));
    if (counts > count_of(self))
        bite(self, UNDERFLOWED);
    else if (counts)
        put_bits(self, STATUS, COUNT_MASK, count_of(self) - (uint32_t)counts);
}

static uint64_t plan(struct peripheral *self)
{
    static const uint8_t wdt_shifts[16] = {[1] = 2, [4] = 6, [6] = 9, [7] = 11, [8] = 13, [15] = 7};
    static const uint8_t iwdt_shifts[16] = {[2] = 4, [3] = 5, [4] = 6, [5] = 8, [15] = 7};
    struct watchdog *watchdog = self->state;
    if (!watchdog->running)
        return TICKS_NEVER;
    unsigned code = field(get16(self, CONTROL), 4, 4);
    uint64_t period = independent(self) ? ticks_per_period(IWDT_HZ) << iwdt_shifts[code]
                                        : self->chip->period[CLOCK_PCLKB] << wdt_shifts[code];
    bool paused = get8(self, SLEEP_CONTROL) & STOPS_ASLEEP && self->chip->core_modes[self->unit] != POWER_RUN;
    /* The part of a count that had passed is kept, or firmware that sleeps often would never be bitten. */
    if (paused && watchdog->divider.period)
        watchdog->part_counted = now(self) - watchdog->divider.last;
    bool resumes = !paused && period && !watchdog->divider.period;
    divider_set(&watchdog->divider, now(self), paused ? 0 : period);
    if (resumes) {
        watchdog->divider.last -= earlier(watchdog->part_counted, period - 1);
        watchdog->part_counted = 0;
    }
    return divider_time(&watchdog->divider, count_of(self) + 1);
}

static void read(struct peripheral *self, struct bus_access *access)
{
    struct watchdog *watchdog = self->state;
    if ((access->offset & ~3U) == STATUS)
        divider_describe(&watchdog->divider, now(self), access, STATUS, 2, false, count_of(self) + 1);
}

static bool in_window(const struct peripheral *self)
{
    unsigned quarter = timeout_counts(self) / 4, control = get16(self, CONTROL);
    unsigned opens = (field(control, 12, 2) + 1) * quarter, closes = (3 - field(control, 8, 2)) * quarter;
    return count_of(self) < opens && (closes >= opens || count_of(self) >= closes);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    const struct watchdog *watchdog = self->state;
    if (watchdog->running) { /* the settings are locked */
        if (writes(write, CONTROL))
            put16(self, CONTROL, before(write, CONTROL));
        for (uint32_t offset = RESET_CONTROL; offset <= SLEEP_CONTROL; offset += 2)
            if (writes(write, offset))
                put8(self, offset, before(write, offset));
    }
    if (!writes(write, REFRESH) || (uint8_t)write->before != 0x00 || get8(self, REFRESH) != 0xFF)
        return;
    if (watchdog->running && !in_window(self))
        bite(self, REFRESH_ERROR);
    else
        reload(self);
}

static void reset(struct peripheral *self)
{
    self->chip->watchdogs[independent(self) ? 0 : 1 + self->unit] = self;
    uint32_t option = memory_option(self->chip, OPTION_OFS0) >> (independent(self) ? 0 : 16);
    if (option & BIT(1) || self->unit)
        return;
    put16(self, CONTROL, field(option, 2, 2) | (option & 0x3F0) | field(option, 10, 2) << 12);
    put_flags(self, RESET_CONTROL, RESETS, option & BIT(12));
    put_flags(self, SLEEP_CONTROL, STOPS_ASLEEP, option & BIT(14));
    reload(self);
}

#define WATCHDOG(table)                                                                                      \
    {                                                                                                        \
        .fidelity = FIDELITY_MODELLED,                                                                       \
        .size = 0x100,                                                                                       \
        .registers = table,                                                                                  \
        .events = "UNDERFLOW",                                                                               \
        .state_size = sizeof(struct watchdog),                                                               \
        .reset = reset,                                                                                      \
        .advance = advance,                                                                                  \
        .read = read,                                                                                        \
        .write = write,                                                                                      \
        .plan = plan,                                                                                        \
    }

const struct peripheral_type wdt_type = WATCHDOG(wdt_registers), iwdt_type = WATCHDOG(iwdt_registers);
