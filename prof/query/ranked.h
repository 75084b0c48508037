/* Rows put in order of weight. */
#pragma once

#include "support/alloc.h"

#include <stdint.h>

struct rank {
    uint64_t weight, tiebreak;
    uint32_t index;
};

struct ranked {
    struct rank *items;
    size_t count, capacity;
};

static inline void ranked_add(struct ranked *ranked, size_t index, uint64_t weight, uint64_t tiebreak)
{
    *ARRAY_PUSH(*ranked) = (struct rank){weight, tiebreak, (uint32_t)index};
}

/* Heaviest first; equals stay in order of index. */
void ranked_sort(struct ranked *ranked);
/* Sorts, and keeps only the first `rows`. Returns how many that leaves out. */
size_t ranked_keep(struct ranked *ranked, size_t rows);
