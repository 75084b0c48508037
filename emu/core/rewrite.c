#include "emu/core/rewrite.h"

#include "emu/core/core.h"
#include "emu/core/decode.h"
#include "emu/isa/thumb/thumb.h"

struct planner {
    struct rewrite plan;
    struct segment segments[BLOCK_MAX_STEPS];
    struct patch patches[2 * BLOCK_MAX_STEPS];
    struct segment *open; /* NULL between segments */
    uint32_t changed;     /* registers whose alignment may differ from when the segment began */
};

struct instruction {
    const struct step *step;
    unsigned index;
    uint32_t word;
    struct insn op;
    struct insn_facts facts;
};

enum { BRANCH_TO_SELF = 0xE7FE, NOP = 0xBF00, IT_OF_ONE = 0xBF08, MOV_REGISTER = 0x4600 };

static void add_patch(struct planner *planner, struct patch patch)
{
    planner->patches[planner->plan.patch_count++] = patch;
    planner->open->patch_count++;
}

static void close_segment(struct planner *planner, uint32_t end)
{
    planner->open->size = end - planner->open->address;
    planner->open = NULL;
}

/* Ends the segment before `address`, with a branch to it that only this translation sees. */
static void cut(struct planner *planner, uint32_t address)
{
    if (planner->open) {
        add_patch(planner, (struct patch){address, {BRANCH_TO_SELF}, 2});
        close_segment(planner, address + 2);
    }
}

static void open_segment(struct planner *planner, const struct instruction *at)
{
    planner->open = &planner->segments[planner->plan.segment_count++];
    *planner->open = (struct segment){.address = at->step->address,
                                      .first_step = (uint8_t)at->index,
                                      .host_step = NO_STEP,
                                      .first_patch = (uint8_t)planner->plan.patch_count};
    planner->changed = 0;
    planner->plan.possible &= !at->step->it_state;
}

static uint16_t narrow_move(unsigned rd, unsigned rm)
{
    return (uint16_t)(MOV_REGISTER | (rd & 8) << 4 | rm << 3 | (rd & 7));
}

/* The 16-bit instruction that, inside an IT block, gives a select's second result; or 0. */
static uint16_t select_alternative(const struct insn *op)
{
    enum { MOV_ZERO = 0x2000, ADD_ONE = 0x1C40, MVN = 0x43C0, NEGATE = 0x4240 };
    if (!op->imm && !op->imm2 && op->m != REG_ZERO)
        return narrow_move(op->d, op->m);
    if (op->d < 8 && op->m == REG_ZERO && !op->imm)
        return (uint16_t)(MOV_ZERO | op->d << 8 | op->imm2);
    if (op->d >= 8 || op->m >= 8)
        return 0;
    return (uint16_t)((!op->imm ? ADD_ONE : op->imm2 ? NEGATE : MVN) | op->m << 3 | op->d);
}

static bool replace_select(const struct insn *op, uint16_t halfwords[2])
{
    bool keeps_second = op->d == op->m && !op->imm && !op->imm2 && op->n != REG_ZERO;
    halfwords[0] = (uint16_t)(IT_OF_ONE | (keeps_second ? op->x : op->x ^ 1) << 4);
    halfwords[1] = keeps_second ? narrow_move(op->d, op->n) : op->d == op->n ? select_alternative(op) : 0;
    return halfwords[1] != 0;
}

/* Tries to say the same in older instructions of the same size. */
static bool replace(struct planner *planner, const struct instruction *at)
{
    struct patch patch = {at->step->address, {NOP, NOP}, at->facts.size};
    bool is_select = (at->word & 0xFFF0C000) == 0xEA508000 && at->facts.reads & USES_FLAGS;
    if ((at->word & 0xFFF0FFFF) == 0xF040E001) /* DLS */
        patch.halfwords[0] = narrow_move(REG_LR, at->op.n);
    else if (at->op.run != thumb_nop && !(is_select && replace_select(&at->op, patch.halfwords)))
        return false;
    add_patch(planner, patch);
    return true;
}

/* Leaves an instruction to the host. A loop's end is expected to branch, and anything else not to. */
static void hand_over(struct planner *planner, const struct instruction *at)
{
    uint32_t end = at->step->address + at->facts.size;
    bool loops = at->facts.flow == FLOW_BRANCH && at->facts.target < end;
    uint32_t offset = (loops ? at->facts.target : end) - (at->step->address + 4);
    struct patch patch = {at->step->address, {0xE000 | (offset >> 1 & 0x7FF)}, 2};
    if (at->facts.size == 4) /* B.W, whose J bits are both set over so short a distance */
        patch = (struct patch){
            patch.address, {0xF000 | (offset >> 12 & 0x7FF), 0xB800 | (offset >> 1 & 0x7FF)}, 4};
    add_patch(planner, patch);
    planner->open->host_step = (uint8_t)at->index;
    planner->open->reads = at->facts.reads;
    planner->open->writes = at->facts.writes;
    planner->open->saturates =
        (at->word & 0xFFF00000) == 0xEA500000 && (at->word >> 16 & 1 || at->op.z == 32);
    planner->open->sp_offset = planner->plan.sp_change;
    close_segment(planner, end);
}

static bool host_can_take(const struct instruction *at)
{
    const struct insn_facts *facts = &at->facts;
    return (facts->armv81 || facts->sets_sp) && !facts->needs_fpu && !facts->accesses_memory &&
           facts->unit != UNIT_SYSTEM && facts->flow <= FLOW_BRANCH &&
           (facts->flow == FLOW_NONE || at->op.x == LTPSIZE_OFF || facts->target <= at->step->address);
}

/* Unicorn does not fault on an unaligned LDM or LDRD, so the hook looks at the base register first. */
static void require_alignment(struct planner *planner, const struct instruction *at)
{
    bool moves_pc = at->facts.transfers == 0;
    if (at->op.n == REG_SP || at->op.n == REG_ZERO) {
        planner->plan.possible &= !moves_pc || at->op.imm % 4 == 0;
        return;
    }
    if (planner->changed >> at->op.n & 1) {
        cut(planner, at->step->address);
        open_segment(planner, at);
    }
    planner->open->aligned |= 1U << at->op.n;
    planner->plan.possible &=
        !moves_pc || (at->op.imm % 4 == 0 && (at->facts.reads == 1U << at->op.n || at->op.x == 2));
}

static void plan_instruction(struct planner *planner, const struct instruction *at)
{
    struct rewrite *plan = &planner->plan;
    const struct insn_facts *facts = &at->facts;
    uint32_t address = at->step->address, end = address + facts->size;
    bool in_it = at->step->it_state != 0, crosses_page = address / PAGE_BYTES != (end - 1) / PAGE_BYTES;
    /* Unicorn ends a translation at a page's end, and before an instruction that crosses it. */
    if (planner->open && crosses_page)
        close_segment(planner, address);
    if (!planner->open)
        open_segment(planner, at);
    if (facts->needs_alignment)
        require_alignment(planner, at);

    if (!facts->host_only && !facts->sets_sp) {
        if (facts->flow != FLOW_NONE)
            close_segment(planner, end);
    } else if (in_it || crosses_page) {
        plan->possible = false;
    } else if (!replace(planner, at)) {
        plan->possible &= host_can_take(at);
        hand_over(planner, at);
    }
    if (planner->open && end / PAGE_BYTES != planner->open->address / PAGE_BYTES)
        close_segment(planner, end);

    bool only_steps_base = facts->transfers && facts->unit == UNIT_STORE;
    planner->changed |= only_steps_base ? 0 : facts->writes;
    plan->accesses_memory |= facts->accesses_memory;
    plan->divides |= facts->unit == UNIT_DIVIDE;
    plan->reloads_base |= rewrite_reloads_base(at->word);
    plan->sp_is_unknown |= in_it && facts->sp_change;
    plan->sp_change += in_it ? 0 : facts->sp_change;
    plan->always_branches =
        facts->flow != FLOW_NONE && facts->flow != FLOW_PAUSE && !facts->conditional && !in_it;
    /* Where both ways out lead to one address, the hook cannot tell which was taken. */
    plan->possible &= plan->always_branches || facts->flow == FLOW_NONE || facts->target != end;
}

struct rewrite *rewrite_plan(const struct core *core, const struct block *block)
{
    const struct processor *p = &core->processor;
    struct planner planner = {.plan.possible = !block->steps[block->step_count].it_state};
    for (unsigned i = 0; i < block->step_count && planner.plan.possible; i++) {
        struct instruction at = {.step = &block->steps[i], .index = i};
        planner.plan.possible = decode_fetch(p->bus, p->number, at.step->address, &at.word) &&
                                decode_word(at.word, at.step->address, at.step->it_state != 0,
                                            p->model.armv81, &at.op, &at.facts);
        if (planner.plan.possible)
            plan_instruction(&planner, &at);
    }
    cut(&planner, block->end);

    size_t segment_bytes = planner.plan.segment_count * sizeof(struct segment),
           patch_bytes = planner.plan.patch_count * sizeof(struct patch);
    struct rewrite *plan = alloc_zeroed(1, sizeof *plan + segment_bytes + patch_bytes);
    *plan = planner.plan;
    plan->segments = memcpy(plan + 1, planner.segments, segment_bytes);
    plan->patches = memcpy(plan->segments + plan->segment_count, planner.patches, patch_bytes);
    return plan;
}
