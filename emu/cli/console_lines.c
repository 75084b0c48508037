#include "emu/cli/console_lines.h"

void console_lines_finish(struct console_lines *lines, struct recorder *recorder)
{
    lines->text[lines->length] = '\0';
    if (lines->length)
        recorder_marker(recorder, MARKER_CONSOLE, lines->start_ticks, lines->text);
    lines->length = 0;
    lines->state = PLAIN_TEXT;
}

void console_lines_add(struct console_lines *lines, struct recorder *recorder, uint64_t ticks,
                       const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = bytes[i];
        /* Loggers colour their lines with escape sequences, which would only clutter a marker. */
        if (byte == '\n' || byte == '\r') {
            console_lines_finish(lines, recorder);
        } else if (byte == '\033') {
            lines->state = AFTER_ESCAPE;
        } else if (lines->state != PLAIN_TEXT) {
            bool goes_on = lines->state == AFTER_ESCAPE ? byte == '[' : byte < '@';
            lines->state = goes_on ? IN_SEQUENCE : PLAIN_TEXT;
        } else if (byte && lines->length < sizeof lines->text - 1) {
            if (!lines->length)
                lines->start_ticks = ticks;
            lines->text[lines->length++] = (char)byte;
        }
    }
}
