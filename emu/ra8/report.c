/* Tells the user where the run rested on something other than a model of the hardware. */
#include "emu/ra8/peripherals/peripherals.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_NOTES = 200, REGISTERS_PER_BLOCK = 8, BLOCKS_LISTED = 40 };

void chip_note(struct chip *chip, const char *topic, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < chip->notes.count; i++)
        if (strcmp(chip->notes.items[i].text, text) == 0)
            return;
    if (chip->notes.count < MAX_NOTES)
        *ARRAY_PUSH(chip->notes) = (struct note){topic, alloc_text(text)};
    else
        chip->notes_dropped++;
}

static bool touched_without_model(const struct peripheral *peripheral, uint32_t offset)
{
    const struct register_word *word = &peripheral->words[offset / 4];
    bool modelled = peripheral->type->fidelity == FIDELITY_OPENS ||
                    (peripheral->type->fidelity == FIDELITY_MODELLED && word->named);
    return (word->was_read || word->was_written) && !modelled;
}

static unsigned count_unmodelled(const struct peripheral *peripheral)
{
    unsigned count = 0;
    for (uint32_t offset = 0; peripheral->used && offset < peripheral->size; offset += 4)
        count += touched_without_model(peripheral, offset);
    return count;
}

static void list_unmodelled(FILE *out, const struct peripheral *peripheral, unsigned count)
{
    const char *separator = peripheral->name[0] ? " " : "";
    fputs(peripheral->name, out);
    for (uint32_t offset = 0, listed = 0; offset < peripheral->size && listed < REGISTERS_PER_BLOCK;
         offset += 4) {
        if (!touched_without_model(peripheral, offset))
            continue;
        char name[32];
        if (!names_register_in(peripheral, offset, name, sizeof name))
            snprintf(name, sizeof name, "0x%08X", peripheral->base + offset);
        fprintf(out, "%s%s", listed++ ? ", " : separator, name);
    }
    if (count > REGISTERS_PER_BLOCK)
        fprintf(out, " and %u more", count - REGISTERS_PER_BLOCK);
}

static void note_unmodelled(struct chip *chip)
{
    char text[BLOCKS_LISTED * (REGISTERS_PER_BLOCK + 3) * 12] = "";
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    if (!out)
        return;
    unsigned blocks = 0;
    for (size_t i = 0; i < chip->peripherals.count; i++) {
        unsigned count = count_unmodelled(chip->peripherals.items[i]);
        if (count && blocks++ < BLOCKS_LISTED) {
            fputs(blocks > 1 ? "; " : "", out);
            list_unmodelled(out, chip->peripherals.items[i], count);
        }
    }
    if (blocks > BLOCKS_LISTED)
        fprintf(out, "; and %u more blocks", blocks - BLOCKS_LISTED);
    fclose(out);
    if (blocks)
        *ARRAY_PUSH(chip->notes) = (struct note){
            "unmodelled",
            alloc_printf("These registers have no model, and only read back what was written: %s.", text)};
}

static void note_opened(struct chip *chip)
{
    char text[1024] = "";
    size_t length = 0;
    for (size_t i = 0; i < chip->peripherals.count && length < sizeof text; i++) {
        const struct peripheral *peripheral = chip->peripherals.items[i];
        if (peripheral->used && peripheral->type->fidelity == FIDELITY_OPENS)
            length += (size_t)snprintf(text + length, sizeof text - length, "%s%s", length ? ", " : "",
                                       peripheral->name);
    }
    if (length)
        chip_note(chip, "unattached", "These peripherals behaved as with nothing attached: %s.", text);
}

void chip_report(struct chip *chip, void (*each)(void *data, const char *topic, const char *text), void *data)
{
    serial_report(chip);
    if (chip->system) {
        clocks_report(chip);
        module_stop_report(chip);
    }
    note_opened(chip);
    note_unmodelled(chip);
    if (chip->notes_dropped)
        *ARRAY_PUSH(chip->notes) =
            (struct note){"limit", alloc_printf("%zu notes were left out after the first %d.",
                                                chip->notes_dropped, MAX_NOTES)};
    for (size_t i = 0; i < chip->notes.count; i++) {
        machine_note(chip->machine, chip->notes.items[i].topic, chip->notes.items[i].text);
        if (each)
            each(data, chip->notes.items[i].topic, chip->notes.items[i].text);
    }
}
