/* The MIPI DSI link and its PHY. Whatever is started is reported as done a little later; nothing is sent. */
#include "emu/ra8/peripherals/peripherals.h"
#include "emu/ra8/peripherals/shifting.h"

enum {
    LINKSR = 0x010,
    TXSETR = 0x100,
    HSCLKSETR = 0x104,
    ULPSCR = 0x10C,
    RSTCR = 0x110,
    RSTSR = 0x114,
    PLSR = 0x320,
    VMSET0R = 0x400,
    VMSR = 0x410,
    SQCH0SET0R = 0x5C0,
    SQCH0SR = 0x5D0,
    SQCH1SET0R = 0x600,
    SQCH1SR = 0x610,
    SQCH0DSC0CR = 0x788,
    SQCH1DSC0CR = 0x808
};

/* Each status register is followed by the one that clears it and the one that enables its interrupt. */
enum { TO_CLEAR = 4, TO_ENABLE = 8 };

enum {
    IN_RESET = 0x1F,
    LANES_STOPPED = 0x300,
    TO_HIGH_SPEED = BIT(26),
    TO_LOW_POWER = BIT(27),
    ACTION_DONE = BIT(4),
    SEQUENCE_DONE = BIT(8)
};
enum {
    VIDEO_START = BIT(0),
    VIDEO_STOP = BIT(1),
    VIDEO_RUNNING = BIT(2),
    VIDEO_READY = BIT(3),
    LINK_VIDEO = BIT(8)
};
enum { STEP_US = 20 };

enum source { SEQUENCE0, SEQUENCE1, VIDEO, LANES, SOURCES };

static const struct {
    uint16_t status;
    uint8_t event;
} sources[SOURCES] = {{SQCH0SR, 0}, {SQCH1SR, 1}, {VMSR, 2}, {PLSR, 5}};

struct dsi {
    struct activity step;
    uint32_t coming[SOURCES];
};

#define STATUS(name, at)                                                                                     \
    WORD(name "SR", at, .fixed = ALL_BITS), WORD(name "SCR", at + TO_CLEAR, .fixed = ALL_BITS)

static const struct register_spec registers[] = {
    WORD("LINKSR", LINKSR, .fixed = ALL_BITS),
    WORD("TXSETR", TXSETR, .reset = 1),
    WORD("ULPSCR", ULPSCR, .fixed = ALL_BITS),
    WORD("RSTSR", RSTSR, .fixed = ALL_BITS),
    WORD("VMSET0R", VMSET0R, .fixed = VIDEO_START | VIDEO_STOP),
    WORD("SQCH0SET0R", SQCH0SET0R, .fixed = 1),
    WORD("SQCH1SET0R", SQCH1SET0R, .fixed = 1),
    STATUS("PL", PLSR),
    STATUS("VM", VMSR),
    STATUS("SQCH0", SQCH0SR),
    STATUS("SQCH1", SQCH1SR),
    END_OF_REGISTERS,
};

static const struct handshake handshakes[] = {
    {FOLLOWS, RSTCR, BIT(0), RSTSR, IN_RESET},
    {CLEARS, PLSR + TO_CLEAR, ALL_BITS, PLSR, 0},
    {CLEARS, VMSR + TO_CLEAR, ~(uint32_t)VIDEO_RUNNING, VMSR, 0},
    {CLEARS, SQCH0SR + TO_CLEAR, ALL_BITS, SQCH0SR, 0},
    {CLEARS, SQCH1SR + TO_CLEAR, ALL_BITS, SQCH1SR, 0},
    END_OF_HANDSHAKES,
};

static void advance(struct peripheral *self)
{
    struct dsi *dsi = self->state;
    bool finished = activity_finish(&dsi->step, now(self));
    for (unsigned i = 0; i < SOURCES; i++) {
        uint32_t status = sources[i].status;
        if (finished) {
            put_flags(self, status, dsi->coming[i], true);
            dsi->coming[i] = 0;
        }
        peripheral_hold(self, sources[i].event, get32(self, status) & get32(self, status + TO_ENABLE));
    }
}

static void expect(struct peripheral *self, enum source source, uint32_t flags)
{
    struct dsi *dsi = self->state;
    dsi->coming[source] |= flags;
    activity_begin(&dsi->step, now(self), STEP_US * TICKS_PER_US);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    put_bits(self, RSTSR, LANES_STOPPED, get8(self, TXSETR) & 3 ? LANES_STOPPED : BIT(8));
    /* A descriptor's lowest bit asks for a flag of its own. */
    if (written(write, SQCH0SET0R) & 1)
        expect(self, SEQUENCE0, SEQUENCE_DONE | (get32(self, SQCH0DSC0CR) & 1 ? ACTION_DONE : 0));
    if (written(write, SQCH1SET0R) & 1)
        expect(self, SEQUENCE1, SEQUENCE_DONE | (get32(self, SQCH1DSC0CR) & 1 ? ACTION_DONE : 0));
    /* A clock that is not continuous stays in low power between packets. */
    if (write->offset == HSCLKSETR && (get32(self, HSCLKSETR) ^ write->before) & 1 &&
        get32(self, HSCLKSETR) & BIT(1))
        expect(self, LANES, get32(self, HSCLKSETR) & 1 ? TO_HIGH_SPEED : TO_LOW_POWER);
    if (written(write, ULPSCR))
        expect(self, LANES, write->bits & 0x33000000);
    if (written(write, VMSET0R) & (VIDEO_START | VIDEO_STOP)) {
        bool starts = write->bits & VIDEO_START;
        expect(self, VIDEO, starts ? VIDEO_START | VIDEO_READY : VIDEO_STOP);
        put_flags(self, VMSR, VIDEO_RUNNING, starts);
        put_flags(self, LINKSR, LINK_VIDEO, starts);
    }
    advance(self);
}

static uint64_t plan(struct peripheral *self)
{
    const struct dsi *dsi = self->state;
    return activity_end(&dsi->step);
}

const struct peripheral_type mipi_dsi_type = {
    .fidelity = FIDELITY_OPENS,
    .size = 0xC00,
    .registers = registers,
    .handshakes = handshakes,
    .events = "SEQ0 SEQ1 VIN1 RCV FERR PPI",
    .state_size = sizeof(struct dsi),
    .advance = advance,
    .write = write,
    .plan = plan,
};

enum { DPHYPLOCR = 0x08, DPHYPWRCR = 0x10, DPHYSFR = 0x1C };

static const struct register_spec phy_registers[] = {
    WORD("DPHYPLOCR", DPHYPLOCR, .reset = 1),
    WORD("DPHYPWRCR", DPHYPWRCR),
    WORD("DPHYSFR", DPHYSFR, .fixed = ALL_BITS),
    END_OF_REGISTERS,
};

static const struct handshake phy_handshakes[] = {
    {FOLLOWS, DPHYPWRCR, BIT(0), DPHYSFR, BIT(0)},
    {OPPOSES, DPHYPLOCR, BIT(0), DPHYSFR, BIT(8)},
    END_OF_HANDSHAKES,
};

const struct peripheral_type mipi_phy_type = {
    .fidelity = FIDELITY_OPENS, .size = 0x100, .registers = phy_registers, .handshakes = phy_handshakes};
