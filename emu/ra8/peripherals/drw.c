/* The 2D drawing engine. It draws nothing, and finishes a display list as soon as it is given one. */
#include "emu/ra8/peripherals/peripherals.h"

enum { STATUS = 0x00, IRQCTL = 0xC0, DLISTSTART = 0xC8 };

enum { LIST_DONE = BIT(5), LIST_INTERRUPT = BIT(1), CLEAR_LIST_DONE = BIT(3) };

/* A write to the first two goes to control registers, which cannot be read. */
static const struct register_spec registers[] = {
    WORD("STATUS", STATUS, .fixed = ALL_BITS),
    WORD("HWREVISION", 0x04, .reset = 0x0FBE0107, .fixed = ALL_BITS),
    WORD("IRQCTL", IRQCTL),
    WORD("DLISTSTART", DLISTSTART),
    END_OF_REGISTERS,
};

static void write(struct peripheral *self, const struct register_write *write)
{
    if (write->offset == DLISTSTART || written(write, IRQCTL) & CLEAR_LIST_DONE)
        put_flags(self, STATUS, LIST_DONE, write->offset == DLISTSTART);
    peripheral_hold(self, 0, get32(self, STATUS) & LIST_DONE && get32(self, IRQCTL) & LIST_INTERRUPT);
}

const struct peripheral_type drw_type = {
    .fidelity = FIDELITY_OPENS,
    .size = 0x100,
    .registers = registers,
    .events = "INT",
    .write = write,
};
