#include "prof/record/index_map.h"

#include "support/alloc.h"

struct __attribute__((packed, aligned(4))) index_slot {
    uint64_t key;
    uint32_t successor; /* the index plus one, so that a zeroed slot reads as INDEX_NONE */
};

static struct index_slot *slot_for(const struct index_map *map, uint64_t key)
{
    uint64_t hash = key * UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93) >> 32;
    for (;; hash++) {
        struct index_slot *slot = &map->slots[hash & (map->capacity - 1)];
        if (!slot->successor || slot->key == key)
            return slot;
    }
}

uint32_t index_map_get(const struct index_map *map, uint64_t key)
{
    return map->count ? slot_for(map, key)->successor - 1 : INDEX_NONE;
}

static void grow(struct index_map *map)
{
    struct index_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 64;
    map->slots = alloc_zeroed(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].successor)
            *slot_for(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void index_map_set(struct index_map *map, uint64_t key, uint32_t index)
{
    if (map->count >= map->capacity / 4 * 3)
        grow(map);
    struct index_slot *slot = slot_for(map, key);
    map->count += !slot->successor;
    *slot = (struct index_slot){key, index + 1};
}

void index_map_clear(struct index_map *map)
{
    free(map->slots);
    *map = (struct index_map){0};
}
