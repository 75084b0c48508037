#include "emu/core/fusion.h"

#include "emu/core/flow.h"
#include "emu/isa/thumb/thumb.h"

/* Whatever needs a check is left to the block's ordinary handlers, from the same instruction on. */
__attribute__((noinline)) INSN_HANDLER(go_back_to_plain)
{
    const struct block *block = core_of(cpu)->block;
    const struct insn *plain = &block->ops[block->steps[op->step].first_op];
    return plain->run(cpu, plain);
}

ALWAYS_INLINE bool transfer(struct cpu *cpu, const struct insn *op, enum thumb_form form)
{
    bool store = form == FORM_STR || form == FORM_STRB, word = form == FORM_LDR || form == FORM_STR;
    uint32_t base = cpu->r[op->n];
    uint8_t *host =
        cpu_span(cpu, base + op->imm + (word ? 0 : cpu->r[op->m]), word ? 4 : 1, word ? 4 : 1, store);
    if (UNLIKELY(!host))
        return false;
    if (!word)
        cpu->r[op->n] = base + op->imm2;
    if (store)
        memcpy(host, &cpu->r[op->d], word ? 4 : 1);
    else if (word)
        memcpy(&cpu->r[op->d], host, 4);
    else
        cpu->r[op->d] = *host;
    return true;
}

/* Returns false, having done nothing, if the instruction needs its ordinary handler. */
ALWAYS_INLINE bool perform(struct cpu *cpu, const struct insn *op, enum thumb_form form)
{
    if (form >= FORM_LDR)
        return transfer(cpu, op, form);
    uint32_t a = cpu->r[op->n], b = form == FORM_ADD || form == FORM_MOVS ? op->imm : cpu->r[op->m] + op->imm;
    uint32_t result = form == FORM_SUBS ? a - b : a + b;
    if (form == FORM_SUBS || form == FORM_ADDS) {
        cpu->carry = form == FORM_SUBS ? a >= b : result < a;
        cpu->overflow = (form == FORM_SUBS ? a ^ b : ~(a ^ b)) & (a ^ result);
    }
    if (form != FORM_ADD)
        cpu->negative = cpu->nonzero = result;
    cpu->r[op->d] = result;
    return true;
}

ALWAYS_INLINE const struct insn *run_group(struct cpu *cpu, const struct insn *op, enum thumb_form first,
                                           enum thumb_form second, enum thumb_form third)
{
    if (!perform(cpu, op, first))
        return go_back_to_plain(cpu, op);
    if (!perform(cpu, op + 1, second))
        return go_back_to_plain(cpu, op + 1);
    if (third == FORM_OTHER)
        return insn_next(cpu, op + 1);
    return perform(cpu, op + 2, third) ? insn_next(cpu, op + 2) : go_back_to_plain(cpu, op + 2);
}

/* Without a branch, since the conditions of IT blocks are the hardest for the host to predict. */
ALWAYS_INLINE const struct insn *add_if(struct cpu *cpu, const struct insn *op, unsigned condition)
{
    uint32_t keep = (uint32_t)thumb_condition_holds(cpu, condition) - 1;
    cpu->r[op->d] = (cpu->r[op->d] & keep) | ((cpu->r[op->n] + op->imm) & ~keep);
    return insn_next(cpu, op);
}

ALWAYS_INLINE const struct insn *leave_by(struct cpu *cpu, const struct insn *op, unsigned taken)
{
    struct core *core = core_of(cpu);
    struct exit *exit = &core->block->exits[taken];
    uint64_t cycles = core->counters.cycles + exit->chained_cycles;
    if (LIKELY(cycles < core->processor.due)) {
        if (LIKELY(--exit->countdown)) {
            struct block *next = exit->to;
            core->counters.cycles = cycles;
            core->counters.instructions += exit->cost.instructions;
            if (taken)
                history_add(&core->history, core->block->last_address, op->imm - 1);
            core->block = next;
            return next->entry->run(cpu, next->entry);
        }
        exit->countdown = 1;
    }
    if (taken)
        cpu->r[REG_PC] = op->imm;
    return NULL;
}

ALWAYS_INLINE const struct insn *branch_if(struct cpu *cpu, const struct insn *op, bool taken)
{
    if (taken)
        return leave_by(cpu, op, 1);
    return leave_by(cpu, op, 0);
}

ALWAYS_INLINE const struct insn *subtract_and_branch(struct cpu *cpu, const struct insn *op,
                                                     unsigned condition)
{
    perform(cpu, op, FORM_SUBS);
    return branch_if(cpu, op + 1, thumb_condition_holds(cpu, condition));
}

INSN_HANDLER(branch_if_zero)
{
    return branch_if(cpu, op, cpu->r[op->n] == 0);
}

INSN_HANDLER(branch_if_nonzero)
{
    return branch_if(cpu, op, cpu->r[op->n] != 0);
}

INSN_HANDLER(end_loop)
{
    if (UNLIKELY((cpu->fpscr & FPSCR_LTPSIZE_MASK) != LTPSIZE_OFF << FPSCR_LTPSIZE_SHIFT))
        return go_back_to_plain(cpu, op);
    if (cpu->r[REG_LR] <= 1)
        return leave_by(cpu, op, 0);
    cpu->r[REG_LR]--;
    return leave_by(cpu, op, 1);
}

/* A target without its Thumb bit matches no block, since 1 is taken from it. */
ALWAYS_INLINE const struct insn *go_to(struct cpu *cpu, const struct insn *op, uint32_t target, bool calls)
{
    struct core *core = core_of(cpu);
    if (calls ? flow_try_call(core, core->block, target - 1) : flow_try_return(core, core->block, target - 1))
        return core->block->entry->run(cpu, core->block->entry);
    return thumb_exchange(cpu, op, target);
}

INSN_HANDLER(call)
{
    cpu->r[REG_LR] = op->imm2;
    return go_to(cpu, op, op->imm, true);
}

INSN_HANDLER(call_register)
{
    uint32_t target = cpu->r[op->m];
    cpu->r[REG_LR] = op->imm2;
    return go_to(cpu, op, target, true);
}

INSN_HANDLER(return_to_link)
{
    return go_to(cpu, op, cpu->r[REG_LR], false);
}

INSN_HANDLER(pop_and_return)
{
    const uint8_t *host = cpu_span(cpu, cpu->r[REG_SP], op->y, 4, false);
    if (UNLIKELY(!host))
        return go_back_to_plain(cpu, op);
    cpu->r[REG_SP] += op->y;
    for (uint32_t left = op->imm & ~(1U << REG_PC); left; left &= left - 1, host += 4)
        memcpy(&cpu->r[__builtin_ctz(left)], host, 4);
    uint32_t target = 0;
    memcpy(&target, host, 4);
    return go_to(cpu, op, target, false);
}

INSN_HANDLER(fall_through)
{
    return leave_by(cpu, op, 0);
}

/* clang-format off */
#define EACH_CONDITION(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14)
#define CONDITIONAL_HANDLERS(c) \
    INSN_HANDLER(add_if_##c) { return add_if(cpu, op, c); } \
    INSN_HANDLER(branch_##c) { return branch_if(cpu, op, thumb_condition_holds(cpu, c)); } \
    INSN_HANDLER(subtract_and_branch_##c) { return subtract_and_branch(cpu, op, c); }
EACH_CONDITION(CONDITIONAL_HANDLERS)

#define CONDITIONAL_ROW(c) {add_if_##c, branch_##c, subtract_and_branch_##c},
static const struct { insn_handler *add, *branch, *subtract_and_branch; } by_condition[] = {EACH_CONDITION(CONDITIONAL_ROW)};

/* Any two forms make a group, and the commonest four may add a third. A macro cannot expand inside itself. */
#define EACH_FIRST(X) X(ADD) X(MOVS) X(ADDS) X(SUBS) X(LDR) X(STR) X(LDRB) X(STRB)
#define EACH_SECOND(X, a) X(a, ADD) X(a, MOVS) X(a, ADDS) X(a, SUBS) X(a, LDR) X(a, STR) X(a, LDRB) X(a, STRB)
#define EACH_THIRD(X, a, b) X(a, b, OTHER) X(a, b, ADD) X(a, b, SUBS) X(a, b, LDR) X(a, b, STR)

#define GROUP(a, b, c) INSN_HANDLER(a##_##b##_##c) { return run_group(cpu, op, FORM_##a, FORM_##b, FORM_##c); }
#define GROUPS_OF_PAIR(a, b) EACH_THIRD(GROUP, a, b)
#define GROUPS(a) EACH_SECOND(GROUPS_OF_PAIR, a)
EACH_FIRST(GROUPS)

#define CELL(a, b, c) [FORM_##a][FORM_##b][FORM_##c] = a##_##b##_##c,
#define CELLS_OF_PAIR(a, b) EACH_THIRD(CELL, a, b)
#define CELLS(a) EACH_SECOND(CELLS_OF_PAIR, a)
static insn_handler *const groups[FORM_COUNT][FORM_COUNT][FORM_COUNT] = {EACH_FIRST(CELLS)};
/* clang-format on */

enum { MAX_OPS = UINT8_MAX + 1 };

struct fuser {
    const struct block *block;
    unsigned count;
    struct insn ops[MAX_OPS], simple[MAX_OPS]; /* as decoded, and in the operands of their forms */
    uint8_t forms[MAX_OPS + 2];
};

static void add_step(struct fuser *fuser, const struct step *step)
{
    const struct insn *plain = &fuser->block->ops[step->first_op];
    unsigned count = step[1].first_op - step->first_op, at = fuser->count;
    if (step->it_state && count == 2 && thumb_is_guard(plain) &&
        thumb_form_of(plain + 1, &fuser->ops[at]) == FORM_ADD) {
        fuser->ops[fuser->count++].run = by_condition[step->it_state >> 4].add;
        return;
    }
    memcpy(&fuser->ops[at], plain, count * sizeof *plain);
    fuser->count += count;
    if (count == 1)
        fuser->forms[at] = thumb_form_of(plain, &fuser->simple[at]);
}

static void fuse_branch(struct fuser *fuser)
{
    static insn_handler *const chained[] = {
        [BRANCH_IF_ZERO] = branch_if_zero,      [BRANCH_IF_NONZERO] = branch_if_nonzero,
        [BRANCH_LOOP_END] = end_loop,           [BRANCH_CALL] = call,
        [BRANCH_CALL_REGISTER] = call_register, [BRANCH_REGISTER] = return_to_link,
        [BRANCH_POP] = pop_and_return,
    };
    struct insn *last = &fuser->ops[fuser->count - 1];
    unsigned condition = 0;
    enum thumb_branch branch = thumb_branch_of(last, &condition);
    if (chained[branch] && (branch < BRANCH_CALL || fuser->block->exits[1].events ==
                                                        (branch < BRANCH_REGISTER ? EXIT_CALL : EXIT_RETURN)))
        last->run = chained[branch];
    if (branch != BRANCH_ON_FLAGS)
        return;
    last->run = by_condition[condition].branch;
    if (fuser->count >= 2 && fuser->forms[fuser->count - 2] == FORM_SUBS) {
        last[-1] = fuser->simple[fuser->count - 2];
        last[-1].run = by_condition[condition].subtract_and_branch;
        fuser->forms[fuser->count - 2] = FORM_OTHER;
    }
}

static void fuse_groups(struct fuser *fuser)
{
    for (unsigned at = 0; at < fuser->count;) {
        const uint8_t *forms = &fuser->forms[at];
        insn_handler *const *choices = groups[forms[0]][forms[1]];
        bool of_three = forms[2] && choices[forms[2]];
        unsigned size = of_three ? 3 : choices[FORM_OTHER] ? 2 : 1;
        if (size > 1) {
            memcpy(&fuser->ops[at], &fuser->simple[at], size * sizeof *fuser->ops);
            fuser->ops[at].run = choices[of_three ? forms[2] : FORM_OTHER];
        }
        at += size;
    }
}

size_t fusion_compile(struct block *block)
{
    struct fuser *fuser = alloc_zeroed(1, sizeof *fuser);
    fuser->block = block;
    for (unsigned i = 0; i < block->step_count; i++)
        add_step(fuser, &block->steps[i]);
    if (fuser->count)
        fuse_branch(fuser);
    fuse_groups(fuser);
    fuser->ops[fuser->count++].run = fall_through;
    size_t bytes = fuser->count * sizeof *fuser->ops;
    block->entry = block->fused = memcpy(alloc_zeroed(1, bytes), fuser->ops, bytes);
    free(fuser);
    return bytes;
}
