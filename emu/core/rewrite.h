/* Plans how Unicorn, an Armv7E-M core here, can run a block.
 *
 * Unicorn translates a block once and then forgets its bytes. So instructions are replaced only for the
 * moment of translation: firmware always reads its own code, and each translation has a private view of it.
 * An Armv8.1-M instruction becomes an older one of the same size, or else a branch to the next instruction,
 * where the block hook does its work. */
#pragma once

#include "emu/core/block.h"

struct patch {
    uint32_t address;
    uint16_t halfwords[2];
    uint8_t size;
};

enum { NO_STEP = 0xFF };

/* A part of a block that Unicorn translates as one. */
struct segment {
    uint32_t address, size;
    uint32_t aligned;       /* registers that must be multiples of four when it starts */
    uint32_t reads, writes; /* of the instruction that the host runs when it ends */
    uint8_t first_step, host_step;
    bool saturates;
    uint8_t first_patch, patch_count;
    int32_t sp_offset; /* of SP before `host_step`, from its value at the block's start */
};

struct rewrite {
    bool possible;
    bool accesses_memory, divides, reloads_base;
    bool always_branches, sp_is_unknown;
    int32_t sp_change;
    bool translated; /* Unicorn holds this view of every segment */
    unsigned translations;
    unsigned segment_count, patch_count;
    struct segment *segments;
    struct patch *patches;
};

/* The caller frees the result, which is one allocation. */
struct rewrite *rewrite_plan(const struct core *core, const struct block *block);

/* An LDRD whose first destination is its base: Unicorn overwrites that before the second word can fail. */
static inline bool rewrite_reloads_base(uint32_t word)
{
    return (word & 0xFF700000) == 0xE9500000 && (word >> 16 & 15) == (word >> 12 & 15);
}
