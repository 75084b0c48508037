#include "prof/query/ranked.h"

static int heavier_first(const void *left, const void *right)
{
    const struct rank *a = left;
    const struct rank *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    if (a->tiebreak != b->tiebreak)
        return a->tiebreak > b->tiebreak ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void ranked_sort(struct ranked *ranked)
{
    if (ranked->count > 1)
        qsort(ranked->items, ranked->count, sizeof *ranked->items, heavier_first);
}

size_t ranked_keep(struct ranked *ranked, size_t rows)
{
    ranked_sort(ranked);
    size_t left_out = ranked->count > rows ? ranked->count - rows : 0;
    ranked->count -= left_out;
    return left_out;
}
