/* One core's stacks in time order, in bounded memory.
 *
 * Time is cut into stretches. At first each has one stack and the record is exact. Once the store is full,
 * neighbours merge, and a stretch stands for one stack drawn from its instructions and one drawn from its
 * sleep. Each draw is in proportion to weight, so periodic code cannot alias; the generator's seed is fixed.
 */
#pragma once

#include "prof/model/profile.h"

struct stretch {
    union cost work; /* without sleep */
    struct idle idle;
    uint32_t node, sleep_node;
};

struct sampler {
    uint64_t due; /* sampler_advance can be left out while the core has run fewer instructions than this */
    ARRAY(struct stretch) stretches;
    size_t samples, limit; /* a stretch is two samples if its nodes differ */
    bool exact;
    bool keeps_cuts; /* there is still room to part waiting and sleep from work in the same stack */
    bool cut;        /* the next stretch must not join the last */
    uint64_t start_ticks, random;
    uint64_t interval, sleep_interval; /* the usual size of a stretch, in instructions and in ticks asleep */
    struct stretch open;
    union cost opened_at;  /* moved on by the open stretch's sleep */
    uint64_t length, pick; /* in instructions from `opened_at`: its end, and its next draw */
    uint64_t least_span;   /* the draws so far cover at least this many instructions */
};

/* `now` is always the core's running total. */
void sampler_start(struct sampler *sampler, union cost now, size_t limit);
void sampler_free(struct sampler *sampler);
void sampler_set_limit(struct sampler *sampler, size_t limit);

/* `node` has been the stack since its last change, and is about to change. */
void sampler_advance(struct sampler *sampler, union cost now, uint32_t node);
/* The same, for a change in the kind of work. */
void sampler_cut(struct sampler *sampler, union cost now, uint32_t node);
/* That much of the time up to the next advance was waiting. */
void sampler_waited(struct sampler *sampler, uint64_t ticks);
/* A sleep, or one more part of it, begins at `now`. */
void sampler_slept(struct sampler *sampler, union cost now, uint32_t node, uint64_t ticks);

/* Ends the open stretch, which has been advanced to `now`. */
void sampler_close(struct sampler *sampler, union cost now, uint32_t node);
/* Appends the samples to the profile, with each node renumbered through `node_numbers`. */
void sampler_export(const struct sampler *sampler, const uint32_t *node_numbers, struct profile *profile);
