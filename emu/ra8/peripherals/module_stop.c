/* Module stop. Stopping a module stops its clock. One that was never started works all the same, because a
 * profile is more use than a hang, and the report says that the chip would differ. */
#include "emu/ra8/peripherals/peripherals.h"

enum { REGISTERS = 5 };

struct module_stop {
    uint32_t ever_started[REGISTERS];
};

static const struct register_spec registers[] = {
    WORD("MSTPCRA", 0x00, .reset = 0xFFBF7FFC), WORD("MSTPCRB", 0x04, .reset = ALL_BITS),
    WORD("MSTPCRC", 0x08, .reset = ALL_BITS),   WORD("MSTPCRD", 0x0C, .reset = ALL_BITS),
    WORD("MSTPCRE", 0x10, .reset = ALL_BITS),   END_OF_REGISTERS,
};

/* Counted from MSTPCRA's bit 0; for a module with none, a number beyond them all. */
static unsigned stop_bit(const struct peripheral *module)
{
    const struct peripheral_row *row = module->row;
    return row->stop ? row->stop - 1U - (row->shares_stop ? 0 : module->unit) + module->core : 32 * REGISTERS;
}

static void reset(struct peripheral *self)
{
    struct module_stop *state = self->state;
    self->chip->module_stop = self;
    state->ever_started[0] |= ~get32(self, 0);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    struct module_stop *state = self->state;
    uint32_t value = get32(self, write->offset), changed = value ^ write->before;
    if (write->offset >= 4 * REGISTERS || !changed)
        return;
    state->ever_started[write->offset / 4] |= ~value;
    machine_add_work(self->chip->machine, self->chip->peripherals.count);
    for (size_t i = 0; i < self->chip->peripherals.count; i++) {
        struct peripheral *module = self->chip->peripherals.items[i];
        unsigned bit = stop_bit(module);
        if (bit / 32 == write->offset / 4 && changed & BIT(bit % 32)) {
            peripheral_advance(module);
            module->stopped = value & BIT(bit % 32);
            peripheral_plan(module);
        }
    }
}

static bool was_written(const struct peripheral *module)
{
    for (uint32_t word = 0; module->used && word < module->size / 4; word++)
        if (module->words[word].was_written)
            return true;
    return false;
}

void module_stop_report(struct chip *chip)
{
    const struct module_stop *state = chip->module_stop->state;
    for (size_t i = 0; i < chip->peripherals.count; i++) {
        const struct peripheral *module = chip->peripherals.items[i];
        unsigned bit = stop_bit(module);
        if (module->row->stop && was_written(module) && !(state->ever_started[bit / 32] & BIT(bit % 32)))
            chip_note(chip, "module stop",
                      "%s was used with bit %u of MSTPCR%c still set. It worked here, but on the chip it "
                      "would be stopped.",
                      module->name, bit % 32, 'A' + bit / 32);
    }
}

const struct peripheral_type module_stop_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = registers,
    .state_size = sizeof(struct module_stop),
    .keeps_state = true,
    .reset = reset,
    .write = write,
};
