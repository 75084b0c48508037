/* The last branches that a core took, for a fault to show. */
#pragma once

#include "emu/core/machine.h"
#include "emu/isa/cpu.h"

/* Both are 0 for a gap, before which the order of branches is unknown. */
struct branch {
    uint32_t from, to;
};

struct history {
    uint8_t next;
    struct branch branches[UINT8_MAX + 1];
};

ALWAYS_INLINE void history_add(struct history *history, struct branch branch)
{
    history->branches[history->next++] = branch;
}

void history_describe(const struct history *history, struct machine_fault *fault);
