#include "support/sort.h"

#include "support/alloc.h"

#include <string.h>

struct sorter {
    size_t size;
    int (*compare)(const void *, const void *);
    char *spare;
};

/* Merges the sorted items before `right` with those from it on. Only those that interleave are moved. */
static void merge(const struct sorter *sorter, char *first, char *right, const char *end)
{
    size_t size = sorter->size;
    char *to = right;
    while (to > first && sorter->compare(to - size, right) > 0)
        to -= size;
    if (to == right)
        return;
    const char *left = sorter->spare, *left_end = mempcpy(sorter->spare, to, (size_t)(right - to));
    for (; left < left_end && right < end; to += size) {
        if (sorter->compare(left, right) > 0) {
            memcpy(to, right, size);
            right += size;
        } else {
            memcpy(to, left, size);
            left += size;
        }
    }
    memcpy(to, left, (size_t)(left_end - left));
}

void sort_stable(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    struct sorter sorter = {size, compare, alloc_resize(NULL, count / 2, size)};
    char *first = items;
    /* Runs are counted from the end, so that the one on the left is never the longer. */
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t end = count; end > run;) {
            size_t middle = end - run, start = middle > run ? middle - run : 0;
            merge(&sorter, first + start * size, first + middle * size, first + end * size);
            end = start;
        }
    }
    free(sorter.spare);
}
