/* The octal SPI controller. Its memory windows are plain memory; a manual command ends at once and reads
 * zeros, which a driver takes for a flash that is not busy. */
#include "emu/ra8/peripherals/peripherals.h"

enum {
    CDCTL0 = 0x070,
    CDBUF = 0x080,
    CDBUF_STRIDE = 0x10,
    CDD0 = 8,
    CDD1 = 12,
    LPCTL0 = 0x100,
    LPCTL1 = 0x104,
    CCCTL0 = 0x130,
    CCCTL_STRIDE = 0x20,
    INTS = 0x190,
    INTC = 0x194,
    INTE = 0x198
};

enum {
    TRREQ = BIT(0),
    IS_WRITE = BIT(15),
    COMMAND_DONE = BIT(0),
    PATTERN_DONE = BIT(1),
    CALIBRATED_BIT = 30,
    COMPLETION_EVENT = 1
};

static const struct register_spec registers[] = {
    WORD("BMCTL0", 0x060, .reset = 0xFF),
    WORD("BMCTL1", 0x064, .fixed = ALL_BITS),
    WORD("CDCTL0", CDCTL0, .fixed = TRREQ),
    WORD("LPCTL0", LPCTL0, .fixed = 1),
    WORD("LPCTL1", LPCTL1, .fixed = 3),
    WORD("COMSTT", 0x184, .reset = 0x770000, .fixed = ALL_BITS),
    WORD("INTS", INTS, .fixed = ALL_BITS),
    WORD("INTC", INTC, .fixed = ALL_BITS),
    WORD("INTE", INTE),
    END_OF_REGISTERS,
};

static const struct handshake handshakes[] = {
    {SETS, CDCTL0, TRREQ, INTS, COMMAND_DONE},
    {SETS, LPCTL0, 1, INTS, PATTERN_DONE},
    {SETS, LPCTL1, 3, INTS, PATTERN_DONE},
    {SETS, CCCTL0, 1, INTS, BIT(CALIBRATED_BIT)},
    {SETS, CCCTL0 + CCCTL_STRIDE, 1, INTS, BIT(CALIBRATED_BIT + 1)},
    {CLEARS, INTC, ALL_BITS, INTS, 0},
    END_OF_HANDSHAKES,
};

static void write(struct peripheral *self, const struct register_write *write)
{
    for (unsigned i = 0; written(write, CDCTL0) & TRREQ && i <= field(get32(self, CDCTL0), 4, 2); i++) {
        uint32_t buffer = CDBUF + i * CDBUF_STRIDE;
        if (!(get32(self, buffer) & IS_WRITE)) {
            put32(self, buffer + CDD0, 0);
            put32(self, buffer + CDD1, 0);
        }
    }
    peripheral_signal(self, COMPLETION_EVENT, get32(self, INTS) & get32(self, INTE));
}

const struct peripheral_type ospi_type = {
    .fidelity = FIDELITY_OPENS,
    .size = 0x400,
    .registers = registers,
    .handshakes = handshakes,
    .events = "ERR CMP",
    .write = write,
};
