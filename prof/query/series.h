/* One of a profile's values over time. */
#pragma once

#include "prof/query/view.h"

struct series {
    const struct profile_point *points;
    size_t count;
};

struct series series_of(const struct profile *profile, enum series_kind kind, uint32_t owner);
/* The greatest value in force during a span, where each holds until the next; 0 before the first. */
int64_t series_peak(struct series series, struct span span);
/* The value at a time, on a straight line between the points around it. */
double series_between(struct series series, uint64_t ticks);
