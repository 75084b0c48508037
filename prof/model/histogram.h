/* Gathers many values into a `struct spread`, in memory that does not grow with their number. */
#pragma once

#include "prof/model/profile.h"

struct histogram_bucket;

/* A zeroed histogram is empty. Each power of two has 32 buckets, and only those in use take memory. */
struct histogram {
    uint64_t count, sum, min, max, max_at;
    struct histogram_bucket *buckets; /* ascending; NULL while all values are equal */
    uint16_t used, capacity;
    uint32_t missing_below; /* the unused buckets below the one last added to */
};

/* Adds `value` `times` times; `at` is when the first of them began. The order of additions is immaterial. */
void histogram_add(struct histogram *histogram, uint64_t value, uint64_t times, uint64_t at);
/* The p99 is a value that occurred: never below the true one, and less than 1/32 above it. */
struct spread histogram_spread(const struct histogram *histogram);
/* Frees the buckets and leaves the histogram empty. */
void histogram_clear(struct histogram *histogram);
