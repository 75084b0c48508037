#include "emu/core/history.h"

static const struct block *owner(const struct exit *exit)
{
    return (const struct block *)((const char *)(exit - exit->taken) - offsetof(struct block, exits));
}

void history_describe(const struct history *history, struct machine_fault *fault)
{
    unsigned free_slots = FAULT_BRANCHES;
    uint32_t to = 0;
    for (uint8_t index = history->next - 1; index != history->next && free_slots; index--) {
        const struct exit *exit = history->exits[index];
        if (exit && exit->taken) {
            free_slots--;
            fault->branches[free_slots].from = owner(exit)->last_address;
            fault->branches[free_slots].to = to;
        }
        to = exit ? owner(exit)->steps[0].address : history->detours[index];
    }
    fault->branch_count = FAULT_BRANCHES - free_slots;
    memmove(fault->branches, fault->branches + free_slots, fault->branch_count * sizeof *fault->branches);
}

struct history_shape history_shape(const struct history *history)
{
    struct history_shape shape = {0};
    for (unsigned i = 0; i <= UINT8_MAX; i++) {
        const struct exit *exit = history->exits[i];
        if (exit) {
            shape.blocks++;
            shape.instructions += (unsigned)exit->cost.instructions;
            shape.transfers += exit->events != 0;
        }
    }
    return shape;
}
