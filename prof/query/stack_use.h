/* How much of its stack a track used. */
#pragma once

#include "prof/model/costs.h"

struct stack_use {
    uint64_t used;
    uint64_t size;  /* 0 when the limit is unknown */
    int64_t margin; /* negative after an overflow */
};

static inline struct stack_use stack_use_of(const struct profile_track *track)
{
    struct stack_use use = {.used = less_or_zero(track->stack_top, track->stack_lowest)};
    if (track->stack_limit)
        use.size = less_or_zero(track->stack_top, track->stack_limit);
    use.margin = (int64_t)use.size - (int64_t)use.used;
    return use;
}
