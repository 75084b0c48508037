/* The recorder's life, from opening to the finished profile, and what probes ask of it. */
#include "prof/record/state.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    DEFAULT_SAMPLES = 16384,
    LEAST_SAMPLES = 16, /* for each core */
    DEFAULT_NODES = 65536,
    MAX_MARKERS = 4096, /* of each kind */
    MAX_MARKER_TEXT = 256,
    MAX_NOTES = 1024,
};

struct recorder *recorder_open(struct program *program, const struct recorder_target *target,
                               const struct recorder_settings *settings)
{
    struct recorder *recorder = alloc_zeroed(1, sizeof *recorder);
    recorder->program = program;
    recorder->target = *target;
    recorder->profile = profile_new();
    recorder->paused = settings->paused;
    recorder->max_samples = settings->max_samples ? settings->max_samples : DEFAULT_SAMPLES;
    recorder->tree.limit = settings->max_nodes ? settings->max_nodes : DEFAULT_NODES;
    recorder->named_count = program_function_count(program);
    functions_find_entries(recorder);
    return recorder;
}

void recorder_close(struct recorder *recorder)
{
    if (!recorder)
        return;
    for (size_t i = 0; i < recorder->tracks.count; i++)
        track_free(recorder->tracks.items[i]);
    for (unsigned i = 0; i < recorder->core_count; i++) {
        sampler_free(&recorder->cores[i]->sampler);
        free(recorder->cores[i]->handlers.items);
        free(recorder->cores[i]);
    }
    struct index_map *maps[] = {&recorder->parked_threads,  &recorder->thread_tops,
                                &recorder->long_chains,     &recorder->unnamed_by_address,
                                &recorder->waits,           &recorder->power_states,
                                &recorder->instruction_rows};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        index_map_clear(maps[i]);
    tree_clear(&recorder->tree);
    phases_clear(&recorder->phases);
    series_clear(&recorder->series);
    free(recorder->tracks.items);
    free(recorder->unnamed.items);
    free(recorder->mains.items);
    free(recorder->reset_handlers.items);
    free(recorder->instructions.items);
    profile_free(recorder->profile);
    free(recorder);
}

void core_schedule(struct core_recorder *core)
{
    const struct track *track = core->running;
    uint64_t window_end = track->window_end + track->offset.instructions;
    core->due = core_is_watchful(core)           ? 0
                : core->recorder->paused         ? UINT64_MAX
                : core->sampler.due < window_end ? core->sampler.due
                                                 : window_end;
}

void core_attend(struct core_recorder *core)
{
    if (core->wait.open)
        waits_charge(core);
    if (core->pass.open)
        pass_add_segment(core);
    if (!core->recorder->paused && core->counters->instructions >= core->sampler.due)
        sampler_advance(&core->sampler, core_now(core), running_node(core));
    core_schedule(core);
}

void core_catch_up(struct core_recorder *core)
{
    frames_settle(core);
    if (core->counters->instructions >= core->due)
        core_attend(core);
}

static size_t sample_share(const struct recorder *recorder)
{
    size_t share = recorder->max_samples / recorder->core_count;
    return share > LEAST_SAMPLES ? share : LEAST_SAMPLES;
}

static void start_counting(struct core_recorder *core)
{
    union cost now = core_now(core);
    core->started_at = core->work_began = now;
    core->power_charged_to = now.ticks;
    sampler_start(&core->sampler, now, sample_share(core->recorder));
    recorder_point(core->recorder, SERIES_CLOCK_HZ, core->number, now.ticks, (int64_t)core->hz);
}

struct core_recorder *recorder_add_core(struct recorder *recorder, const struct core_counters *counters,
                                        uint64_t ticks, uint64_t hz)
{
    struct core_recorder *core = alloc_zeroed(1, sizeof *core);
    core->recorder = recorder;
    core->counters = counters;
    core->edge_use.mask = core->tally_use.mask = (1 << FIRST_CACHE_BITS) - 1;
    core->number = recorder->core_count++;
    core->hz = hz;
    core->period = ticks_per_period(hz);
    core->tick_offset = ticks - counters->cycles * core->period;
    recorder->cores[core->number] = core;
    for (unsigned i = 0; i < core->number; i++) {
        sampler_set_limit(&recorder->cores[i]->sampler, sample_share(recorder));
        core_schedule(recorder->cores[i]);
    }
    start_counting(core);
    core->thread = core->startup = track_new(core, TRACK_STARTUP);
    track_run(core->startup);
    return core;
}

struct core_recorder *recorder_core(const struct recorder *recorder, unsigned core)
{
    return core < recorder->core_count ? recorder->cores[core] : NULL;
}

static void restart_track(struct track *track)
{
    struct core_recorder *core = track->core;
    track->root = tree_add_root(core->recorder, track->id);
    track->own_at_start = track_own(track);
    track->left_at = core_now(core);
    track->activations = track->max_nesting = 0;
    histogram_clear(&track->run);
    histogram_clear(&track->latency);
    if (track->active || track == core->thread)
        track_begin_run(track);
    frames_restart(track);
    stack_restart(track);
}

void recorder_start(struct recorder *recorder)
{
    if (!recorder->paused)
        return;
    for (unsigned i = 0; i < recorder->core_count; i++) {
        struct core_recorder *core = recorder->cores[i];
        frames_settle(core);
        calls_flush(core);
        memset(core->edges, 0, (core->edge_use.mask + 1) * sizeof *core->edges);
    }
    tree_clear(&recorder->tree);
    index_map_clear(&recorder->instruction_rows);
    recorder->instructions.count = 0;
    recorder->paused = false;
    for (size_t i = 0; i < recorder->tracks.count; i++)
        restart_track(recorder->tracks.items[i]);
    for (unsigned i = 0; i < recorder->core_count; i++) {
        start_counting(recorder->cores[i]);
        masking_restart(recorder->cores[i]);
        pass_spoil(recorder->cores[i]);
    }
    if (recorder->observer.started)
        recorder->observer.started(recorder->observer.data);
}

static void add_note(struct profile *profile, const char *topic, const char *text)
{
    *ARRAY_PUSH(profile->notes) =
        (struct profile_note){profile_string(profile, topic), profile_string(profile, text)};
}

void note_limit(struct recorder *recorder, enum limit limit, const char *format, ...)
{
    if (recorder->limits_noted & 1u << limit)
        return;
    recorder->limits_noted |= 1u << limit;
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add_note(recorder->profile, "limit", text);
}

void recorder_note(struct recorder *recorder, const char *topic, const char *text)
{
    struct profile *profile = recorder->profile;
    for (size_t i = 0; i < profile->notes.count; i++)
        if (strcmp(profile->notes.items[i].text, text) == 0 &&
            strcmp(profile->notes.items[i].topic, topic) == 0)
            return;
    if (profile->notes.count < MAX_NOTES)
        add_note(profile, topic, text);
    else
        note_limit(recorder, LIMIT_NOTES, "Only the first %d notes were kept.", MAX_NOTES);
}

void recorder_span(struct recorder *recorder, enum marker_kind kind, uint64_t start_ticks, uint64_t ticks,
                   const char *text)
{
    if (recorder->paused)
        return;
    if (recorder->marker_counts[kind] == MAX_MARKERS) {
        note_limit(recorder, LIMIT_MARKERS, "The timeline shows only the first %d markers of each kind.",
                   MAX_MARKERS);
        return;
    }
    recorder->marker_counts[kind]++;
    char *cut = strlen(text) > MAX_MARKER_TEXT ? alloc_printf("%.*s...", MAX_MARKER_TEXT, text) : NULL;
    struct profile *profile = recorder->profile;
    *ARRAY_PUSH(profile->markers) =
        (struct profile_marker){kind, start_ticks, ticks, profile_string(profile, cut ? cut : text)};
    free(cut);
}

void recorder_marker(struct recorder *recorder, enum marker_kind kind, uint64_t ticks, const char *text)
{
    recorder_span(recorder, kind, ticks, 0, text);
}

void recorder_point(struct recorder *recorder, enum series_kind kind, uint32_t owner, uint64_t ticks,
                    int64_t value)
{
    if (!recorder->paused)
        series_add(&recorder->series, kind, owner, ticks, value);
}

void recorder_add_instruction(struct recorder *recorder, uint32_t address, union cost cost)
{
    if (recorder->paused || cost_is_zero(cost))
        return;
    uint32_t index = index_map_get(&recorder->instruction_rows, address);
    if (index == INDEX_NONE) {
        enum { MAX_ADDRESSES = 1 << 20 };
        if (recorder->instructions.count == MAX_ADDRESSES) {
            note_limit(recorder, LIMIT_ADDRESSES,
                       "Instructions ran at more than %d addresses. The later ones are missing from the "
                       "figures for lines and instructions; those for functions are exact.",
                       MAX_ADDRESSES);
            return;
        }
        index = (uint32_t)recorder->instructions.count;
        index_map_set(&recorder->instruction_rows, address, index);
        ARRAY_PUSH(recorder->instructions)->address = address;
    }
    recorder->instructions.items[index].cost = cost_plus(recorder->instructions.items[index].cost, cost);
}

void recorder_observe(struct recorder *recorder, const struct recorder_observer *observer)
{
    recorder->observer = *observer;
}

const struct recorder_target *recorder_target(const struct recorder *recorder)
{
    return &recorder->target;
}

bool recorder_is_paused(const struct recorder *recorder)
{
    return recorder->paused;
}

uint64_t recorder_now(const struct recorder *recorder, unsigned core)
{
    return core_now(recorder->cores[core]).ticks;
}

union cost recorder_core_cost(const struct recorder *recorder, unsigned core)
{
    return core_now(recorder->cores[core]);
}

uint32_t recorder_running_track(const struct recorder *recorder, unsigned core)
{
    return recorder->cores[core]->running->id;
}

uint32_t recorder_thread_track(const struct recorder *recorder, unsigned core)
{
    return recorder->cores[core]->thread->id;
}
