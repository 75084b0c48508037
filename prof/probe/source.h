/* Fills a profile with what the images say about their code. */
#pragma once

#include "prof/probe/context.h"

/* Images, files and functions. The profile has none yet, and numbers them as the program does. */
void source_add_functions(struct profile *profile, struct program *program);
/* Instructions, inlined calls and lines, and the source line of every other row that has an address. */
void source_add_code(struct profile *profile, struct program *program, const struct recorder_target *target,
                     const struct address_cost *costs, size_t count);
