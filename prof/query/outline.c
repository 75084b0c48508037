#include "prof/query/outline.h"

#include <string.h>

struct outline outline_make(const void *rows, size_t count, size_t row_size, size_t parent_offset)
{
    struct outline outline = {alloc_zeroed(count, sizeof *outline.places), PROFILE_NONE};
    struct outline_place *places = outline.places;
    for (size_t i = 0; i < count; i++) {
        memcpy(&places[i].parent, (const char *)rows + i * row_size + parent_offset, sizeof places[i].parent);
        places[i].first_child = PROFILE_NONE;
    }
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        uint32_t *first =
            places[i].parent == PROFILE_NONE ? &outline.first_root : &places[places[i].parent].first_child;
        places[i].next_sibling = *first;
        *first = i;
    }
    return outline;
}

uint32_t outline_next(struct outline *outline, uint32_t at, bool descend)
{
    struct outline_place *places = outline->places;
    uint32_t next = descend ? places[at].first_child : PROFILE_NONE;
    for (; next == PROFILE_NONE && at != PROFILE_NONE; at = places[at].parent)
        next = places[at].next_sibling;
    if (next != PROFILE_NONE && places[next].parent != PROFILE_NONE)
        places[next].depth = places[places[next].parent].depth + 1;
    return next;
}
