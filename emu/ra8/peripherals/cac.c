/* The clock accuracy circuit, which counts one clock during each period of another. */
#include "emu/ra8/peripherals/divider.h"
#include "emu/ra8/peripherals/peripherals.h"

enum {
    CACR0 = 0x00,
    CACR1 = 0x01,
    CACR2 = 0x02,
    CAICR = 0x03,
    CASTR = 0x04,
    CAULVR = 0x06,
    CALLVR = 0x08,
    CACNTBR = 0x0A
};

/* The events, and their bits in the status and enable registers. */
enum { FREQUENCY_ERROR, MEASUREMENT_END, OVERFLOW, EVENTS };

enum { INTERNAL_REFERENCE = BIT(0), BOTH_EDGES = 2, FIRST_CLEAR_BIT = 4 };

static const struct register_spec registers[] = {
    BYTE("CACR0", CACR0),
    BYTE("CACR1", CACR1),
    BYTE("CACR2", CACR2),
    BYTE("CAICR", CAICR, .fixed = 0x70),
    BYTE("CASTR", CASTR, .fixed = ALL_BITS),
    HALF("CAULVR", CAULVR),
    HALF("CALLVR", CALLVR),
    HALF("CACNTBR", CACNTBR, .fixed = ALL_BITS),
    END_OF_REGISTERS,
};

static uint64_t source_period(const struct peripheral *self, unsigned source)
{
    static const uint8_t clocks[] = {CLOCK_CRYSTAL, CLOCK_SUB,  CLOCK_HOCO,
                                     CLOCK_MOCO,    CLOCK_LOCO, CLOCK_PCLKB};
    return source < COUNT_OF(clocks) ? peripheral_period(self, clocks[source]) : 0;
}

static void signal_flags(struct peripheral *self)
{
    for (unsigned event = 0; event < EVENTS; event++)
        peripheral_signal(self, event, get8(self, CASTR) & get8(self, CAICR) & BIT(event));
}

static void advance(struct peripheral *self)
{
    static const uint8_t divisors[] = {1, 4, 8, 32};
    struct divider *reference = self->state;
    if (!divider_take(reference, now(self)))
        return;
    uint64_t period =
        source_period(self, field(get8(self, CACR1), 1, 3)) * divisors[field(get8(self, CACR1), 4, 2)];
    uint64_t counts = period ? reference->period / period : 0;
    put16(self, CACNTBR, (uint16_t)counts);
    bool wrong = get16(self, CACNTBR) < get16(self, CALLVR) || get16(self, CACNTBR) > get16(self, CAULVR);
    put_flags(self, CASTR,
              wrong << FREQUENCY_ERROR | BIT(MEASUREMENT_END) | (counts > UINT16_MAX) << OVERFLOW, true);
    signal_flags(self);
}

static uint64_t plan(struct peripheral *self)
{
    static const uint16_t divisors[] = {32, 128, 1024, 8192};
    unsigned settings = get8(self, CACR2);
    uint64_t period = source_period(self, field(settings, 1, 3)) * divisors[field(settings, 4, 2)] >>
                      (field(get8(self, CACR1), 6, 2) == BOTH_EDGES);
    divider_set(self->state, now(self), get8(self, CACR0) & 1 && settings & INTERNAL_REFERENCE ? period : 0);
    return get8(self, CAICR) & ~get8(self, CASTR) ? divider_time(self->state, 1) : TICKS_NEVER;
}

static void read(struct peripheral *self, struct bus_access *access)
{
    access->steady_until = divider_time(self->state, 1);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    put_flags(self, CASTR, field(written(write, CAICR), FIRST_CLEAR_BIT, EVENTS), false);
    signal_flags(self);
}

const struct peripheral_type cac_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = registers,
    .events = "FREQUENCY_ERROR MEASUREMENT_END OVERFLOW",
    .state_size = sizeof(struct divider),
    .advance = advance,
    .read = read,
    .write = write,
    .plan = plan,
};
