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

static bool has_both(const struct stretch *stretch)
{
    return stretch->idle.sleep_ticks && !cost_is_zero(stretch->work);
}

static size_t samples_in(const struct stretch *stretch)
{
    return 1 + (has_both(stretch) && stretch->node != stretch->sleep_node);
}

static void join(struct sampler *sampler, struct stretch *first, const struct stretch *second)
{
    sampler->samples -= samples_in(first) + samples_in(second);
    if (first->node != second->node &&
        second_wins(sampler, first->work.instructions, second->work.instructions))
        first->node = second->node;
    if (second_wins(sampler, first->idle.sleep_ticks, second->idle.sleep_ticks))
        first->sleep_node = second->sleep_node;
    first->work = cost_plus(first->work, second->work);
    first->idle = idle_plus(first->idle, second->idle);
    sampler->samples += samples_in(first);
}

/* Joins the neighbours that have the same stack, which loses nothing but the order of work and rest. */
static void drop_cuts(struct sampler *sampler)
{
    struct stretch *stretches = sampler->stretches.items;
    size_t kept = 0;
    for (size_t i = 0; i < sampler->stretches.count; i++) {
        if (kept && stretches[kept - 1].node == stretches[i].node)
            join(sampler, &stretches[kept - 1], &stretches[i]);
        else
            stretches[kept++] = stretches[i];
    }
    sampler->stretches.count = kept;
    sampler->keeps_cuts = false;
}

/* Joins neighbours two by two, except where that would let a long stretch swallow or be swallowed. */
static void join_pairs(struct sampler *sampler)
{
    struct stretch *stretches = sampler->stretches.items;
    double per_instruction = 1 / (double)sampler->interval, per_tick = 1 / (double)sampler->sleep_interval;
    size_t kept = 0;
    for (size_t i = 0; i < sampler->stretches.count; i++) {
        struct stretch *first = &stretches[kept++];
        *first = stretches[i];
        if (i + 1 == sampler->stretches.count || sampler->samples <= sampler->limit * 3 / 8)
            continue;
        const struct stretch *second = &stretches[i + 1];
        double size = (double)(first->work.instructions + second->work.instructions) * per_instruction +
                      (double)(first->idle.sleep_ticks + second->idle.sleep_ticks) * per_tick;
        if (size <= 1.5)
            join(sampler, first, &stretches[++i]);
    }
    sampler->stretches.count = kept;
}

/* Work and sleep each get a share of the store, so that neither the instruction nor the time view is blind.
 */
static void thin(struct sampler *sampler)
{
    double instructions = 1, work_ticks = 0, sleep_ticks = 0;
    for (size_t i = 0; i < sampler->stretches.count; i++) {
        const struct stretch *stretch = &sampler->stretches.items[i];
        instructions += (double)stretch->work.instructions;
        work_ticks += (double)stretch->work.ticks;
        sleep_ticks += (double)stretch->idle.sleep_ticks;
    }
    double ticks_per_instruction = (sleep_ticks > work_ticks ? sleep_ticks : work_ticks) / instructions;
    /* If it was sleep that filled the store, the work's interval may stay. */
    bool doubles = sleep_ticks == 0;
    for (sampler->exact = false; sampler->samples > sampler->limit * 5 / 8; doubles = true) {
        sampler->interval = whole((double)sampler->interval * (doubles ? 2 : 1));
        sampler->sleep_interval = whole((double)sampler->interval * ticks_per_instruction) + 1;
        join_pairs(sampler);
    }
}

static void keep_within_limit(struct sampler *sampler)
{
    if (sampler->samples > sampler->limit && sampler->keeps_cuts)
        drop_cuts(sampler);
    if (sampler->samples > sampler->limit)
        thin(sampler);
}

/* A loop is found to be waiting only after it has begun, so its time may reach back into earlier stretches.
 */
static void push_back_waiting(struct sampler *sampler, uint64_t ticks)
{
    for (size_t i = sampler->stretches.count; ticks && i-- > 0;) {
        struct stretch *stretch = &sampler->stretches.items[i];
        uint64_t room = stretch->work.ticks - stretch->idle.wait_ticks, taken = ticks < room ? ticks : room;
        stretch->idle.wait_ticks += taken;
        ticks -= taken;
    }
}

static void store(struct sampler *sampler, struct stretch stretch)
{
    if (stretch.idle.wait_ticks > stretch.work.ticks) {
        push_back_waiting(sampler, stretch.idle.wait_ticks - stretch.work.ticks);
        stretch.idle.wait_ticks = stretch.work.ticks;
    }
    bool only_sleep = cost_is_zero(stretch.work);
    if (only_sleep && !stretch.idle.sleep_ticks)
        return;
    if (only_sleep)
        stretch.node = stretch.sleep_node;
    struct stretch *last =
        sampler->stretches.count ? &sampler->stretches.items[sampler->stretches.count - 1] : NULL;
    bool sleeps_on = last && only_sleep && last->idle.sleep_ticks && last->sleep_node == stretch.sleep_node;
    bool same_stack =
        last && sampler->exact && last->node == stretch.node && !(sampler->cut && sampler->keeps_cuts);
    sampler->samples += samples_in(&stretch);
    sampler->cut = false;
    if (sleeps_on || same_stack)
        join(sampler, last, &stretch);
    else
        *ARRAY_PUSH(sampler->stretches) = stretch;
    keep_within_limit(sampler);
}

static void schedule(struct sampler *sampler)
{
    uint64_t next = sampler->pick < sampler->length ? sampler->pick + 1 : sampler->length;
    sampler->due = sampler->exact ? 0 : sampler->opened_at.instructions + next;
}

/* Sleep can end a stretch early, so after sleep the draws start from the first instruction. Otherwise one
 * draw covers the planned length. */
static void open_stretch(struct sampler *sampler, union cost now, bool after_sleep)
{
    sampler->open = (struct stretch){.node = PROFILE_NONE};
    sampler->opened_at = now;
    if (!sampler->exact) {
        sampler->length = whole((double)sampler->interval * (0.75 + draw(sampler) / 2)) + 1;
        sampler->least_span = after_sleep ? 1 : sampler->length;
        sampler->pick = whole((double)sampler->least_span * (1 - draw(sampler)));
    }
    schedule(sampler);
}

void sampler_close(struct sampler *sampler, union cost now, uint32_t node)
{
    struct stretch stretch = sampler->open;
    stretch.work = cost_minus(now, sampler->opened_at);
    if (stretch.node == PROFILE_NONE)
        stretch.node = node;
    store(sampler, stretch);
    open_stretch(sampler, now, stretch.idle.sleep_ticks);
}

/* The stack has not changed since before the planned end, so all that follows that end is known exactly. */
static void close_long_stretch(struct sampler *sampler, union cost now, uint32_t node)
{
    union cost work = cost_minus(now, sampler->opened_at);
    struct stretch first = sampler->open, rest = {.node = node};
    first.work = cost_share(work, sampler->length, work.instructions);
    if (sampler->pick < sampler->length)
        first.node = node;
    rest.work = cost_minus(work, first.work);
    rest.idle.wait_ticks = first.idle.wait_ticks < rest.work.ticks ? first.idle.wait_ticks : rest.work.ticks;
    first.idle.wait_ticks -= rest.idle.wait_ticks;
    store(sampler, first);
    store(sampler, rest);
    open_stretch(sampler, now, first.idle.sleep_ticks);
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
        sampler->open.node = node;
        sampler->pick =
            whole((double)(span > sampler->least_span ? span : sampler->least_span) / draw(sampler));
    }
    if (span >= sampler->length)
        sampler_close(sampler, now, node);
    else
        schedule(sampler);
}

void sampler_cut(struct sampler *sampler, union cost now, uint32_t node)
{
    if (now.instructions < sampler->opened_at.instructions || now.cycles < sampler->opened_at.cycles ||
        now.ticks < sampler->opened_at.ticks)
        return;
    sampler_advance(sampler, now, node);
    sampler->cut = true;
}

void sampler_waited(struct sampler *sampler, uint64_t ticks)
{
    sampler->open.idle.wait_ticks += ticks;
}

void sampler_slept(struct sampler *sampler, union cost now, uint32_t node, uint64_t ticks)
{
    struct stretch *open = &sampler->open;
    sampler_advance(sampler, now, node);
    if (ticks >= sampler->sleep_interval && open->idle.sleep_ticks && open->sleep_node != node)
        sampler_close(sampler, now, node);
    if (second_wins(sampler, open->idle.sleep_ticks, ticks))
        open->sleep_node = node;
    open->idle.sleep_ticks += ticks;
    sampler->opened_at.ticks += ticks;
    now.ticks += ticks;
    if (sampler->exact || open->idle.sleep_ticks >= sampler->sleep_interval)
        sampler_close(sampler, now, node);
    sampler->cut = true;
}

void sampler_start(struct sampler *sampler, union cost now, size_t limit)
{
    *sampler = (struct sampler){
        .limit = limit, .exact = true, .keeps_cuts = true, .start_ticks = now.ticks, .interval = 1};
    open_stretch(sampler, now, false);
}

void sampler_free(struct sampler *sampler)
{
    free(sampler->stretches.items);
}

void sampler_set_limit(struct sampler *sampler, size_t limit)
{
    bool was_exact = sampler->exact;
    struct idle idle = sampler->open.idle;
    sampler->limit = limit;
    keep_within_limit(sampler);
    if (was_exact) {
        open_stretch(sampler, sampler->opened_at, false);
        sampler->open.idle = idle;
    }
}

void sampler_export(const struct sampler *sampler, const uint32_t *node_numbers, struct profile *profile)
{
    /* Work and sleep in the same stack are parted too, if there is room for all of them. */
    size_t parted = sampler->stretches.count;
    for (size_t i = 0; i < sampler->stretches.count; i++)
        parted += has_both(&sampler->stretches.items[i]);
    uint64_t ticks = sampler->start_ticks;
    for (size_t i = 0; i < sampler->stretches.count; i++) {
        const struct stretch *stretch = &sampler->stretches.items[i];
        uint64_t sleep = stretch->idle.sleep_ticks;
        struct profile_sample sample = {node_numbers[stretch->node], ticks, stretch->work, stretch->idle};
        if (samples_in(stretch) == 2 || (has_both(stretch) && parted <= sampler->limit)) {
            sample.idle.sleep_ticks = 0;
            *ARRAY_PUSH(profile->samples) = sample;
            sample = (struct profile_sample){.start_ticks = ticks + stretch->work.ticks,
                                             .idle.sleep_ticks = sleep};
        }
        if (cost_is_zero(sample.weight))
            sample.node = node_numbers[stretch->sleep_node];
        sample.weight.ticks += sleep;
        *ARRAY_PUSH(profile->samples) = sample;
        ticks += stretch->work.ticks + sleep;
    }
}
