/* Polls that nothing will end: guessing a way out, and telling the user of one. */
#include "emu/ra8/state.h"

#include "support/text.h"

#include <stdio.h>
#include <string.h>

enum { SMALL_VALUES = 256 };

static uint32_t width_mask(const struct stuck_poll *poll)
{
    return UINT32_MAX >> (32 - 8 * poll->size);
}

/* The values to try, smallest change first: each bit flipped, all bits set, then the small numbers. */
static bool candidate(const struct stuck_poll *poll, unsigned attempt, uint32_t *value)
{
    unsigned bits = 8 * poll->size;
    *value = attempt < bits    ? poll->value ^ BIT(attempt)
             : attempt == bits ? width_mask(poll)
                               : attempt - bits - 1;
    return attempt <= bits + SMALL_VALUES;
}

static struct register_word *word_at(struct chip *chip, const struct stuck_poll *poll,
                                     struct peripheral **owner)
{
    uint32_t offset;
    *owner = registers_cover(poll->watched) ? registers_find(chip, poll->core, poll->watched, &offset) : NULL;
    return *owner ? &(*owner)->words[offset / 4] : NULL;
}

/* A guess holds until the firmware next writes the register. A modelled register is never guessed: what it
 * says is what the chip would say. */
static bool impose(struct chip *chip, const struct stuck_poll *poll, uint32_t value)
{
    if (!poll->is_register)
        return bus_poke(chip->bus, poll->core, poll->watched, &value, poll->size);
    struct peripheral *owner;
    struct register_word *word = word_at(chip, poll, &owner);
    if (!word || (word->forced && !word->guessed) ||
        (word->named && owner->type->fidelity == FIDELITY_MODELLED))
        return false;
    unsigned shift = poll->watched % 4 * 8;
    word->guessed = true;
    word->forced |= width_mask(poll) << shift;
    word->forced_value = (word->forced_value & ~(width_mask(poll) << shift)) | value << shift;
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

void polls_report(struct chip *chip)
{
    const struct guess *guess = &chip->guess;
    if (!guess->open)
        return;
    char *place = place_of(chip, &guess->poll), *loop = program_describe(chip->program, guess->poll.pc);
    chip_note(chip, "guess", "Guessed that %s reads 0x%X rather than 0x%X, to end the poll in %s.", place,
              guess->value, guess->poll.value, loop);
    free(place);
    free(loop);
    chip->guess.open = false;
}

bool polls_unstick(void *data, const struct stuck_poll *poll)
{
    struct chip *chip = data;
    struct guess *guess = &chip->guess;
    if (!chip->guess_polls)
        return false;
    bool last_guess_failed = guess->open && guess->poll.pc == poll->pc &&
                             guess->poll.watched == poll->watched && guess->value == poll->value &&
                             guess->writes == chip->register_writes;
    if (!last_guess_failed) {
        polls_report(chip);
        *guess = (struct guess){.poll = *poll, .writes = chip->register_writes};
    }
    guess->open = candidate(&guess->poll, guess->attempt++, &guess->value);
    if (!guess->open)
        guess->value = guess->poll.value;
    guess->open = impose(chip, poll, guess->value) && guess->open;
    return guess->open;
}

char *chip_poll_advice(struct chip *chip, const struct stuck_poll *poll)
{
    char *place = place_of(chip, poll);
    char *advice = alloc_printf("[registers]\n%s = 0x%X\n", place, ~poll->value & width_mask(poll));
    free(place);
    return advice;
}
