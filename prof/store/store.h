/* The saved profile: an SQLite database, described in docs/profile-format.md. */
#pragma once

#include "prof/model/profile.h"
#include "support/error.h"

enum { STORE_VERSION = 1 };

/* The big tables, which a reader may leave out. They are then empty. */
enum store_part {
    STORE_INLINES = 1,
    STORE_INSTRUCTIONS = 2, /* and the inlines that they refer to */
    STORE_LINES = 4,
    STORE_UNRUN_LINES = 8,
    STORE_SAMPLES = 16,
    STORE_POINTS = 32,
    STORE_PER_CALL = 64,
};

/* The file appears whole or not at all. */
bool store_save(const struct profile *profile, const char *path, struct error *error);

/* `skip` is a set of `enum store_part`, or 0 for the whole profile. Returns NULL for a file that is missing,
 * foreign, newer or damaged. What comes back keeps every promise in profile.h about indices, order and kinds.
 */
struct profile *store_load(const char *path, unsigned skip, struct error *error);

/* Chooses the code to load, from a profile that as yet has none of the big tables. */
typedef bool store_chooser(const struct profile *profile, const char *name, struct code_scope *scope,
                           struct error *error);
/* The same, with only the instructions and lines of the scope that `choose` finds for `name`. A function's
 * scope has no lines: they follow from its instructions. */
struct profile *store_load_scope(const char *path, unsigned skip, store_chooser *choose, const char *name,
                                 struct error *error);
