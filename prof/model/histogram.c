#include "prof/model/histogram.h"

#include <string.h>

enum { FRACTION_BITS = 5 };

struct histogram_bucket {
    uint64_t largest, count;
};

static uint32_t bucket_number(uint64_t value)
{
    unsigned shift = 63 - FRACTION_BITS - (unsigned)__builtin_clzll(value | 1 << FRACTION_BITS);
    return (shift << FRACTION_BITS) + (uint32_t)(value >> shift);
}

/* The place of the bucket, which is added if need be. */
static __attribute__((noinline)) uint32_t find_bucket(struct histogram *histogram, uint32_t number)
{
    uint32_t low = 0;
    for (uint32_t left = histogram->used; left; left /= 2)
        low += bucket_number(histogram->buckets[low + left / 2].largest) < number ? left - left / 2 : 0;
    if (low < histogram->used && bucket_number(histogram->buckets[low].largest) == number)
        return low;
    if (histogram->used == histogram->capacity) {
        histogram->capacity += histogram->capacity / 2 + 3;
        histogram->buckets =
            alloc_resize(histogram->buckets, histogram->capacity, sizeof *histogram->buckets);
    }
    memmove(&histogram->buckets[low + 1], &histogram->buckets[low],
            (histogram->used++ - low) * sizeof *histogram->buckets);
    histogram->buckets[low] = (struct histogram_bucket){0};
    return low;
}

/* Where values are common no bucket is missing, so the last bucket's place predicts this one's. */
static inline void add_to_bucket(struct histogram *histogram, uint64_t value, uint64_t times)
{
    uint32_t number = bucket_number(value), place = number - histogram->missing_below;
    if (place >= histogram->used || bucket_number(histogram->buckets[place].largest) != number) {
        place = find_bucket(histogram, number);
        histogram->missing_below = number - place;
    }
    struct histogram_bucket *bucket = &histogram->buckets[place];
    bucket->count += times;
    bucket->largest = value > bucket->largest ? value : bucket->largest;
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
