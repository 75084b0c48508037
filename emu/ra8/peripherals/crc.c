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

/* What shifting out each byte does to the rest. Most significant bit first, the CRC is kept at the top. */
struct crc {
    uint32_t table[256];
    uint8_t made_for;
};

static void make_table(struct crc *crc, uint8_t control)
{
    uint32_t normal = polynomials[control & 7].normal << (32 - polynomials[control & 7].width);
    uint32_t reflected = polynomials[control & 7].reflected;
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t value = control & MSB_FIRST ? byte << 24 : byte;
        for (unsigned bit = 0; bit < 8; bit++)
            value = control & MSB_FIRST ? value << 1 ^ (-(value >> 31) & normal)
                                        : value >> 1 ^ (-(value & 1) & reflected);
        crc->table[byte] = value;
    }
    crc->made_for = control;
}

static void write(struct peripheral *self, const struct register_write *write)
{
    struct crc *crc = self->state;
    if (written(write, CRCCR0) & CLEAR_RESULT)
        put32(self, CRCDOR, 0);
    uint8_t control = get8(self, CRCCR0);
    unsigned width = polynomials[control & 7].width;
    if (!writes(write, CRCDIR) || !width)
        return;
    if (crc->made_for != control)
        make_table(crc, control);
    unsigned bits = width == 32 && write->lanes == UINT32_MAX ? 32 : 8, spare = 32 - width;
    uint32_t data = field(write->bits, 0, bits), result = field(get32(self, CRCDOR), 0, width);
    if (control & MSB_FIRST) {
        result = result << spare ^ data << (32 - bits);
        for (unsigned done = 0; done < bits; done += 8)
            result = result << 8 ^ crc->table[result >> 24];
        result >>= spare;
    } else {
        result ^= data;
        for (unsigned done = 0; done < bits; done += 8)
            result = result >> 8 ^ crc->table[result & 0xFF];
    }
    put32(self, CRCDOR, result);
}

const struct peripheral_type crc_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = registers,
    .state_size = sizeof(struct crc),
    .write = write,
};
