/* Polls that nothing will end: guessing a way out, and telling the user of one. */
#include "emu/ra8/peripherals/peripherals.h"

#include "emu/ra8/rehearsal.h"

#include <stdio.h>
#include <string.h>

static struct register_word *word_at(struct chip *chip, const struct stuck_poll *poll,
                                     struct peripheral **owner)
{
    uint32_t offset;
    *owner = registers_cover(poll->watched) ? registers_find(chip, poll->core, poll->watched, &offset) : NULL;
    return *owner ? &(*owner)->words[offset / 4] : NULL;
}

/* A guess holds until the firmware next writes the register. A modelled register is never guessed: what it
 * says is what the chip would say. */
static bool impose(struct chip *chip, const struct stuck_poll *poll, uint32_t value, uint32_t mask)
{
    struct peripheral *owner;
    struct register_word *word = word_at(chip, poll, &owner);
    if (!word || (word->forced && !word->guessed) ||
        (word->named && owner->type->fidelity == FIDELITY_MODELLED))
        return false;
    unsigned shift = poll->watched % 4 * 8;
    word->guessed = true;
    word->forced |= mask << shift;
    word->forced_value = (word->forced_value & ~(mask << shift)) | (value & mask) << shift;
    return true;
}

/* As a board file would name it. The caller frees it. */
static char *place_of(struct chip *chip, const struct stuck_poll *poll)
{
    uint32_t address;
    unsigned size;
    const char *name = poll->is_register ? names_register(chip, poll->watched) : NULL;
    if (name && names_find_register(chip, name, &address, &size) &&
        address == (poll->watched & chip->address_mask) && (!size || size >= poll->size))
        return alloc_text(name);
    const struct program_symbol *variable =
        poll->is_register ? NULL : program_variable_at(chip->program, poll->watched);
    if (variable && program_find_symbol(chip->program, variable->name, &address, NULL) &&
        address == poll->watched &&
        !variable->name[strspn(variable->name,
                               "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.")])
        return alloc_text(variable->name);
    return alloc_printf("0x%08X", poll->watched);
}

bool polls_unstick(void *data, const struct stuck_poll *poll)
{
    struct chip *chip = data;
    uint32_t value, mask;
    if (!chip->guess_polls || !rehearsal_solve(chip->machine, poll, &value, &mask) ||
        !impose(chip, poll, value, mask))
        return false;
    char *place = place_of(chip, poll), *loop = program_describe(chip->program, poll->pc);
    chip_note(chip, "guess", "Guessed that %s reads 0x%X rather than 0x%X, to end the poll in %s.", place,
              value, poll->value, loop);
    free(place);
    free(loop);
    return true;
}

/* Start-up code for one generation soon waits on a register that only that one has. */
static const char *likelier_device(const struct chip *chip, const struct stuck_poll *poll)
{
    uint32_t block = poll->watched & chip->address_mask & ~0xFFU;
    if (chip->device->generation == 1 && block == 0x4013C000)
        return "RA8D2";
    return second_generation(chip) && block == 0x4001C100 ? "RA8D1" : NULL;
}

static char *advise_skipping(struct chip *chip, const struct stuck_poll *poll)
{
    uint32_t function = program_span_at(chip->program, poll->pc).function;
    if (function == PROGRAM_NO_FUNCTION)
        return alloc_printf(poll->is_register
                                ? "[registers]\n0x%08X = 1 ; or whichever value ends the loop\n"
                                : "[inputs]\nevery 1ms = write 0x%08X 1 ; or whichever value ends the loop\n",
                            poll->watched);
    return alloc_printf("[skip]\n%s = 0\n", program_function(chip->program, function)->symbol);
}

char *chip_poll_advice(struct chip *chip, const struct stuck_poll *poll)
{
    uint32_t value, mask;
    struct peripheral *owner = NULL;
    if (likelier_device(chip, poll))
        return alloc_printf("[board]\ndevice = %s ; or another of its generation, which has this register\n",
                            likelier_device(chip, poll));
    if (!rehearsal_solve(chip->machine, poll, &value, &mask) ||
        (poll->is_register && !word_at(chip, poll, &owner)))
        return advise_skipping(chip, poll);

    unsigned long long microseconds = chip->scheduler->now / TICKS_PER_US + 1;
    if (owner && owner->type == &sci_type && sci_awaits_input(owner))
        return alloc_printf("[inputs]\n%lluus = sci%u \"text\\r\"\n", microseconds, owner->unit);
    unsigned bit = (unsigned)__builtin_ctz(value ^ poll->value);
    int pin = chip->ports ? ports_pin_at(chip, poll->watched & chip->address_mask, bit) : -1;
    if (pin >= 0)
        return alloc_printf("[inputs]\n%lluus = pin P%X%02d %s\n", microseconds, (unsigned)pin / 16, pin % 16,
                            value >> bit & 1 ? "high" : "low");
    char *place = place_of(chip, poll);
    char *advice =
        owner ? alloc_printf("[registers]\n%s = 0x%X mask 0x%X\n", place, value & mask, mask)
              : alloc_printf("[inputs]\n%lluus = write %s 0x%X\n%s", microseconds, place, value,
                             chip->serial.reader < SERIAL_RTT
                                 ? "; if it waits for typing, use this instead: 0 = uart \"text\\r\"\n"
                                 : "");
    free(place);
    return advice;
}
