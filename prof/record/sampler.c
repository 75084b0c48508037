#include "prof/record/sampler.h"

#include "prof/record/cost.h"

/* Uniform in (0, 1]. */
static double draw(struct sampler *sampler)
{
    sampler->random = sampler->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(int64_t)((sampler->random >> 11) + 1) * 0x1p-53;
}

static uint64_t whole(double value)
{
    return value < 0x1p61 ? (uint64_t)(int64_t)value : UINT64_C(1) << 61;
}

/* Whether what has weight `second` wins against what has weight `first`. */
static bool second_wins(struct sampler *sampler, uint64_t first, uint64_t second)
{
    return !first || (second && draw(sampler) * ((double)first + (double)second) > (double)first);
}

static struct stretch empty_stretch(void)
{
    return (struct stretch){.nodes = {PROFILE_NONE, PROFILE_NONE, PROFILE_NONE}};
}

static uint64_t weight_of(const struct stretch *stretch, enum activity activity)
{
    return activity == ACTIVITY_WORK ? stretch->costs[activity].instructions : stretch->costs[activity].ticks;
}

static size_t samples_in(const struct stretch *stretch)
{
    uint32_t work = stretch->nodes[ACTIVITY_WORK], wait = stretch->nodes[ACTIVITY_WAIT],
             sleep = stretch->nodes[ACTIVITY_SLEEP];
    return (size_t)(work != PROFILE_NONE) + (wait != PROFILE_NONE && wait != work) +
           (sleep != PROFILE_NONE && sleep != work && sleep != wait);
}

/* The last thing that a stretch shows. */
static enum activity last_activity(const struct stretch *stretch)
{
    enum activity activity = ACTIVITY_SLEEP;
    while (activity != ACTIVITY_WORK && stretch->nodes[activity] == PROFILE_NONE)
        activity--;
    return activity;
}

static uint32_t last_node(const struct stretch *stretch)
{
    return stretch->nodes[last_activity(stretch)];
}

static void add_to(struct sampler *sampler, struct stretch *first, const struct stretch *second)
{
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        uint32_t node = second->nodes[activity];
        if (node == PROFILE_NONE)
            continue;
        if (first->nodes[activity] != node &&
            second_wins(sampler, weight_of(first, activity), weight_of(second, activity)))
            first->nodes[activity] = node;
        first->costs[activity] = cost_plus(first->costs[activity], second->costs[activity]);
    }
}

static void join(struct sampler *sampler, struct stretch *first, const struct stretch *second)
{
    sampler->samples -= samples_in(first) + samples_in(second);
    add_to(sampler, first, second);
    sampler->samples += samples_in(first);
}

/* Joins the neighbours that have the same stack, which loses nothing but the order of work and rest. */
static void drop_order(struct sampler *sampler)
{
    struct stretch *stretches = sampler->stretches.items;
    size_t kept = 0;
    for (size_t i = 0; i < sampler->stretches.count; i++) {
        if (kept && last_node(&stretches[kept - 1]) == last_node(&stretches[i]))
            join(sampler, &stretches[kept - 1], &stretches[i]);
        else
            stretches[kept++] = stretches[i];
    }
    sampler->stretches.count = kept;
    sampler->keeps_order = false;
}

/* Joins neighbours two by two, except where that would let a long stretch swallow or be swallowed. */
static void join_pairs(struct sampler *sampler)
{
    struct stretch *stretches = sampler->stretches.items;
    size_t kept = 0;
    for (size_t i = 0; i < sampler->stretches.count; i++) {
        struct stretch *first = &stretches[kept++];
        *first = stretches[i];
        if (i + 1 == sampler->stretches.count || sampler->samples <= sampler->limit * 3 / 8)
            continue;
        double size = 0;
        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
            size += (double)(weight_of(first, activity) + weight_of(&stretches[i + 1], activity)) /
                    (double)sampler->intervals[activity];
        if (size <= 1.5)
            join(sampler, first, &stretches[++i]);
    }
    sampler->stretches.count = kept;
}

/* Each activity gets a share of the store, but rest is never sampled more finely in time than work. */
static void thin(struct sampler *sampler)
{
    double instructions = 1, ticks[ACTIVITY_COUNT] = {0};
    for (size_t i = 0; i < sampler->stretches.count; i++) {
        const struct stretch *stretch = &sampler->stretches.items[i];
        instructions += (double)stretch->costs[ACTIVITY_WORK].instructions;
        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
            ticks[activity] += (double)stretch->costs[activity].ticks;
    }
    /* If it was rest that filled the store, the work's interval may stay. */
    bool doubles = ticks[ACTIVITY_WAIT] + ticks[ACTIVITY_SLEEP] == 0;
    for (sampler->exact = false; sampler->samples > sampler->limit * 5 / 8; doubles = true) {
        double interval = (double)sampler->intervals[ACTIVITY_WORK] * (doubles ? 2 : 1);
        sampler->intervals[ACTIVITY_WORK] = whole(interval);
        for (enum activity rest = ACTIVITY_WAIT; rest < ACTIVITY_COUNT; rest++) {
            double total = ticks[rest] > ticks[ACTIVITY_WORK] ? ticks[rest] : ticks[ACTIVITY_WORK];
            sampler->intervals[rest] = whole(interval * total / instructions) + 1;
        }
        join_pairs(sampler);
    }
}

static void keep_within_limit(struct sampler *sampler)
{
    if (sampler->samples > sampler->limit && sampler->keeps_order)
        drop_order(sampler);
    if (sampler->samples > sampler->limit)
        thin(sampler);
}

/* Whether a stretch only prolongs the one before it. */
static bool prolongs(const struct sampler *sampler, const struct stretch *last, const struct stretch *next)
{
    if (last_node(last) != last_node(next))
        return false;
    bool same_activity = last_activity(last) == last_activity(next);
    if (sampler->exact)
        return same_activity || !sampler->keeps_order;
    return same_activity && next->nodes[ACTIVITY_WORK] == PROFILE_NONE && samples_in(next) == 1;
}

static void store(struct sampler *sampler, const struct stretch *stretch)
{
    size_t count = sampler->stretches.count;
    if (!samples_in(stretch))
        return;
    sampler->samples += samples_in(stretch);
    if (count && prolongs(sampler, &sampler->stretches.items[count - 1], stretch))
        join(sampler, &sampler->stretches.items[count - 1], stretch);
    else
        *ARRAY_PUSH(sampler->stretches) = *stretch;
    keep_within_limit(sampler);
}

static void schedule(struct sampler *sampler)
{
    uint64_t next = sampler->pick < sampler->length ? sampler->pick + 1 : sampler->length;
    sampler->due = sampler->exact ? 0 : sampler->opened_at.instructions + next;
}

/* Rest can end a stretch early, so after rest the draws start from the first instruction. Otherwise one draw
 * covers the planned length. */
static void open_stretch(struct sampler *sampler, union cost now)
{
    bool after_rest = last_activity(&sampler->open) != ACTIVITY_WORK;
    sampler->open = empty_stretch();
    sampler->opened_at = now;
    if (!sampler->exact) {
        sampler->length = whole((double)sampler->intervals[ACTIVITY_WORK] * (0.75 + draw(sampler) / 2)) + 1;
        sampler->least_span = after_rest ? 1 : sampler->length;
        sampler->pick = whole((double)sampler->least_span * (1 - draw(sampler)));
    }
    schedule(sampler);
}

void sampler_close(struct sampler *sampler, union cost now, uint32_t node)
{
    struct stretch *open = &sampler->open;
    open->costs[ACTIVITY_WORK] = cost_minus(now, sampler->opened_at);
    if (open->nodes[ACTIVITY_WORK] == PROFILE_NONE && !cost_is_zero(open->costs[ACTIVITY_WORK]))
        open->nodes[ACTIVITY_WORK] = node;
    store(sampler, open);
    open_stretch(sampler, now);
}

/* The stack has not changed since before the planned end, so all that follows that end is known exactly. */
static void close_long_stretch(struct sampler *sampler, union cost now, uint32_t node)
{
    union cost work = cost_minus(now, sampler->opened_at);
    struct stretch *open = &sampler->open, remainder = empty_stretch();
    open->costs[ACTIVITY_WORK] = cost_share(work, sampler->length, work.instructions);
    if (sampler->pick < sampler->length)
        open->nodes[ACTIVITY_WORK] = node;
    remainder.costs[ACTIVITY_WORK] = cost_minus(work, open->costs[ACTIVITY_WORK]);
    remainder.nodes[ACTIVITY_WORK] = node;
    store(sampler, open);
    store(sampler, &remainder);
    open_stretch(sampler, now);
}

void sampler_advance(struct sampler *sampler, union cost now, uint32_t node)
{
    uint64_t span = now.instructions - sampler->opened_at.instructions;
    if (sampler->exact) {
        sampler_close(sampler, now, node);
        return;
    }
    if (span >= 2 * sampler->length) {
        close_long_stretch(sampler, now, node);
        return;
    }
    if (span > sampler->pick) {
        /* Reservoir sampling: a draw from the first x instructions survives to y with probability x / y. */
        sampler->open.nodes[ACTIVITY_WORK] = node;
        sampler->pick =
            whole((double)(span > sampler->least_span ? span : sampler->least_span) / draw(sampler));
    }
    if (span >= sampler->length)
        sampler_close(sampler, now, node);
    else
        schedule(sampler);
}

void sampler_rest(struct sampler *sampler, union cost now, uint32_t node, enum activity activity,
                  union cost cost)
{
    if (cost_is_zero(cost))
        return;
    sampler_advance(sampler, now, node);
    uint32_t earlier = sampler->open.nodes[activity];
    if (cost.ticks >= sampler->intervals[activity] && earlier != PROFILE_NONE && earlier != node)
        sampler_close(sampler, now, node);
    struct stretch rest = empty_stretch();
    rest.costs[activity] = cost;
    rest.nodes[activity] = node;
    add_to(sampler, &sampler->open, &rest);
    sampler->opened_at = cost_plus(sampler->opened_at, cost);
    if (sampler->exact || weight_of(&sampler->open, activity) >= sampler->intervals[activity])
        sampler_close(sampler, cost_plus(now, cost), node);
    else
        schedule(sampler);
}

void sampler_start(struct sampler *sampler, union cost now, size_t limit)
{
    *sampler = (struct sampler){
        .limit = limit, .exact = true, .keeps_order = true, .start_ticks = now.ticks, .intervals = {1, 1, 1}};
    open_stretch(sampler, now);
}

void sampler_free(struct sampler *sampler)
{
    free(sampler->stretches.items);
}

void sampler_set_limit(struct sampler *sampler, size_t limit)
{
    bool was_exact = sampler->exact;
    sampler->limit = limit;
    keep_within_limit(sampler);
    if (was_exact)
        open_stretch(sampler, sampler->opened_at);
}

/* Activities in the same stack share a sample, unless `parted`. */
static void export_stretch(const struct stretch *stretch, bool parted, const uint32_t *node_numbers,
                           struct profile *profile)
{
    size_t first = profile->samples.count;
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        if (stretch->nodes[activity] == PROFILE_NONE)
            continue;
        uint32_t node = node_numbers[stretch->nodes[activity]];
        size_t index = first;
        while (index < profile->samples.count && (parted || profile->samples.items[index].node != node))
            index++;
        if (index == profile->samples.count)
            ARRAY_PUSH(profile->samples)->node = node;
        struct profile_sample *sample = &profile->samples.items[index];
        union cost cost = stretch->costs[activity];
        sample->weight = cost_plus(sample->weight, cost);
        sample->idle.wait_ticks += activity == ACTIVITY_WAIT ? cost.ticks : 0;
        sample->idle.sleep_ticks += activity == ACTIVITY_SLEEP ? cost.ticks : 0;
    }
}

void sampler_export(const struct sampler *sampler, const uint32_t *node_numbers, struct profile *profile)
{
    size_t parts = 0, first = profile->samples.count;
    for (size_t i = 0; i < sampler->stretches.count; i++)
        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
            parts += sampler->stretches.items[i].nodes[activity] != PROFILE_NONE;
    for (size_t i = 0; i < sampler->stretches.count; i++)
        export_stretch(&sampler->stretches.items[i], parts <= sampler->limit, node_numbers, profile);
    uint64_t ticks = sampler->start_ticks;
    for (size_t i = first; i < profile->samples.count; i++) {
        profile->samples.items[i].start_ticks = ticks;
        ticks += profile->samples.items[i].weight.ticks;
    }
}
