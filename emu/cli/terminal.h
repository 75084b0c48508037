/* The three standard streams during a run: the firmware's console and input, and our messages, which must
 * keep their order and not trample the progress line. No wait here outlasts the watchdog. */
#pragma once

#include "emu/cli/watchdog.h"

#include <limits.h>
#include <stddef.h>

struct terminal {
    struct watchdog *watchdog;
    int console_error; /* an errno value; once set, console output is dropped */
    bool shared;       /* the console and the messages go to one screen or file */
    bool mid_line, progress_shown, input_ended;
    size_t output_size, input_size, input_next;
    uint8_t output[PIPE_BUF], input[4096];
};

void terminal_init(struct terminal *terminal, struct watchdog *watchdog);

void terminal_write_console(struct terminal *terminal, const uint8_t *bytes, size_t size);
void terminal_flush_console(struct terminal *terminal);
/* The next byte of standard input, or -1. */
int terminal_read(struct terminal *terminal);

/* Shows `text` on a line that the next output replaces. */
void terminal_show_progress(struct terminal *terminal, const char *text);
/* Call before writing to standard error. */
void terminal_make_way(struct terminal *terminal);
/* One line on standard error, after the program's name, with whatever a terminal would act on spelled out.
 * `terminal` is NULL outside a run. */
void terminal_say(struct terminal *terminal, const char *format, ...) __attribute__((format(printf, 2, 3)));
