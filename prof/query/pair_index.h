/* Numbers the distinct pairs that it is shown, from 0, in order of first sight. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A zeroed index is empty and ready for use. */
struct pair_index {
    struct pair_slot *slots;
    size_t capacity;
    uint32_t count;
};

uint32_t pair_index_number(struct pair_index *index, uint32_t first, uint32_t second);
void pair_index_free(struct pair_index *index);
