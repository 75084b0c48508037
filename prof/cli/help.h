#pragma once

#include "prof/cli/commands.h"

/* What follows a command's name, before the options. The caller frees it. */
char *help_operands(const struct command *command);
/* Of one command, or with NULL of the program. */
void help_print(FILE *out, const struct command *command);
