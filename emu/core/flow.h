/* Going from one block to the next: the path that both engines take on every block. */
#pragma once

#include "emu/core/core.h"

void flow_exit_expired(struct core *core, struct block *block, unsigned taken);
struct block *flow_link(struct core *core, struct block *block, unsigned taken, uint32_t address);
void flow_report(struct core *core, unsigned events, uint32_t return_address, struct landing to);

/* Counts a block that ran to its end and went to `address`. */
ALWAYS_INLINE void flow_count(struct core *core, struct block *block, unsigned taken, uint32_t address)
{
    struct exit *exit = &block->exits[taken];
    core->counters.instructions += exit->cost.instructions;
    core->counters.cycles += exit->cost.cycles;
    core->branches[core->branch_count % BRANCH_HISTORY].from = block->last_address;
    core->branches[core->branch_count % BRANCH_HISTORY].to = address;
    core->branch_count += taken;
    if (UNLIKELY(--exit->countdown == 0))
        flow_exit_expired(core, block, taken);
}

/* Counts it, tells the recorder what it did, and gives the next block. */
ALWAYS_INLINE struct block *flow_leave(struct core *core, struct block *block, unsigned taken,
                                       uint32_t address)
{
    const struct exit *exit = &block->exits[taken];
    flow_count(core, block, taken, address);
    struct block *next = exit->to;
    if (exit->events & (EXIT_RETURN | EXIT_INDIRECT))
        next = block_cache_recent(&core->blocks, address);
    if (UNLIKELY(next->address != address))
        next = flow_link(core, block, taken, address);
    if (exit->events) {
        struct landing to = {address, next->function};
        if (exit->events == EXIT_CALL)
            recorder_call(core->recorder, to, block->end, core->processor.cpu.r[REG_SP]);
        else if (exit->events == EXIT_RETURN)
            recorder_return(core->recorder, to, core->processor.cpu.r[REG_SP]);
        else
            flow_report(core, exit->events, block->end, to);
    }
    return next;
}

/* Whether the core may go straight on to a block. */
ALWAYS_INLINE bool flow_may_enter(const struct core *core, const struct block *block)
{
    return core->counters.cycles < core->processor.due && block->gate == core->processor.protection.key;
}

ALWAYS_INLINE void flow_enter(struct core *core, struct block *block)
{
    uint32_t lowest = core->processor.cpu.r[REG_SP] - block->sp_depth;
    core->block = block;
    if (UNLIKELY(lowest < *core->stack_mark))
        recorder_stack_grew(core->recorder, lowest);
}

/* Leaves the processor between blocks, about to run `next`. */
static inline void flow_pause(struct core *core, const struct block *next)
{
    core->last_address = core->block->last_address;
    core->processor.pc = next->steps[0].address;
    core->processor.it_state = block_it_state(next);
}
