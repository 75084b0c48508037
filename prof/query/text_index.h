/* Numbers the distinct texts that it is shown, from 0, in order of first sight. It borrows them. */
#pragma once

#include "prof/query/pair_index.h"
#include "support/alloc.h"

/* A zeroed index is empty and ready for use. */
struct text_index {
    ARRAY(const char *) texts; /* by number */
    struct pair_index hashes;
};

uint32_t text_index_number(struct text_index *index, const char *text);
void text_index_free(struct text_index *index);
