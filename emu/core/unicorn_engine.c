#include "emu/core/unicorn_engine.h"

#include "emu/core/decode.h"
#include "emu/core/exceptions.h"
#include "emu/core/flow.h"
#include "emu/core/interpreter.h"
#include "emu/core/unicorn_cpu.h"

/* Translation costs as much as ten thousand instructions on the host, so short runs never open Unicorn. */
enum { WARM_UP_INSTRUCTIONS = 4 << 20 };
/* Going to Unicorn and back costs about as much as this many instructions save there. After a visit that did
 * not pay, the host runs for twice as many cycles as last time before the next. */
enum { BREAK_EVEN = 400, ASSIST_COST = 12, LONGEST_HOST_RUN = 1 << 18 };
/* Past these, Unicorn is opened afresh, or a block whose views keep evicting each other is left to the host.
 */
enum { MOST_TRANSLATED_BYTES = 384 << 10, MOST_TRANSLATIONS = 64 };

/* In host instructions: what Unicorn saves on an instruction, and what it adds to a block and to a call or
 * return. The code's shape is looked at again after this many cycles. */
enum { INSTRUCTION_SAVING = 6, BLOCK_COST = 20, TRANSFER_COST = 100, CYCLES_BETWEEN_LOOKS = 1 << 15 };

enum outcome {
    RUNNING,
    BEFORE_BLOCK, /* stopped between blocks, with `next` to run */
    INSIDE_BLOCK, /* stopped before `step` of the running block */
};

struct unicorn_engine {
    struct unicorn_cpu cpu;
    bool running, unavailable;
    /* The segment that is running, or NULL if the block is a single one that needs nothing from the hook. */
    const struct segment *segment;
    uint32_t entry_sp;
    enum outcome outcome;
    struct block *next;
    unsigned step;
    struct block *entrance; /* an empty block that leads to the first one */
    uint64_t assists, host_run, host_until, next_look;
};

static bool is_plain(const struct rewrite *plan)
{
    return plan->segment_count == 1 && !plan->segments->aligned && plan->segments->host_step == NO_STEP &&
           !plan->sp_is_unknown;
}

static bool is_eligible(struct core *core, struct block *block)
{
    const struct processor *p = &core->processor;
    if (!block->rewrite) {
        block->rewrite = rewrite_plan(core, block);
        block->fall_through = block->rewrite->always_branches ? 1 : block->end;
        block->sp_change = block->rewrite->sp_change;
    }
    const struct rewrite *plan = block->rewrite;
    return plan->possible && block->permitted == p->protection.key &&
           !(plan->divides && p->cpu.trap_divide_by_zero) &&
           !(plan->accesses_memory && (p->cpu.trap_unaligned || !unicorn_cpu_handles_memory())) &&
           !(plan->reloads_base && p->protection.key) &&
           p->cpu.r[REG_SP] - block->sp_depth >= p->cpu.stack_limit;
}

static void forget_translation(struct core *core, struct block *block)
{
    if (block->rewrite && block->rewrite->translated) {
        block->rewrite->translated = false;
        core->generation += UINT64_C(1) << 32;
    }
}

static bool translate(struct core *core, struct block *block)
{
    struct rewrite *plan = block->rewrite;
    plan->possible = ++plan->translations <= MOST_TRANSLATIONS;
    /* Last first: a segment's translation may cover the start of the next, and would be removed with it. */
    for (unsigned i = plan->segment_count; i-- > 0 && plan->possible;) {
        struct block *rival = block_cache_find(&core->blocks, plan->segments[i].address, 0);
        if (rival && rival->end != block->end)
            forget_translation(core, rival);
        plan->possible = unicorn_cpu_translate(&core->unicorn->cpu, plan, &plan->segments[i]);
    }
    plan->translated = plan->possible;
    return plan->translated;
}

static void stop(struct unicorn_engine *engine, enum outcome outcome)
{
    engine->outcome = outcome;
    unicorn_cpu_stop(&engine->cpu);
}

static void stop_inside(struct unicorn_engine *engine, unsigned step)
{
    engine->step = step;
    stop(engine, INSIDE_BLOCK);
}

static void begin_segment(struct core *core, const struct segment *segment, uint32_t size)
{
    struct unicorn_engine *engine = core->unicorn;
    bool right_view = size == segment->size && !engine->cpu.translated_unseen, aligned = true;
    for (uint32_t left = segment->aligned; left; left &= left - 1)
        aligned &= unicorn_cpu_register(&engine->cpu, (unsigned)__builtin_ctz(left)) % 4 == 0;
    engine->segment = segment;
    core->in_segments = true;
    engine->assists++;
    if (!right_view)
        forget_translation(core, core->block);
    if (!right_view || !aligned)
        stop_inside(engine, segment->first_step);
}

/* Runs the instruction that a segment left to the host. Returns false if it trapped. */
static bool assist(struct core *core, const struct segment *segment)
{
    struct unicorn_engine *engine = core->unicorn;
    struct cpu *cpu = &core->processor.cpu;
    uint32_t sp_at_end = cpu->r[REG_SP];
    /* A saturating instruction changes Q, which travels with the other flags. */
    uint32_t flags = segment->saturates ? USES_FLAGS : 0;
    unicorn_cpu_fetch(&engine->cpu, (segment->reads | segment->writes | flags) & ~(1U << REG_SP));
    cpu->r[REG_SP] = engine->entry_sp + (uint32_t)segment->sp_offset;
    cpu->r[REG_PC] = core->block->end;
    if (block_run_step(cpu, core->block, segment->host_step))
        return false;
    unicorn_cpu_send(&engine->cpu, segment->writes | flags);
    if (!(segment->writes & 1U << REG_SP))
        cpu->r[REG_SP] = sp_at_end;
    return true;
}

/* Deals with the end of a segment. Returns whether the block is over and has arrived at `address`. */
static bool end_segment(struct core *core, uint32_t address, uint32_t size)
{
    struct unicorn_engine *engine = core->unicorn;
    const struct segment *segment = engine->segment;
    const struct rewrite *plan = core->block->rewrite;
    if (segment->host_step != NO_STEP && !assist(core, segment)) {
        stop_inside(engine, segment->host_step);
        return false;
    }
    if (segment + 1 < plan->segments + plan->segment_count) {
        begin_segment(core, segment + 1, size);
        return false;
    }
    engine->segment = NULL;
    core->in_segments = false;
    if (plan->sp_is_unknown)
        unicorn_cpu_fetch(&engine->cpu, 1U << REG_SP);
    uint32_t target = core->processor.cpu.r[REG_PC] & ~1U;
    if (segment->host_step == NO_STEP || target == address)
        return true;
    /* The translation at `address` is not going to run, so it must not be taken for the next one's. */
    if (engine->cpu.translated_unseen)
        forget_translation(core, block_cache_get(core, address, 0));
    engine->assists += 4;
    unicorn_cpu_jump(&engine->cpu, target);
    return false;
}

__attribute__((noinline)) static void go_on_with_checks(struct core *core, uint32_t address, uint32_t size)
{
    struct unicorn_engine *engine = core->unicorn;
    struct block *block = core->block;
    if (engine->segment && !end_segment(core, address, size))
        return;
    unsigned taken = address != block->fall_through;
    struct block *next = flow_leave(core, block, taken, address);
    if (engine->cpu.translated_unseen)
        forget_translation(core, next);
    bool ready =
        core->counters.cycles < core->processor.due && is_eligible(core, next) && next->rewrite->translated;
    /* The watches of the first block were visited before Unicorn started. */
    if (!ready || (block != engine->entrance && !flow_passes_watches(core, next))) {
        engine->next = next;
        stop(engine, BEFORE_BLOCK);
        return;
    }
    flow_enter(core, next);
    engine->entry_sp = core->processor.cpu.r[REG_SP];
    core->processor.cpu.r[REG_SP] += (uint32_t)next->sp_change;
    if (!is_plain(next->rewrite))
        begin_segment(core, next->rewrite->segments, size);
    else
        flow_open_shortcut(core, block->rewrite && is_plain(block->rewrite) ? block : NULL, taken, next,
                           ON_UNICORN);
}

/* These are apart so that the hook itself needs no stack frame. */

__attribute__((noinline)) static void on_call(struct core *core, uint32_t address, uint32_t size)
{
    if (UNLIKELY(core->in_segments) || !flow_try_call(core, core->block, address, ON_UNICORN))
        go_on_with_checks(core, address, size);
}

__attribute__((noinline)) static void on_return(struct core *core, uint32_t address, uint32_t size)
{
    if (UNLIKELY(core->in_segments) || !flow_try_return(core, core->block, address, ON_UNICORN))
        go_on_with_checks(core, address, size);
}

static void on_block(struct uc_struct *uc, uint64_t wide_address, uint32_t size, void *data)
{
    (void)uc;
    struct core *core = data;
    struct block *block = core->block;
    uint32_t address = (uint32_t)wide_address;
    if (address == block->fall_through) {
        if (flow_try_branch(core, &block->exits[0], address, ON_UNICORN))
            return;
    } else if (flow_try_branch(core, &block->exits[1], address, ON_UNICORN)) {
        return;
    } else if (block->exits[1].events == EXIT_CALL) {
        on_call(core, address, size);
        return;
    } else if (block->exits[1].events == EXIT_RETURN) {
        on_return(core, address, size);
        return;
    }
    go_on_with_checks(core, address, size);
}

/* Unicorn gave up at a load or store, which the host now does again. */
static void redo_access(struct core *core, uint32_t pc)
{
    struct processor *p = &core->processor;
    const struct block *block = core->block;
    uint32_t page = core->unicorn->cpu.refused_page, word = 0;
    unsigned step = 0;
    while (step + 1 < block->step_count && block->steps[step].address != pc)
        step++;
    if (block->rewrite->reloads_base && decode_fetch(p->bus, p->number, pc, &word) &&
        rewrite_reloads_base(word)) {
        uint32_t *base = &p->cpu.r[word >> 16 & 15], offset = (word >> 23 & 1 ? 4 : -4U) * (word & 0xFF);
        if (*base + offset - page >= PAGE_BYTES)
            *base = page - 4 - offset;
    }
    interpreter_finish_block(core, step);
}

/* Unicorn ended the block but could not fetch the next: an exception return, or a jump out of its memory. */
static void finish_branch(struct core *core, uint32_t target)
{
    struct unicorn_engine *engine = core->unicorn;
    const struct segment *segment = engine->segment;
    const struct rewrite *plan = core->block->rewrite;
    if (segment && segment->host_step != NO_STEP)
        interpreter_finish_block(core, segment->host_step);
    else if (segment && segment + 1 < plan->segments + plan->segment_count)
        interpreter_finish_block(core, segment[1].first_step);
    else
        interpreter_finish_branch(core, target, plan->always_branches || target != (core->block->end | 1));
}

static void visit(struct core *core, struct block *block)
{
    struct unicorn_engine *engine = core->unicorn;
    struct block *entrance = engine->entrance;
    entrance->fall_through = block->address;
    entrance->last_address = core->last_address;
    entrance->steps = block->steps;
    entrance->exits[0] = (struct exit){.to = block, .countdown = UINT32_MAX};
    core->block = entrance;

    core->in_segments = false;
    engine->segment = NULL;
    engine->outcome = RUNNING;
    engine->running = true;
    uint64_t before = core->counters.instructions;
    uint32_t pc = unicorn_cpu_run(&engine->cpu, block->address);
    engine->running = false;
    core->machine->unicorn_instructions += core->counters.instructions - before;

    if (core->block == entrance) {
        /* Nothing ran, so the host takes this block. */
        interpreter_step(core, block, block->step_count, NULL);
    } else if (engine->outcome == BEFORE_BLOCK) {
        flow_pause(core, engine->next);
        core->processor.thumb = pc & 1;
    } else if (engine->outcome == INSIDE_BLOCK) {
        interpreter_finish_block(core, engine->step);
    } else if (engine->cpu.access_refused) {
        redo_access(core, pc & ~1U);
    } else if (pc == core->block->address && engine->cpu.invalid) {
        flow_pause(core, core->block);
        core->processor.thumb = false;
    } else {
        finish_branch(core, pc);
    }
}

void unicorn_engine_forget(struct core *core)
{
    if (!core->unicorn)
        return;
    unicorn_cpu_close(&core->unicorn->cpu);
    for (size_t i = 0; i < core->blocks.all.count; i++)
        forget_translation(core, core->blocks.all.items[i]);
}

static bool prepare(struct core *core, struct block *block)
{
    struct unicorn_engine *engine = core->unicorn;
    if (!is_eligible(core, block))
        return false;
    if (engine->cpu.translated_bytes > MOST_TRANSLATED_BYTES)
        unicorn_engine_forget(core);
    if (!engine->cpu.uc && !unicorn_cpu_open(&engine->cpu, &core->processor, on_block, core)) {
        engine->unavailable = true;
        return false;
    }
    return block->rewrite->translated || translate(core, block);
}

static bool suits_unicorn(const struct core *core)
{
    struct history_shape shape = history_shape(&core->history);
    return shape.instructions * INSTRUCTION_SAVING >
           shape.blocks * BLOCK_COST + shape.transfers * TRANSFER_COST;
}

bool unicorn_engine_run(struct core *core, struct block *block)
{
    enum machine_engine choice = core->machine->settings.engine;
    if (choice == ENGINE_HOST ||
        (choice == ENGINE_AUTO &&
         core->counters.instructions - core->skipped_instructions < WARM_UP_INSTRUCTIONS))
        return false;
    if (!core->unicorn) {
        core->unicorn = alloc_zeroed(1, sizeof *core->unicorn);
        core->unicorn->entrance = alloc_zeroed(1, sizeof *core->unicorn->entrance);
    }
    struct unicorn_engine *engine = core->unicorn;
    if (engine->unavailable)
        return false;
    if (choice == ENGINE_AUTO && core->counters.cycles >= engine->next_look) {
        engine->next_look = core->counters.cycles + CYCLES_BETWEEN_LOOKS;
        if (engine->host_until < engine->next_look && !suits_unicorn(core))
            engine->host_until = engine->next_look;
    }
    if (choice == ENGINE_AUTO)
        core_limit_run(core, engine->next_look - core->counters.cycles);
    if (core->counters.cycles < engine->host_until) {
        core_limit_run(core, engine->host_until - core->counters.cycles);
        return false;
    }
    uint64_t before = core->counters.instructions;
    bool ready = prepare(core, block);
    engine->assists = 0;
    if (ready)
        visit(core, block);
    bool paid = core->counters.instructions - before >= BREAK_EVEN + engine->assists * ASSIST_COST;
    if (paid || choice == ENGINE_UNICORN)
        engine->host_run = 0;
    else if (engine->host_run < LONGEST_HOST_RUN)
        engine->host_run = engine->host_run * 2 + 1;
    engine->host_until = core->counters.cycles + engine->host_run;
    if (!ready)
        core_limit_run(core, engine->host_run + 1);
    return ready;
}

uint32_t unicorn_engine_register(const struct core *core, unsigned number)
{
    if (core->unicorn && core->unicorn->running)
        return unicorn_cpu_register(&core->unicorn->cpu, number);
    return core->processor.cpu.r[number];
}

void unicorn_engine_pages_changed(struct unicorn_engine *engine)
{
    if (engine && engine->cpu.uc) {
        engine->cpu.pages_stale = true;
        processor_interrupt_blocks(engine->cpu.processor);
    }
}

void unicorn_engine_close(struct unicorn_engine *engine)
{
    if (engine) {
        unicorn_cpu_close(&engine->cpu);
        free(engine->entrance);
    }
    free(engine);
}
