#include "prof/record/series.h"

enum { MAX_POINTS = 1024, MIN_POINTS = 16, SHARED_POINTS = 65536 };

struct point {
    uint64_t ticks;
    int64_t value;
};

struct series {
    uint64_t key;
    unsigned stretch_bits;
    ARRAY(struct point) points;
};

static void append(struct series *series, struct point point)
{
    size_t count = series->points.count;
    struct point *points = series->points.items;
    if (count >= 2 && (points[count - 2].ticks ^ point.ticks) >> series->stretch_bits == 0) {
        if (points[count - 1].value > points[count - 2].value)
            points[count - 2] = points[count - 1];
        points[count - 1] = point;
    } else {
        *ARRAY_PUSH(series->points) = point;
    }
}

static void thin(struct series *series, size_t wanted)
{
    while (series->points.count > wanted) {
        size_t count = series->points.count;
        series->stretch_bits++;
        series->points.count = 0;
        for (size_t i = 0; i < count; i++)
            append(series, series->points.items[i]);
    }
}

void series_add(struct series_set *set, enum series_kind kind, uint32_t owner, uint64_t ticks, int64_t value)
{
    uint64_t key = pair_key(kind, owner);
    uint32_t index = index_map_get(&set->by_owner, key);
    if (index == INDEX_NONE) {
        index = (uint32_t)set->series.count;
        ARRAY_PUSH(set->series)->key = key;
        index_map_set(&set->by_owner, key, index);
        size_t share = SHARED_POINTS / set->series.count;
        set->limit = share > MAX_POINTS ? MAX_POINTS : share < MIN_POINTS ? MIN_POINTS : share;
    }
    struct series *series = &set->series.items[index];
    if (series->points.count) {
        struct point last = series->points.items[series->points.count - 1];
        if (last.value == value && kind != SERIES_CHARGE_NC)
            return;
        /* Two cores take turns, so one may report a moment that the other has passed. */
        if (ticks < last.ticks)
            ticks = last.ticks;
    }
    if (series->points.count >= set->limit)
        thin(series, set->limit * 3 / 4);
    append(series, (struct point){ticks, value});
}

static int by_key(const void *a, const void *b)
{
    const struct series *first = a, *second = b;
    return (first->key > second->key) - (first->key < second->key);
}

void series_export(struct series_set *set, struct profile *profile)
{
    if (set->series.count)
        qsort(set->series.items, set->series.count, sizeof *set->series.items, by_key);
    for (size_t i = 0; i < set->series.count; i++) {
        const struct series *series = &set->series.items[i];
        for (size_t n = 0; n < series->points.count; n++) {
            struct point point = series->points.items[n];
            *ARRAY_PUSH(profile->points) = (struct profile_point){
                (uint32_t)(series->key >> 32), (uint32_t)series->key, point.ticks, point.value};
        }
    }
}

void series_clear(struct series_set *set)
{
    for (size_t i = 0; i < set->series.count; i++)
        free(set->series.items[i].points.items);
    free(set->series.items);
    index_map_clear(&set->by_owner);
    *set = (struct series_set){0};
}
