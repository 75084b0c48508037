#include "prof/model/histogram.h"

#include <string.h>

enum { FRACTION_BITS = 5 };

struct histogram_bucket {
    uint64_t largest, count;
};

/* The least value that shares a bucket with `value`, and the width of that bucket. */
static uint64_t bucket_floor(uint64_t value, uint64_t *width)
{
    unsigned bits = 64 - (unsigned)__builtin_clzll(value | 1);
    *width = bits > FRACTION_BITS + 1 ? UINT64_C(1) << (bits - FRACTION_BITS - 1) : 1;
    return value & -*width;
}

static void add_to_bucket(struct histogram *histogram, uint64_t value, uint64_t times)
{
    uint64_t width, floor = bucket_floor(value, &width);
    uint32_t low = 0;
    for (uint32_t left = histogram->used; left;) {
        uint32_t half = left / 2;
        low += histogram->buckets[low + half].largest < floor ? left - half : 0;
        left = half;
    }
    if (low == histogram->used || histogram->buckets[low].largest - floor >= width) {
        if (histogram->used == histogram->capacity) {
            histogram->capacity += histogram->capacity / 2 + 3;
            histogram->buckets =
                alloc_resize(histogram->buckets, histogram->capacity, sizeof *histogram->buckets);
        }
        memmove(&histogram->buckets[low + 1], &histogram->buckets[low],
                (histogram->used++ - low) * sizeof *histogram->buckets);
        histogram->buckets[low] = (struct histogram_bucket){0};
    }
    struct histogram_bucket *bucket = &histogram->buckets[low];
    bucket->count += times;
    if (value > bucket->largest)
        bucket->largest = value;
}

void histogram_add(struct histogram *histogram, uint64_t value, uint64_t times, uint64_t at)
{
    if (!times)
        return;
    if (!histogram->count) {
        histogram->min = histogram->max = value;
        histogram->max_at = at;
    }
    if (!histogram->buckets && value != histogram->max)
        add_to_bucket(histogram, histogram->max, histogram->count);
    if (histogram->buckets)
        add_to_bucket(histogram, value, times);
    histogram->count += times;
    histogram->sum += value * times;
    if (value < histogram->min)
        histogram->min = value;
    if (value > histogram->max || (value == histogram->max && at < histogram->max_at)) {
        histogram->max = value;
        histogram->max_at = at;
    }
}

struct spread histogram_spread(const struct histogram *histogram)
{
    struct spread spread = {histogram->count, histogram->sum, histogram->min,
                            histogram->max,   histogram->max, histogram->max_at};
    uint64_t above = histogram->count / 100; /* how many values may lie above the nearest-rank percentile */
    for (uint32_t i = histogram->used; i-- > 0;) {
        spread.p99 = histogram->buckets[i].largest;
        if (histogram->buckets[i].count > above)
            break;
        above -= histogram->buckets[i].count;
    }
    return spread;
}

void histogram_clear(struct histogram *histogram)
{
    free(histogram->buckets);
    *histogram = (struct histogram){0};
}
