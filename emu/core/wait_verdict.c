#include "emu/core/wait_verdict.h"

/* While timers run, something might still end these loops, so each gets this long. */
#define UNMODELLED_POLL_LIMIT (100 * TICKS_PER_MS)
#define FAULT_SPIN_LIMIT TICKS_PER_SECOND

enum { LOCALS_BYTES = 512 };

/* Whether a load from memory is of something that other code may change. */
static bool reads_shared_variable(const struct core *core, const struct loop_pass *pass,
                                  const struct loop_access *load, const struct loop_step *step)
{
    const struct processor *p = &core->processor;
    const struct bus_memory *memory = bus_memory_at(p->bus, p->number, load->is.address);
    bool is_literal = step->op.n == REG_ZERO || step->facts.flow != FLOW_NONE;
    bool is_local = (step->op.n == REG_SP || step->op.n == 7) &&
                    load->is.address - pass->states[load->step].r[REG_SP] < LOCALS_BYTES;
    if (is_literal || is_local || !memory || memory->read_only)
        return false;
    for (const struct loop_access *other = pass->accesses; other < pass->accesses + pass->access_count;
         other++)
        if (other->write && other->is.address == load->is.address)
            return false;
    return true;
}

struct wait_cause wait_find_cause(const struct core *core, const struct loop_pass *pass,
                                  const struct loop_step *steps, bool counts)
{
    struct wait_cause cause = {.kind = counts ? WAIT_DELAY : WAIT_SPIN};
    bool all_unmodelled = true;
    for (const struct loop_access *load = pass->accesses; load < pass->accesses + pass->access_count;
         load++) {
        if (load->write || !(load->device || reads_shared_variable(core, pass, load, &steps[load->step])))
            continue;
        all_unmodelled &= load->is.unmodelled;
        /* A pointer is loaded before what it points to, so the last read is the telling one. */
        if (load->device || (!counts && !cause.poll.is_register)) {
            cause.kind = load->device ? WAIT_REGISTER : WAIT_VARIABLE;
            cause.poll = (struct stuck_poll){core->processor.number, steps[load->step].address,
                                             load->is.address,       load->is.size,
                                             load->is.value,         load->device};
        }
    }
    cause.only_unmodelled = cause.poll.is_register && all_unmodelled;
    return cause;
}

static bool nothing_else_can_act(const struct core *core)
{
    const struct machine *machine = core->machine;
    for (unsigned i = 0; i < machine->core_count; i++) {
        const struct core *other = machine->cores[i];
        if (other != core &&
            (other->released || (other->state == CORE_RUNNING && wait_quiet_until(other) != TICKS_NEVER)))
            return false;
    }
    return scheduler_exhausted(&machine->scheduler);
}

/* Time in this same loop, across interrupts. */
static uint64_t time_under_suspicion(struct core *core)
{
    struct wait_detector *wait = &core->wait;
    if (wait->suspect != wait->closer->last_address) {
        wait->suspect = wait->closer->last_address;
        wait->suspect_since = core_time(core);
    }
    return core_time(core) - wait->suspect_since;
}

bool wait_resolve_endless(struct core *core, const struct wait_cause *cause)
{
    struct machine *machine = core->machine;
    unsigned exception = core->processor.exception;
    bool polls = cause->kind == WAIT_REGISTER || cause->kind == WAIT_VARIABLE,
         alone = nothing_else_can_act(core);
    bool in_fault = exception >= EXCEPTION_HARD_FAULT && exception <= EXCEPTION_SECURE_FAULT &&
                    cause->kind != WAIT_REGISTER;
    if (cause->poll.is_register && (alone || cause->only_unmodelled) && machine->chip.unstick &&
        machine->chip.unstick(machine->chip.chip, &cause->poll))
        return true;

    if (in_fault && (alone || time_under_suspicion(core) >= FAULT_SPIN_LIMIT)) {
        core_stop(core, STOP_LOCKUP, "a fault handler spins for ever");
    } else if (cause->only_unmodelled ? alone || time_under_suspicion(core) >= UNMODELLED_POLL_LIMIT
                                      : alone && polls && !machine->settings.idle_stop_ticks) {
        core_stop(core, STOP_ENDLESS_POLL, "a poll that nothing will ever end");
        machine->stop.poll = cause->poll;
    } else if (alone && !machine->settings.idle_stop_ticks) {
        core_stop(core, STOP_ASLEEP, "the core spins, and nothing can interrupt it");
    }
    return machine->stop.kind != STOP_NONE;
}
