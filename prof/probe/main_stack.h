/* The bounds of the main stack, which start-up code and interrupt handlers use. */
#pragma once

#include "prof/probe/context.h"

/* Gives a limit to each track that lacks one and that ran on a stack which the symbols describe. */
void main_stack_add_limits(struct profile *profile, const struct program *program);
