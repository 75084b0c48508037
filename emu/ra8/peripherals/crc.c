/* The CRC calculator. Snooping is not modelled. */
#include "emu/ra8/peripherals/peripherals.h"

enum { CRCCR0 = 0x00, CRCDIR = 0x04, CRCDOR = 0x08, MSB_FIRST = BIT(6), CLEAR_RESULT = BIT(7) };

static const struct {
    unsigned width;
    uint32_t normal, reflected;
} polynomials[8] = {
    [1] = {8, 0x07, 0xE0},
    [2] = {16, 0x8005, 0xA001},
    [3] = {16, 0x1021, 0x8408},
    [4] = {32, 0x04C11DB7, 0xEDB88320},
    [5] = {32, 0x1EDC6F41, 0x82F63B78},
};

static const struct register_spec registers[] = {
    BYTE("CRCCR0", CRCCR0, .fixed = CLEAR_RESULT),
    WORD("CRCDIR", CRCDIR),
    WORD("CRCDOR", CRCDOR),
    END_OF_REGISTERS,
};

static void write(struct peripheral *self, const struct register_write *write)
{
    if (written(write, CRCCR0) & CLEAR_RESULT)
        put32(self, CRCDOR, 0);
    unsigned choice = get8(self, CRCCR0) & 7, width = polynomials[choice].width;
    if (!writes(write, CRCDIR) || !width)
        return;
    unsigned bits = width == 32 && write->lanes == UINT32_MAX ? 32 : 8, spare = 32 - width;
    uint32_t data = field(write->bits, 0, bits), crc = field(get32(self, CRCDOR), 0, width);
    if (get8(self, CRCCR0) & MSB_FIRST) {
        uint32_t polynomial = polynomials[choice].normal << spare;
        crc = crc << spare ^ data << (32 - bits);
        for (unsigned i = 0; i < bits; i++)
            crc = crc << 1 ^ (-(crc >> 31) & polynomial);
        crc >>= spare;
    } else {
        crc ^= data;
        for (unsigned i = 0; i < bits; i++)
            crc = crc >> 1 ^ (-(crc & 1) & polynomials[choice].reflected);
    }
    put32(self, CRCDOR, crc);
}

const struct peripheral_type crc_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = registers,
    .write = write,
};
