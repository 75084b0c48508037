/* A hash table from 64-bit keys to indices. A zeroed map is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define INDEX_NONE UINT32_MAX

struct index_map {
    struct index_slot *slots;
    size_t count, capacity;
};

uint32_t index_map_get(const struct index_map *map, uint64_t key);
/* `index` is not INDEX_NONE. It replaces any earlier one. */
void index_map_set(struct index_map *map, uint64_t key, uint32_t index);
void index_map_clear(struct index_map *map);

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}
