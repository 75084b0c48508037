/* The I2C controller, with nothing on its bus. */
#include "emu/ra8/peripherals/empty_i2c.h"
#include "emu/ra8/peripherals/peripherals.h"

enum {
    ICCR1 = 0x00,
    ICCR2 = 0x01,
    ICMR1 = 0x02,
    ICMR3 = 0x04,
    ICIER = 0x07,
    ICSR2 = 0x09,
    ICBRL = 0x10,
    ICBRH = 0x11,
    ICDRT = 0x12
};

enum { IICRST = BIT(6), ACKBR = BIT(2), NACKF = BIT(4) };

static const struct i2c_layout layout = {
    .start_request = {ICCR2, BIT(1) | BIT(2)},
    .stop_request = {ICCR2, BIT(3)},
    .bus_busy = {ICCR2, BIT(7)},
    .master = {ICCR2, BIT(5) | BIT(6)},
    .started = {ICSR2, BIT(2)},
    .stopped = {ICSR2, BIT(3)},
    .refused = {ICSR2, NACKF},
    .sent = {ICSR2, BIT(6)},
    .room = {ICSR2, BIT(7)},
    .sent_enable = {ICIER, BIT(6)},
    .room_enable = {ICIER, BIT(7)},
    .condition_enables = ICIER,
    .data = ICDRT,
    .room_event = 1,
    .sent_event = 2,
    .condition_event = 3,
};

static const struct register_spec registers[] = {
    BYTE("ICCR1", ICCR1, .reset = 0x1F, .fixed = 0x3F),
    BYTE("ICCR2", ICCR2, .fixed = 0xE0),
    BYTE("ICMR1", ICMR1, .reset = 0x08),
    BYTE("ICMR3", ICMR3, .fixed = ACKBR),
    BYTE("ICFER", 0x05, .reset = 0x72),
    BYTE("ICIER", ICIER),
    BYTE("ICSR1", 0x08, .fixed = ALL_BITS),
    BYTE("ICSR2", ICSR2, .fixed = BIT(7), .clear_by_zero = 0x7F),
    BYTE("ICBRL", ICBRL, .reset = 0xFF),
    BYTE("ICBRH", ICBRH, .reset = 0xFF),
    BYTE("ICDRT", ICDRT, .reset = 0xFF),
    BYTE("ICDRR", 0x13, .reset = 0xFF, .fixed = ALL_BITS),
    END_OF_REGISTERS,
};

static uint64_t bit_ticks(const struct peripheral *self)
{
    enum { SYNCHRONISING_CYCLES = 6 };
    unsigned cycles = (get8(self, ICBRL) & 31) + (get8(self, ICBRH) & 31) + SYNCHRONISING_CYCLES;
    return peripheral_period(self, CLOCK_PCLKB) * cycles << field(get8(self, ICMR1), 4, 3);
}

static void advance(struct peripheral *self)
{
    empty_i2c_advance(self, &layout, self->state, bit_ticks(self));
    put_flags(self, ICMR3, ACKBR, get8(self, ICSR2) & NACKF);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    if (get8(self, ICCR1) & IICRST)
        empty_i2c_reset(self, &layout, self->state);
    empty_i2c_write(self, &layout, self->state, bit_ticks(self), write);
}

static uint64_t plan(struct peripheral *self)
{
    const struct empty_i2c *bus = self->state;
    return activity_end(&bus->step);
}

const struct peripheral_type iic_type = {
    .fidelity = FIDELITY_OPENS,
    .size = 0x100,
    .registers = registers,
    .events = "RXI TXI TEI ERI",
    .state_size = sizeof(struct empty_i2c),
    .advance = advance,
    .write = write,
    .plan = plan,
};
