/* Puts each line of the console on the profile's timeline, at the time of its first character. */
#pragma once

#include "prof/record/recorder.h"

struct console_lines {
    uint64_t start_ticks;
    size_t length;
    char text[512]; /* more than the recorder keeps, so that it marks the cut */
    enum { PLAIN_TEXT, AFTER_ESCAPE, IN_SEQUENCE } state;
};

void console_lines_add(struct console_lines *lines, struct recorder *recorder, uint64_t ticks,
                       const uint8_t *bytes, size_t size);
/* Ends a line that has no newline, such as a prompt. */
void console_lines_finish(struct console_lines *lines, struct recorder *recorder);
