/* Sorts functions into their files, libraries or images. */
#pragma once

#include "prof/query/request.h"

struct groups {
    uint32_t *of_function;
    ARRAY(const char *) names;
};

/* With any other grouping, each function is a group of its own. */
struct groups groups_make(const struct profile *profile, enum grouping grouping);
void groups_free(struct groups *groups);
