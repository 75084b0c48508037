/* The saved profile: an SQLite database, described in docs/profile-format.md. */
#pragma once

#include "prof/model/profile.h"
#include "support/error.h"

enum { STORE_VERSION = 1 };

/* The big tables, which a reader may leave out. They are then empty. */
enum store_part {
    STORE_INSTRUCTIONS = 1, /* and `inlines` */
    STORE_LINES = 2,
    STORE_SAMPLES = 4,
    STORE_POINTS = 8,
    STORE_PER_CALL = 16, /* each function's `per_call`, which is then zero */
};

/* The file appears whole or not at all. */
bool store_save(const struct profile *profile, const char *path, struct error *error);
/* `skip` is a set of `enum store_part`, or 0 for the whole profile. Returns NULL for a file that is missing,
 * foreign, newer or damaged. What comes back keeps every promise in profile.h about indices, order and kinds.
 */
struct profile *store_load(const char *path, unsigned skip, struct error *error);
