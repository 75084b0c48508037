/* Finds what a user named. An unknown or ambiguous name fails with a list of the candidates. */
#pragma once

#include "prof/model/profile.h"
#include "support/error.h"

/* By its name, its symbol, its name without parameters or a clone's suffix, or a 0x address inside it. */
bool lookup_function(const struct profile *profile, const char *name, uint32_t *function,
                     struct error *error);
bool lookup_track(const struct profile *profile, const char *name, uint32_t *track, struct error *error);
bool lookup_region(const struct profile *profile, const char *name, uint32_t *region, struct error *error);
bool lookup_heap(const struct profile *profile, const char *name, uint32_t *heap, struct error *error);
/* By its path, or the last parts of that. */
bool lookup_file(const struct profile *profile, const char *name, uint32_t *file, struct error *error);

/* One of a fixed list of words, in any letter case; `kind` says what they are. */
bool lookup_word(const char *const *words, size_t count, const char *kind, const char *name, uint32_t *index,
                 struct error *error);
