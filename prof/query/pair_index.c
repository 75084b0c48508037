#include "prof/query/pair_index.h"

#include "support/alloc.h"

struct pair_slot {
    uint32_t first, second;
    uint32_t ordinal; /* the number plus one; 0 in a free slot */
};

static struct pair_slot *find_slot(const struct pair_index *index, uint32_t first, uint32_t second)
{
    uint64_t hash = ((uint64_t)first << 32 | second) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t at = hash >> 32;; at++) {
        struct pair_slot *slot = &index->slots[at & (index->capacity - 1)];
        if (!slot->ordinal || (slot->first == first && slot->second == second))
            return slot;
    }
}

static void grow(struct pair_index *index)
{
    struct pair_index old = *index;
    index->capacity = old.capacity ? old.capacity * 4 : 16;
    index->slots = alloc_zeroed(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].ordinal)
            *find_slot(index, old.slots[i].first, old.slots[i].second) = old.slots[i];
    }
    free(old.slots);
}

uint32_t pair_index_number(struct pair_index *index, uint32_t first, uint32_t second)
{
    if (index->count >= index->capacity / 2)
        grow(index);
    struct pair_slot *slot = find_slot(index, first, second);
    if (!slot->ordinal)
        *slot = (struct pair_slot){first, second, ++index->count};
    return slot->ordinal - 1;
}

void pair_index_free(struct pair_index *index)
{
    free(index->slots);
    *index = (struct pair_index){0};
}
