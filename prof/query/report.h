/* What ra8emu prints when a profiled run ends. */
#pragma once

#include "prof/query/view.h"

#include <stdio.h>

/* The stop reason and totals, the hottest functions, the boot timeline, threads and interrupts, and notes. */
void report_print(FILE *out, const struct view *view, bool color);
