/* The I3C controller, with nothing on its bus: in I2C mode and in I3C mode, no address is acknowledged. */
#include "emu/ra8/peripherals/empty_i2c.h"
#include "emu/ra8/peripherals/peripherals.h"

enum {
    PRTS = 0x000,
    BCTL = 0x014,
    RSTCTL = 0x020,
    PRSST = 0x024,
    REFCKCTL = 0x070,
    STDBR = 0x074,
    CNDCTL = 0x140,
    NCMDQP = 0x150,
    NRSPQP = 0x154,
    NTDTBP0 = 0x158,
    BST = 0x1D0,
    BIE = 0x1D8,
    NTST = 0x1E0,
    NTIE = 0x1E8,
    BCST = 0x210,
    NQSTLV = 0x394
};

enum { I2C_MODE = BIT(0), RESUME = BIT(30), FULL_RESET = BIT(0), INTERNAL_RESET = BIT(16) };
enum {
    COMMAND_ROOM = BIT(3),
    RESPONSE_READY = BIT(4),
    RESPONSE_NACK = 5,
    COMMAND_US = 10,
    RESPONSE_EVENT = 0
};

struct i3c {
    struct empty_i2c bus;
    struct activity command;
    uint32_t descriptor, unsent;
    bool has_half; /* a command is two words */
};

static const struct i2c_layout layout = {
    .start_request = {CNDCTL, BIT(0) | BIT(1)},
    .stop_request = {CNDCTL, BIT(2)},
    .bus_free = {BCST, 7},
    .master = {PRSST, BIT(2) | BIT(4)},
    .started = {BST, BIT(0)},
    .stopped = {BST, BIT(1)},
    .refused = {BST, BIT(4)},
    .sent = {BST, BIT(8)},
    .room = {NTST, BIT(0)},
    .sent_enable = {BIE, BIT(8)},
    .room_enable = {NTIE, BIT(0)},
    .condition_enables = BIE,
    .data = NTDTBP0,
    .room_event = 4,
    .sent_event = 10,
    .condition_event = 11,
};

static const struct register_spec registers[] = {
    WORD("PRTS", PRTS, .reset = I2C_MODE),
    WORD("BCTL", BCTL, .fixed = RESUME),
    WORD("RSTCTL", RSTCTL, .fixed = ~(uint32_t)INTERNAL_RESET),
    WORD("PRSST", PRSST),
    WORD("INST", 0x030, .fixed = ALL_BITS),
    WORD("REFCKCTL", REFCKCTL),
    WORD("STDBR", STDBR, .reset = 0x3F3FFFFF),
    WORD("CNDCTL", CNDCTL),
    WORD("NCMDQP", NCMDQP, .fixed = ALL_BITS),
    WORD("NRSPQP", NRSPQP, .fixed = ALL_BITS),
    WORD("NTDTBP0", NTDTBP0, .fixed = ALL_BITS),
    WORD("BST", BST, .clear_by_zero = ALL_BITS),
    WORD("BIE", BIE),
    WORD("NTST", NTST, .clear_by_zero = ALL_BITS),
    WORD("NTIE", NTIE),
    WORD("BCST", BCST, .reset = 7, .fixed = ALL_BITS),
    WORD("NQSTLV", NQSTLV, .reset = 4, .fixed = ALL_BITS),
    WORD("NDBSTLV0", 0x398, .reset = 16, .fixed = ALL_BITS),
    WORD("PRSTDBG", 0x3CC, .reset = 15, .fixed = ALL_BITS),
    END_OF_REGISTERS,
};

static uint64_t bit_ticks(const struct peripheral *self)
{
    unsigned cycles = get8(self, STDBR) + get8(self, STDBR + 1) + 1U;
    return peripheral_period(self, CLOCK_I3C) * cycles << (get8(self, REFCKCTL) & 7);
}

static void advance(struct peripheral *self)
{
    struct i3c *i3c = self->state;
    empty_i2c_advance(self, &layout, &i3c->bus, bit_ticks(self));
    if (activity_finish(&i3c->command, now(self))) {
        put32(self, NRSPQP, RESPONSE_NACK << 28 | field(i3c->descriptor, 3, 4) << 24 | i3c->unsent);
        put_flags(self, NTST, RESPONSE_READY, true);
        put8(self, NQSTLV + 1, 1);
        if (get32(self, NTIE) & RESPONSE_READY)
            peripheral_raise(self, RESPONSE_EVENT);
    }
    put_flags(self, NTST, COMMAND_ROOM, !(get32(self, PRTS) & I2C_MODE));
}

static void read(struct peripheral *self, struct bus_access *access)
{
    if (access->offset == NRSPQP && get8(self, NQSTLV + 1)) {
        put8(self, NQSTLV + 1, 0);
        access->side_effect = true;
    }
}

static void write(struct peripheral *self, const struct register_write *write)
{
    struct i3c *i3c = self->state;
    if (written(write, RSTCTL) & (FULL_RESET | INTERNAL_RESET)) {
        *i3c = (struct i3c){0};
        empty_i2c_reset(self, &layout, &i3c->bus);
    } else if (write->offset == NCMDQP && !i3c->has_half) {
        i3c->descriptor = write->bits;
        i3c->has_half = true;
    } else if (write->offset == NCMDQP) {
        bool plain_write = field(i3c->descriptor, 0, 3) == 0 && !(i3c->descriptor & BIT(29));
        i3c->unsent = plain_write ? write->bits >> 16 : 0;
        i3c->has_half = false;
        activity_begin(&i3c->command, now(self), COMMAND_US * TICKS_PER_US);
    }
    if (get32(self, PRTS) & I2C_MODE)
        empty_i2c_write(self, &layout, &i3c->bus, bit_ticks(self), write);
}

static uint64_t plan(struct peripheral *self)
{
    const struct i3c *i3c = self->state;
    return earlier(activity_end(&i3c->bus.step), activity_end(&i3c->command));
}

const struct peripheral_type i3c_type = {
    .fidelity = FIDELITY_OPENS,
    .size = 0x400,
    .registers = registers,
    .events = "RESPONSE COMMAND IBI RX TX RCV_STATUS HRESP HCMD HRX HTX TEND EEI",
    .state_size = sizeof(struct i3c),
    .advance = advance,
    .read = read,
    .write = write,
    .plan = plan,
};
