/* The last blocks that a core ran, for a fault to show the branches that led to it and to choose an engine.
 */
#pragma once

#include "emu/core/block.h"
#include "emu/core/machine.h"

struct history {
    uint8_t next;
    /* The exits taken. Beside NULL, `detours` has where the exit before it led, which no block then ran. */
    const struct exit *exits[UINT8_MAX + 1];
    uint32_t detours[UINT8_MAX + 1];
};

ALWAYS_INLINE void history_add(struct history *history, const struct exit *exit)
{
    history->exits[history->next++] = exit;
}

/* The core was about to run `address`, or had begun the block there, but goes elsewhere. */
static inline void history_add_detour(struct history *history, uint32_t address)
{
    history->detours[history->next] = address;
    history_add(history, NULL);
}

struct history_shape {
    unsigned blocks, instructions, transfers; /* the last are calls, returns and jumps between functions */
};

struct history_shape history_shape(const struct history *history);
/* Fills in a fault's branches. The last entry must be a detour. */
void history_describe(const struct history *history, struct machine_fault *fault);
