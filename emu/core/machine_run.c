/* The main loop: it shares time between the cores and the scheduler, and applies the limits. */
#include "emu/core/core.h"
#include "emu/core/sleep.h"

/* One core may get this many of its cycles ahead of the other. */
enum { CORE_LEAD_CYCLES = 1024 };
/* The host is asked whether to stop after this much work: a cycle counts 1, and a turn of the loop more. */
enum { POLL_WORK = 1 << 21, WORK_PER_TURN = 128 };

/* Ticks last seven days; this leaves room for any deadline that is set near the end. */
#define LONGEST_TIME (TICKS_PER_SECOND * 60 * 60 * 24 * 7)

static void on_time_limit(void *device)
{
    machine_stop(device, STOP_TIME, 0, "the virtual time limit was reached");
}

static void on_idle_check(void *device)
{
    struct machine *machine = device;
    bool idle = true;
    for (unsigned i = 0; i < machine->core_count; i++) {
        struct core *core = machine->cores[i];
        uint64_t now = machine->scheduler.now, time = core_time(core);
        uint64_t total = core->idle_ticks + wait_open_ticks(core) +
                         (core->state != CORE_RUNNING && now > time ? now - time : 0);
        idle &= core->state == CORE_IN_RESET || total - core->idle_ticks_seen >= TICKS_PER_MS / 100 * 99;
        core->idle_ticks_seen = total;
    }
    machine->idle_run_ticks = idle ? machine->idle_run_ticks + TICKS_PER_MS : 0;
    if (machine->idle_run_ticks >= machine->settings.idle_stop_ticks)
        machine_stop(machine, STOP_IDLE, 0, "the firmware went idle");
    scheduler_at(&machine->scheduler, &machine->idle_check, machine->scheduler.now + TICKS_PER_MS);
}

static void reset(struct machine *machine)
{
    for (unsigned i = 1; i < machine->core_count; i++) {
        struct core *core = machine->cores[i];
        if (core->state == CORE_IN_RESET)
            continue;
        core_reset(core, core->vector_table);
        core->state = CORE_IN_RESET;
        core->sleep.mode = POWER_STANDBY;
    }
    sleep_catch_up(machine->cores[0], true);
    if (machine->chip.reset)
        machine->chip.reset(machine->chip.chip);
    core_reset(machine->cores[0], machine->vector_table);
}

/* Does what devices asked for while a block was running. */
static void serve_devices(struct machine *machine)
{
    if (machine->reset_cause) {
        machine_marker(machine, MARKER_RESET, machine->reset_cause);
        free(machine->reset_cause);
        machine->reset_cause = NULL;
        reset(machine);
    }
    for (unsigned i = 0; i < machine->core_count; i++) {
        struct core *core = machine->cores[i];
        if (core->next_hz != core->hz)
            sleep_apply_frequency(core);
        if (core->released)
            core_reset(core, core->vector_table);
        core->released = false;
        if (core->state == CORE_ASLEEP)
            sleep_end_if_woken(core);
    }
}

/* The running core that is furthest behind, and the other one if it is running too. */
static struct core *earliest_core(const struct machine *machine, struct core **other)
{
    struct core *first = machine->cores[0]->state == CORE_RUNNING ? machine->cores[0] : NULL;
    struct core *second =
        machine->core_count > 1 && machine->cores[1]->state == CORE_RUNNING ? machine->cores[1] : NULL;
    bool swap = second && (!first || core_time(second) < core_time(first));
    *other = swap ? first : second;
    return swap ? second : first;
}

static void take_turn(struct machine *machine)
{
    struct scheduler *scheduler = &machine->scheduler;
    struct core *other = NULL, *core = earliest_core(machine, &other);
    uint64_t horizon = scheduler_next(scheduler), now = core ? core_time(core) : horizon;
    if (!core && scheduler_exhausted(scheduler) && !machine->settings.idle_stop_ticks) {
        machine_stop(machine, STOP_ASLEEP, 0, "the core is asleep, and nothing can wake it");
    } else if (now >= horizon) {
        machine->disturbances++;
        scheduler_advance(scheduler, now);
    } else {
        if (other) {
            uint64_t lead = core_time(other) + CORE_LEAD_CYCLES * core->period,
                     quiet = wait_quiet_until(other);
            if (quiet > lead && wait_is_open(&core->wait))
                lead = quiet;
            horizon = lead < horizon ? lead : horizon;
        }
        if (now > scheduler->now)
            scheduler->now = now;
        uint64_t before = core->counters.cycles;
        machine->running = core;
        core_run(core, horizon);
        if (other && !wait_is_quiet(&core->wait))
            wait_disturb(&other->wait);
        machine->work_since_poll +=
            wait_is_open(&core->wait) && !machine->settings.step_waits ? 0 : core->counters.cycles - before;
    }
}

static void finish(struct machine *machine)
{
    for (unsigned i = 0; i < machine->core_count; i++)
        if (machine->cores[i]->state == CORE_RUNNING && core_time(machine->cores[i]) > machine->scheduler.now)
            machine->scheduler.now = core_time(machine->cores[i]);
    for (unsigned i = 0; i < machine->core_count; i++) {
        struct core *core = machine->cores[i];
        wait_end(core);
        sleep_catch_up(core, true);
        block_cache_harvest(core, true);
    }
    machine->stop.pc = machine->cores[machine->stop.core]->processor.pc;
}

const struct machine_stop *machine_run(struct machine *machine, uint32_t vector_table)
{
    const struct machine_settings *settings = &machine->settings;
    if (!machine->recorder) {
        /* The cores' hot path then needs no test for whether there is one. */
        struct recorder_target target = machine_recorder_target(machine);
        machine->recorder =
            recorder_open(machine->program, &target, &(struct recorder_settings){.paused = true});
        machine->owns_recorder = true;
    }
    machine->time_limit = (struct event){.fire = on_time_limit, .device = machine, .background = true};
    machine->idle_check = (struct event){.fire = on_idle_check, .device = machine, .background = true};
    scheduler_at(&machine->scheduler, &machine->time_limit,
                 settings->max_ticks && settings->max_ticks < LONGEST_TIME ? settings->max_ticks
                                                                           : LONGEST_TIME);
    scheduler_at(&machine->scheduler, &machine->idle_check,
                 settings->idle_stop_ticks ? TICKS_PER_MS : TICKS_NEVER);
    machine->vector_table = vector_table;
    reset(machine);

    for (serve_devices(machine); !machine->stop.kind; serve_devices(machine)) {
        take_turn(machine);
        machine->work_since_poll += WORK_PER_TURN;
        if (machine->work_since_poll < POLL_WORK)
            continue;
        machine->work_since_poll = 0;
        if (machine->host.should_stop && machine->host.should_stop(machine->host.host))
            machine_stop(machine, STOP_REQUESTED, 0, "");
    }
    finish(machine);
    return &machine->stop;
}
