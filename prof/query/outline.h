/* Reading order for rows that each name their parent: a row, then all beneath it, then its next sibling. */
#pragma once

#include "prof/model/profile.h"

struct outline_place {
    uint32_t parent, first_child, next_sibling;
    uint32_t depth; /* known once outline_next has reached the row */
};

struct outline {
    struct outline_place *places; /* the caller frees it */
    uint32_t first_root;
};

/* Of an ARRAY whose items have a `parent`. Siblings keep their order. */
#define OUTLINE_OF(array)                                                                                    \
    outline_make((array).items, (array).count, sizeof *(array).items,                                        \
                 offsetof(typeof(*(array).items), parent))
struct outline outline_make(const void *rows, size_t count, size_t row_size, size_t parent_offset);
/* The row after `at`, or PROFILE_NONE. Without `descend`, the rows beneath `at` are passed over. */
uint32_t outline_next(struct outline *outline, uint32_t at, bool descend);
