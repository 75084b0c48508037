/* The last branches that a core took, for a fault to show. */
#pragma once

#include "emu/core/machine.h"
#include "emu/isa/cpu.h"

struct history {
    uint8_t next;
    uint64_t branches[UINT8_MAX + 1]; /* 0 where there is none */
};

ALWAYS_INLINE uint64_t history_branch(uint32_t from, uint32_t to)
{
    return (uint64_t)to << 32 | from | 1;
}

ALWAYS_INLINE void history_add_branch(struct history *history, uint64_t branch)
{
    history->branches[history->next++] = branch;
}

ALWAYS_INLINE void history_add(struct history *history, uint32_t from, uint32_t to)
{
    history_add_branch(history, history_branch(from, to));
}

/* Branches were taken in an unknown order, so no earlier one is shown. */
static inline void history_clear(struct history *history)
{
    history_add_branch(history, 0);
}

void history_describe(const struct history *history, struct machine_fault *fault);
