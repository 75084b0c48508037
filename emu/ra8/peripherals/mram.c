/* The second generation's code MRAM, which a core programs by storing to it. That takes no time here. */
#include "emu/ra8/peripherals/peripherals.h"

enum { MRCPC0 = 0x3000, MRCPC1 = 0x3004, MRCPS = 0x3010, MRCPEA = 0x3018 };

enum { PROGRAM_ERROR = BIT(0), BUFFER_EMPTY = BIT(5) };

/* Most of these are written with a key in the top byte, which reads as 0. */
static const struct register_spec registers[] = {
    BYTE("MRCPFB", 0x0000),
    WORD("MRCFREQ", 0x0004, .fixed = 0xFF000000),
    WORD("MREFREQ", 0x0008, .fixed = 0xFF000000),
    HALF("MRCDECC", 0x0010, .fixed = 0xFF00),
    BYTE("MRCRAEINT", 0x0014),
    BYTE("MRCRAES", 0x0018, .fixed = ALL_BITS),
    BYTE("MRERAES", 0x0038, .fixed = ALL_BITS),
    HALF("MSAR", 0x0100),
    BYTE("MRPSC", 0x2800),
    HALF("MRCPC0", MRCPC0, .fixed = 0xFF00),
    HALF("MRCPC1", MRCPC1, .fixed = 0xFF00),
    HALF("MRCBPROT", 0x3008, .count = 2, .stride = 4, .fixed = 0xFF00),
    BYTE("MRCPS", MRCPS, .reset = BUFFER_EMPTY, .fixed = 0xFC, .clear_by_zero = 3),
    WORD("MRCPEA", MRCPEA, .fixed = ALL_BITS),
    HALF("MRCFLR", 0x3030, .fixed = ALL_BITS),
    HALF("MRCEECC", 0x3804, .fixed = 0xFF00),
    END_OF_REGISTERS,
};

static bool program(void *data, struct bus_access *access)
{
    struct chip *chip = data;
    struct peripheral *self = chip->mram;
    if ((get16(self, MRCPC0) | get16(self, MRCPC1)) & 1)
        return bus_poke(chip->bus, 0, access->address, &access->value, access->size);
    put_flags(self, MRCPS, PROGRAM_ERROR, true);
    put32(self, MRCPEA, access->address);
    return false;
}

static bool fetch(void *data, struct bus_access *access)
{
    struct chip *chip = data;
    access->value = 0;
    return bus_peek(chip->bus, 0, access->address, &access->value, access->size);
}

void mram_attach(struct chip *chip, uint32_t base, uint32_t size)
{
    bus_add_device(chip->bus, &(struct bus_device){base, size, fetch, program, chip});
    bus_add_device(chip->bus, &(struct bus_device){base | NON_SECURE_ALIAS, size, fetch, program, chip});
}

static void reset(struct peripheral *self)
{
    self->chip->mram = self;
}

const struct peripheral_type mram_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x4000,
    .registers = registers,
    .reset = reset,
};
