/* Numbers with units, as users write them: "250ms", "1.5 s", "24MHz". Units ignore case, and white space
 * around the number is allowed. The arithmetic is exact, and rounds to the nearest. */
#pragma once

#include "support/error.h"

#include <stdint.h>

/* A list ends with a NULL name. */
struct unit {
    const char *name;
    uint64_t scale;
};

/* A number with no unit is multiplied by `bare_scale`, or if that is 0 is refused unless it is zero. */
bool quantity_parse(const char *text, const struct unit *units, uint64_t bare_scale, uint64_t *value,
                    struct error *error);
/* ns, us, ms, s, min or h, into ticks (support/ticks.h). */
bool quantity_parse_ticks(const char *text, uint64_t bare_scale, uint64_t *ticks, struct error *error);
/* Hz, kHz, MHz or GHz; a bare number is in Hz. */
bool quantity_parse_hz(const char *text, uint64_t *hz, struct error *error);
/* A whole number in decimal, from `least` to `most`. */
bool quantity_parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count,
                          struct error *error);
