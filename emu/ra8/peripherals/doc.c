/* The data operation circuit, which adds, subtracts or compares each value written to it. */
#include "emu/ra8/peripherals/peripherals.h"

enum { DOCR = 0x00, DOSR = 0x04, DOSCR = 0x08, DODIR = 0x0C, DODSR0 = 0x10, DODSR1 = 0x14, WIDE = BIT(3) };

enum operation { COMPARE, ADD, SUBTRACT };

static const struct register_spec registers[] = {
    BYTE("DOCR", DOCR),   BYTE("DOSR", DOSR, .fixed = ALL_BITS), BYTE("DOSCR", DOSCR, .fixed = ALL_BITS),
    WORD("DODIR", DODIR), WORD("DODSR", DODSR0, .count = 2),     END_OF_REGISTERS,
};

static const struct handshake handshakes[] = {{CLEARS, DOSCR, 1, DOSR, 0}, END_OF_HANDSHAKES};

static void write(struct peripheral *self, const struct register_write *write)
{
    if (write->offset != DODIR)
        return;
    uint32_t mask = get8(self, DOCR) & WIDE ? UINT32_MAX : UINT16_MAX;
    uint32_t data = get32(self, DODIR) & mask, low = get32(self, DODSR0) & mask,
             high = get32(self, DODSR1) & mask;
    const bool conditions[8] = {data != low, data == low, data<low, data> low, data > low && data < high,
                                data < low || data > high};
    enum operation operation = get8(self, DOCR) & 3;
    bool detected = operation == COMPARE ? conditions[field(get8(self, DOCR), 4, 3)]
                    : operation == ADD   ? data > mask - low
                                         : data > low;
    if (operation != COMPARE)
        put32(self, DODSR0, (operation == ADD ? low + data : low - data) & mask);
    if (detected) {
        put8(self, DOSR, 1);
        peripheral_raise(self, 0);
    }
}

const struct peripheral_type doc_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = registers,
    .handshakes = handshakes,
    .events = "INT",
    .write = write,
};
