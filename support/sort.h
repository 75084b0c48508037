#pragma once

#include <stddef.h>

/* Like qsort, but equal items keep their order and `items` may be NULL when there are none. Items that are
 * nearly in order already take linear time and next to no memory; at worst it borrows room for half. */
void sort_stable(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#define ARRAY_SORT(array, compare) sort_stable((array).items, (array).count, sizeof *(array).items, compare)
