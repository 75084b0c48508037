/* The low-power down counters: the 16-bit AGT, and the 32-bit ULPT, whose registers are laid out alike. */
#include "emu/ra8/peripherals/divider.h"
#include "emu/ra8/peripherals/peripherals.h"

enum { AGTCR = 0x08, ULPTCR = 0x0C };
/* From the control register. */
enum { MODE1 = 1, MODE2 = 2, ULPT_MODE3 = 3, COMPARE_ENABLES = 6 };

enum { TSTART = BIT(0), TCSTF = BIT(1), TSTOP = BIT(2), FLAGS = 0xF0, FIRST_FLAG_BIT = 5 };
enum { UNDERFLOW, COMPARE_A, COMPARE_B, EVENTS };

struct agt {
    struct divider divider;
    uint32_t count, reload;
};

#define CONTROL(name, at) BYTE(name, at, .fixed = TCSTF | TSTOP, .clear_by_zero = FLAGS)

static const struct register_spec agt_registers[] = {
    HALF("AGT", 0x00, .reset = ALL_BITS),
    HALF("AGTCMA", 0x02, .reset = ALL_BITS),
    HALF("AGTCMB", 0x04, .reset = ALL_BITS),
    CONTROL("AGTCR", AGTCR),
    BYTE("AGTMR1", 0x09),
    BYTE("AGTMR2", 0x0A),
    BYTE("AGTIOC", 0x0C),
    BYTE("AGTCMSR", 0x0E),
    END_OF_REGISTERS,
};

static const struct register_spec ulpt_registers[] = {
    WORD("ULPTCNT", 0x00, .reset = ALL_BITS),
    WORD("ULPTCMA", 0x04, .reset = ALL_BITS),
    WORD("ULPTCMB", 0x08, .reset = ALL_BITS),
    CONTROL("ULPTCR", ULPTCR),
    BYTE("ULPTMR1", 0x0D),
    BYTE("ULPTMR2", 0x0E),
    BYTE("ULPTMR3", 0x0F),
    BYTE("ULPTIOC", 0x10),
    BYTE("ULPTCMSR", 0x12),
    END_OF_REGISTERS,
};

static bool is_ulpt(const struct peripheral *self)
{
    return self->type == &ulpt_type;
}

static uint32_t control(const struct peripheral *self)
{
    return is_ulpt(self) ? ULPTCR : AGTCR;
}

/* The counter, then the two compare values. */
static uint32_t get_value(const struct peripheral *self, unsigned index)
{
    return is_ulpt(self) ? get32(self, 4 * index) : get16(self, 2 * index);
}

static bool one_shot(const struct peripheral *self)
{
    return is_ulpt(self) && get8(self, ULPTCR + ULPT_MODE3) & BIT(0);
}

/* Beyond any count if it never comes. */
static uint64_t counts_to(const struct peripheral *self, unsigned event)
{
    const struct agt *agt = self->state;
    if (event == UNDERFLOW)
        return agt->count + UINT64_C(1);
    uint64_t target = get_value(self, event);
    if (!(get8(self, control(self) + COMPARE_ENABLES) & (event == COMPARE_A ? BIT(0) : BIT(4))))
        return UINT64_MAX;
    if (target < agt->count)
        return agt->count - target;
    return target <= agt->reload ? agt->count + UINT64_C(1) + agt->reload - target : UINT64_MAX;
}

static void advance(struct peripheral *self)
{
    struct agt *agt = self->state;
    uint64_t counts = divider_take(&agt->divider, now(self));
    if (counts > agt->count && one_shot(self)) {
        counts = counts_to(self, UNDERFLOW);
        put_flags(self, ULPTCR, TSTART | TCSTF, false);
        divider_set(&agt->divider, now(self), 0);
    }
    for (unsigned event = 0; counts && event < EVENTS; event++) {
        if (counts_to(self, event) <= counts) {
            put_flags(self, control(self), BIT(FIRST_FLAG_BIT + event), true);
            peripheral_raise(self, event);
        }
    }
    if (counts <= agt->count)
        agt->count -= (uint32_t)counts;
    else
        agt->count = agt->reload - (uint32_t)((counts - agt->count - 1) % (agt->reload + UINT64_C(1)));
    put_bits(self, 0, is_ulpt(self) ? UINT32_MAX : UINT16_MAX, agt->count);
}

/* The slow clocks run on while the module is stopped. The modes that count a pin's edges count nothing. */
static uint64_t source_period(const struct peripheral *self)
{
    const struct chip *chip = self->chip;
    unsigned mode = get8(self, control(self) + MODE1), shift = get8(self, control(self) + MODE2) & 7;
    if (!(get8(self, control(self)) & TSTART) || mode & (is_ulpt(self) ? 2 : 6))
        return 0;
    if (is_ulpt(self))
        return chip->period[mode & BIT(5) ? CLOCK_SUB : CLOCK_LOCO] << shift;
    const struct agt *first = chip->agt[0]->state;
    switch (field(mode, 4, 3)) {
    case 0:
        return peripheral_period(self, CLOCK_PCLKB);
    case 1:
        return peripheral_period(self, CLOCK_PCLKB) * 8;
    case 3:
        return peripheral_period(self, CLOCK_PCLKB) * 2;
    case 4:
        return chip->period[CLOCK_LOCO] << shift;
    case 5:
        return self->unit == 1 ? first->divider.period * (first->reload + 1) : 0;
    case 6:
        return chip->period[CLOCK_SUB] << shift;
    default:
        return 0;
    }
}

static uint64_t plan(struct peripheral *self)
{
    struct agt *agt = self->state;
    divider_set(&agt->divider, now(self), source_period(self));
    if (self == self->chip->agt[0] && self->chip->agt[1]) { /* which may count this one's underflows */
        advance(self->chip->agt[1]);
        peripheral_plan(self->chip->agt[1]);
    }
    uint64_t counts = UINT64_MAX;
    for (unsigned event = 0; event < EVENTS; event++)
        if (peripheral_heard(self, event))
            counts = earlier(counts, counts_to(self, event));
    return divider_time(&agt->divider, counts);
}

static void read(struct peripheral *self, struct bus_access *access)
{
    struct agt *agt = self->state;
    unsigned size = is_ulpt(self) ? 4 : 2;
    if (access->offset < size) {
        divider_describe(&agt->divider, now(self), access, 0, size, false, counts_to(self, UNDERFLOW));
    } else if (reads(access, control(self))) {
        for (unsigned event = 0; event < EVENTS; event++)
            if (!(get8(self, control(self)) & BIT(FIRST_FLAG_BIT + event)) || one_shot(self))
                access->steady_until =
                    earlier(access->steady_until, divider_time(&agt->divider, counts_to(self, event)));
    }
}

static void load_defaults(struct peripheral *self)
{
    struct agt *agt = self->state;
    agt->count = agt->reload = is_ulpt(self) ? UINT32_MAX : UINT16_MAX;
}

static void write(struct peripheral *self, const struct register_write *write)
{
    struct agt *agt = self->state;
    uint32_t at = control(self);
    if (writes(write, 0)) {
        /* With a compare match in use, a running counter takes its new period at the next underflow. */
        agt->reload = get_value(self, 0);
        if (!(get8(self, at) & TSTART) || !(get8(self, at + COMPARE_ENABLES) & (BIT(0) | BIT(4))))
            agt->count = agt->reload;
    }
    if (written(write, at) & TSTOP) {
        put_flags(self, at, TSTART, false);
        load_defaults(self);
    }
    put_flags(self, at, TCSTF, get8(self, at) & TSTART);
}

static void reset(struct peripheral *self)
{
    if (!is_ulpt(self))
        self->chip->agt[self->unit] = self;
    load_defaults(self);
}

#define DOWN_COUNTER(table)                                                                                  \
    {                                                                                                        \
        .fidelity = FIDELITY_MODELLED,                                                                       \
        .size = 0x100,                                                                                       \
        .registers = table,                                                                                  \
        .events = "INT COMPARE_A COMPARE_B",                                                                 \
        .state_size = sizeof(struct agt),                                                                    \
        .reset = reset,                                                                                      \
        .advance = advance,                                                                                  \
        .read = read,                                                                                        \
        .write = write,                                                                                      \
        .plan = plan,                                                                                        \
    }

const struct peripheral_type agt_type = DOWN_COUNTER(agt_registers), ulpt_type = DOWN_COUNTER(ulpt_registers);
