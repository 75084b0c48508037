/* Turns the recorder's state into the finished profile. */
#include "prof/record/state.h"

static void finish_core(struct core_recorder *core)
{
    recorder_wait_ended(core);
    core_catch_up(core);
    sampler_advance(&core->sampler, core_now(core), running_node(core));
    sampler_close(&core->sampler, core_now(core), running_node(core));
    masking_end_all(core);
    power_charge_run(core);
    threads_end_all(core);
    calls_flush(core);
}

static void export_run(const struct recorder *recorder)
{
    struct profile_run *run = &recorder->profile->run;
    uint64_t start = recorder->core_count ? TICKS_NEVER : 0, end = 0;
    run->samples_exact = true;
    for (unsigned i = 0; i < recorder->core_count; i++) {
        const struct core_recorder *core = recorder->cores[i];
        union cost now = core_now(core);
        run->total = cost_plus(run->total, cost_minus(now, core->started_at));
        run->samples_exact &= core->sampler.exact;
        start = core->started_at.ticks < start ? core->started_at.ticks : start;
        end = now.ticks > end ? now.ticks : end;
    }
    run->start_ticks = start;
    run->total.ticks = end - start;
    run->core_count = recorder->core_count;
    if (recorder->core_count)
        run->idle = recorder->cores[0]->idle;
}

static int by_address(const void *a, const void *b)
{
    const struct address_cost *first = a, *second = b;
    return (first->address > second->address) - (first->address < second->address);
}

/* A span is reported when it ends. Those that start together keep their order. */
static int by_start(const void *a, const void *b, void *markers)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    uint64_t first_start = ((const struct profile_marker *)markers)[first].start_ticks;
    uint64_t second_start = ((const struct profile_marker *)markers)[second].start_ticks;
    if (first_start != second_start)
        return first_start < second_start ? -1 : 1;
    return (first > second) - (first < second);
}

static void sort_markers(struct profile *profile)
{
    size_t count = profile->markers.count;
    uint32_t *order = alloc_zeroed(count, sizeof *order);
    struct profile_marker *sorted = alloc_zeroed(count, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_start, profile->markers.items);
    for (size_t i = 0; i < count; i++)
        sorted[i] = profile->markers.items[order[i]];
    free(profile->markers.items);
    free(order);
    profile->markers.items = sorted;
    profile->markers.capacity = count;
}

struct profile *recorder_finish(struct recorder *recorder)
{
    struct profile *profile = recorder->profile;
    const struct recorder_observer *observer = &recorder->observer;
    recorder_start(recorder);
    for (unsigned i = 0; i < recorder->core_count; i++)
        finish_core(recorder->cores[i]);
    if (observer->finishing)
        observer->finishing(observer->data, profile);

    export_run(recorder);
    if (recorder->instructions.count)
        qsort(recorder->instructions.items, recorder->instructions.count,
              sizeof *recorder->instructions.items, by_address);
    functions_export(recorder);
    phases_export(recorder);
    uint32_t *node_numbers = tree_export(recorder);
    tree_clear(&recorder->tree);
    tracks_export(recorder, node_numbers);
    for (unsigned i = 0; i < recorder->core_count; i++)
        sampler_export(&recorder->cores[i]->sampler, node_numbers, profile);
    masking_export(recorder, node_numbers);
    free(node_numbers);
    power_export(recorder);
    series_export(&recorder->series, profile);
    sort_markers(profile);

    if (observer->add_code)
        observer->add_code(observer->data, profile, recorder->instructions.items,
                           recorder->instructions.count);
    recorder->profile = NULL;
    return profile;
}
