#include "prof/query/series.h"

/* How many points come before the series with this key, or within it no later than `ticks`. */
static size_t count_before(struct series series, uint64_t key, uint64_t ticks)
{
    size_t first = 0;
    for (size_t end = series.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        const struct profile_point *point = &series.points[middle];
        uint64_t its_key = (uint64_t)point->kind << 32 | point->owner;
        if (its_key < key || (its_key == key && point->ticks <= ticks))
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static size_t count_until(struct series series, uint64_t ticks)
{
    return series.count
               ? count_before(series, (uint64_t)series.points->kind << 32 | series.points->owner, ticks)
               : 0;
}

struct series series_of(const struct profile *profile, enum series_kind kind, uint32_t owner)
{
    struct series all = {profile->points.items, profile->points.count};
    uint64_t key = (uint64_t)kind << 32 | owner;
    size_t first = key ? count_before(all, key - 1, TICKS_NEVER) : 0;
    size_t count = count_before(all, key, TICKS_NEVER) - first;
    return (struct series){count ? all.points + first : NULL, count};
}

int64_t series_peak(struct series series, struct span span)
{
    size_t next = count_until(series, span.start_ticks);
    int64_t peak = next ? series.points[next - 1].value : 0;
    for (; next < series.count && series.points[next].ticks < span.start_ticks + span.ticks; next++)
        peak = series.points[next].value > peak ? series.points[next].value : peak;
    return peak;
}

double series_between(struct series series, uint64_t ticks)
{
    size_t next = count_until(series, ticks);
    if (!next)
        return 0;
    const struct profile_point *last = &series.points[next - 1];
    if (next == series.count)
        return (double)last->value;
    double along = (double)(ticks - last->ticks) / (double)(last[1].ticks - last->ticks);
    return (double)last->value + along * ((double)last[1].value - (double)last->value);
}
