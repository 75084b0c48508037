/* One core's stacks in time order, in bounded memory.
 *
 * Time is cut into stretches. At first each has one stack and the record is exact. Once the store is full,
 * neighbours merge, and a stretch stands for one stack drawn from its work, one from its waiting and one from
 * its sleep, so that an idle system's work still shows. Each draw is in proportion to weight, so periodic
 * code cannot alias; the generator's seed is fixed. */
#pragma once

#include "prof/model/profile.h"

enum activity { ACTIVITY_WORK, ACTIVITY_WAIT, ACTIVITY_SLEEP, ACTIVITY_COUNT };

struct stretch {
    union cost costs[ACTIVITY_COUNT];
    uint32_t nodes[ACTIVITY_COUNT]; /* PROFILE_NONE where there is no cost */
};

struct sampler {
    uint64_t due; /* sampler_advance can be left out while the core has run fewer instructions than this */
    ARRAY(struct stretch) stretches;
    size_t samples, limit; /* a stretch is a sample for each of its distinct nodes */
    bool exact;
    bool keeps_order; /* there is still room for the order of work, waiting and sleep within one stack */
    uint64_t start_ticks, random;
    uint64_t intervals[ACTIVITY_COUNT]; /* the usual size of a stretch: instructions of work, or else ticks */
    struct stretch open;
    union cost opened_at;  /* moved on by the open stretch's waiting and sleep, so what follows it is work */
    uint64_t length, pick; /* in instructions from `opened_at`: its end, and its next draw */
    uint64_t least_span;   /* the draws so far cover at least this many instructions */
};

/* `now` is always the core's running total. */
void sampler_start(struct sampler *sampler, union cost now, size_t limit);
void sampler_free(struct sampler *sampler);
void sampler_set_limit(struct sampler *sampler, size_t limit);

/* `node` has been the stack since its last change, and is about to change. */
void sampler_advance(struct sampler *sampler, union cost now, uint32_t node);
/* From `now`, `node` waits or sleeps for `cost`. */
void sampler_rest(struct sampler *sampler, union cost now, uint32_t node, enum activity activity,
                  union cost cost);

/* Ends the open stretch, which has been advanced to `now`. */
void sampler_close(struct sampler *sampler, union cost now, uint32_t node);
/* Appends the samples to the profile, with each node renumbered through `node_numbers`. */
void sampler_export(const struct sampler *sampler, const uint32_t *node_numbers, struct profile *profile);
