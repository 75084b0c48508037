/* The sequencer that programs and erases the first generation's flash, and the second's configuration areas.
 * A command takes effect at once, and the sequencer then stays busy for a typical time, which is an estimate.
 */
#include "emu/ra8/peripherals/peripherals.h"

#include <string.h>

enum {
    FRDYIE = 0x18,
    FSADDR = 0x30,
    FEADDR = 0x34,
    FSTATR = 0x80,
    FENTRYR = 0x84,
    FCMDR = 0xA0,
    FBCSTAT = 0xD4,
    FBCADDR = 0xD8,
    FASTAT = 0x10
};

enum {
    KEY = 0xAA,
    CODE_MODE = BIT(0),
    DATA_MODE = BIT(7),
    ILLEGAL = BIT(14),
    READY = BIT(15),
    LOCKED = BIT(4)
};

enum command {
    ERASE = 0x20,
    CONFIGURE = 0x40,
    CLEAR_STATUS = 0x50,
    BLANK_CHECK = 0x71,
    SUSPEND = 0xB0,
    FORCE_STOP = 0xB3,
    FINAL = 0xD0,
    PROGRAM = 0xE8
};

enum {
    DATA_FLASH = 0x27000000,
    DATA_BLOCK = 64,
    SMALL_BLOCK = 8 * 1024,
    LARGE_BLOCK = 32 * 1024,
    SMALL_BLOCKS_END = 0x02010000
};

enum {
    PROGRAM_DATA_US = 160,
    PROGRAM_CODE_US = 340,
    ERASE_DATA_US = 1700,
    ERASE_SMALL_US = 39000,
    ERASE_LARGE_US = 141000,
    OTHER_US = 1
};

struct sequencer {
    uint8_t command; /* 0 between commands */
    bool has_count, busy;
    unsigned expected, size;
    uint8_t data[2 * UINT8_MAX];
    uint64_t ready_at;
};

static const struct register_spec registers[] = {
    BYTE("FASTAT", FASTAT, .fixed = ALL_BITS),
    BYTE("FAEINT", 0x14, .reset = 0x98),
    BYTE("FRDYIE", FRDYIE),
    WORD("FSADDR", FSADDR),
    WORD("FEADDR", FEADDR),
    HALF("FMEPROT", 0x44, .reset = 1, .fixed = 0xFF00),
    HALF("FBPROT", 0x78, .count = 2, .stride = 4, .fixed = 0xFF00),
    WORD("FSTATR", FSTATR, .reset = READY, .fixed = ALL_BITS),
    HALF("FENTRYR", FENTRYR, .fixed = ALL_BITS),
    HALF("FSUINITR", 0x8C, .fixed = ALL_BITS),
    HALF("FCMDR", FCMDR, .fixed = ALL_BITS),
    BYTE("FBCCNT", 0xD0),
    BYTE("FBCSTAT", FBCSTAT, .fixed = ALL_BITS),
    WORD("FBCADDR", FBCADDR, .fixed = ALL_BITS),
    WORD("FSUASMON", 0xDC, .reset = 0x80008000, .fixed = ALL_BITS),
    HALF("FPCKAR", 0xE4, .fixed = 0xFF00),
    HALF("FSUACR", 0xE8, .fixed = 0xFF00),
    END_OF_REGISTERS,
};

static bool in_data_mode(const struct peripheral *self)
{
    return !second_generation(self->chip) && get16(self, FENTRYR) & DATA_MODE;
}

static uint32_t address_in(const struct peripheral *self, uint32_t offset)
{
    uint32_t address = get32(self, offset) & ~NON_SECURE_ALIAS;
    return in_data_mode(self) ? DATA_FLASH | (address & 0xFFFFF) : address;
}

static bool store(struct peripheral *self, uint32_t address, const void *bytes, size_t size)
{
    const struct bus_memory *memory = bus_memory_at(self->chip->bus, 0, address);
    return memory && memory->read_only && bus_poke(self->chip->bus, 0, address, bytes, size);
}

/* These give the time taken in microseconds, or 0 for a command that is refused. */

static unsigned erase(struct peripheral *self)
{
    uint32_t address = address_in(self, FSADDR);
    uint32_t size = in_data_mode(self) ? DATA_BLOCK : address < SMALL_BLOCKS_END ? SMALL_BLOCK : LARGE_BLOCK;
    uint8_t erased[DATA_BLOCK];
    memset(erased, 0xFF, sizeof erased);
    for (uint32_t done = 0; done < size; done += sizeof erased)
        if (!store(self, (address & -size) + done, erased, sizeof erased))
            return 0;
    return size == DATA_BLOCK ? ERASE_DATA_US : size == SMALL_BLOCK ? ERASE_SMALL_US : ERASE_LARGE_US;
}

static unsigned check_blank(struct peripheral *self)
{
    uint32_t start = address_in(self, FSADDR), end = address_in(self, FEADDR), word;
    put8(self, FBCSTAT, 0);
    for (uint32_t address = (uint32_t)earlier(start, end) & ~3U; address <= start || address <= end;
         address += 4) {
        if (!bus_peek(self->chip->bus, 0, address, &word, sizeof word))
            return 0;
        if (word != UINT32_MAX) {
            put8(self, FBCSTAT, 1);
            put32(self, FBCADDR, address & 0xFFFFFF);
            break;
        }
    }
    return OTHER_US;
}

static unsigned execute(struct peripheral *self)
{
    struct sequencer *sequencer = self->state;
    if (sequencer->command == ERASE)
        return erase(self);
    if (sequencer->command == BLANK_CHECK)
        return check_blank(self);
    if (sequencer->command != PROGRAM && sequencer->command != CONFIGURE) {
        chip_note(self->chip, "unmodelled",
                  "The flash sequencer's command 0x%02X has no model, and did nothing.", sequencer->command);
        return OTHER_US;
    }
    if (!store(self, address_in(self, FSADDR), sequencer->data, sequencer->size))
        return 0;
    return second_generation(self->chip) ? OTHER_US : in_data_mode(self) ? PROGRAM_DATA_US : PROGRAM_CODE_US;
}

static void set_refused(struct peripheral *self, bool refused)
{
    put_flags(self, FSTATR, ILLEGAL, refused);
    put_flags(self, FASTAT, LOCKED, refused);
}

static void take_command(struct peripheral *self, const struct register_write *write)
{
    struct sequencer *sequencer = self->state;
    uint8_t byte = (uint8_t)write->bits;
    if (sequencer->command && !sequencer->has_count) {
        sequencer->has_count = true;
        sequencer->expected = 2U * byte;
    } else if (sequencer->command && sequencer->size < sequencer->expected && write->lanes != 0xFF) {
        sequencer->data[sequencer->size++] = byte;
        sequencer->data[sequencer->size++] = (uint8_t)(write->bits >> 8);
    } else if (sequencer->command && byte != FORCE_STOP) {
        unsigned microseconds = byte == FINAL && get16(self, FENTRYR) ? execute(self) : 0;
        put16(self, FCMDR, FINAL << 8 | sequencer->command);
        *sequencer = (struct sequencer){.busy = true, .ready_at = now(self) + microseconds * TICKS_PER_US};
        put_flags(self, FSTATR, READY, false);
        if (!microseconds)
            set_refused(self, true);
    } else if (byte == CLEAR_STATUS || byte == FORCE_STOP) {
        *sequencer = (struct sequencer){0};
        put_flags(self, FSTATR, READY, true);
        set_refused(self, false);
    } else if (byte != SUSPEND && byte != FINAL) {
        sequencer->command = byte;
        sequencer->has_count = byte != PROGRAM && byte != CONFIGURE;
    }
}

static void advance(struct peripheral *self)
{
    struct sequencer *sequencer = self->state;
    if (!sequencer->busy || now(self) < sequencer->ready_at)
        return;
    sequencer->busy = false;
    put_flags(self, FSTATR, READY, true);
    if (get8(self, FRDYIE) & 1)
        peripheral_raise(self, 1);
}

static uint64_t plan(struct peripheral *self)
{
    const struct sequencer *sequencer = self->state;
    return sequencer->busy ? sequencer->ready_at : TICKS_NEVER;
}

static void write(struct peripheral *self, const struct register_write *write)
{
    if (writes(write, FENTRYR))
        put16(self, FENTRYR, field(write->bits, 8, 8) == KEY ? write->bits & 0xFF : 0);
}

static void reset(struct peripheral *self)
{
    self->chip->sequencer = self;
}

const struct peripheral_type flash_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = registers,
    .events = "FIFERR FRDYI",
    .state_size = sizeof(struct sequencer),
    .reset = reset,
    .advance = advance,
    .write = write,
    .plan = plan,
};

static void write_command(struct peripheral *self, const struct register_write *write)
{
    advance(self->chip->sequencer);
    take_command(self->chip->sequencer, write);
    peripheral_plan(self->chip->sequencer);
}

static const struct register_spec command_registers[] = {HALF("COMMAND", 0, .fixed = ALL_BITS),
                                                         END_OF_REGISTERS};

const struct peripheral_type flash_command_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = command_registers,
    .write = write_command,
};

static const struct register_spec cache_registers[] = {
    HALF("FCACHEE", 0x00), HALF("FCACHEIV", 0x04, .fixed = ALL_BITS), BYTE("FLWT", 0x1C), HALF("FSAR", 0x40),
    END_OF_REGISTERS,
};

const struct peripheral_type flash_cache_type = {
    .fidelity = FIDELITY_MODELLED, .size = 0x100, .registers = cache_registers};
