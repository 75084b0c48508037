/* A failure's message, carried up to the command that prints it. */
#pragma once

#include <stdbool.h>

struct error {
    char text[1024];
};

/* Both return false, so that a failing function can end with `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts "CONTEXT: " before the message. */
bool error_prefix(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
