/* Unicorn as a bare integer core: registers, memory, translation and one hook. It is opened as a Cortex-M7,
 * whose returns are quicker than the M33's, and never leaves privileged Thread mode. */
#pragma once

#include "emu/core/rewrite.h"
#include "emu/system/processor.h"

struct uc_struct;

typedef void unicorn_block_hook(struct uc_struct *uc, uint64_t address, uint32_t size, void *data);

struct unicorn_cpu {
    struct uc_struct *uc;
    struct processor *processor;
    ARRAY(uint32_t) mapped; /* the bases of memories */
    size_t translated_bytes;
    /* Unicorn translated code by itself, without its patches; the processor's `due` is cleared too. */
    bool translated_unseen;
    bool access_refused; /* the last run ended at a load or store, in the page `refused_page` */
    uint32_t refused_page;
    bool invalid; /* or at an instruction that it refused, which can only be one outside Thumb state */
    bool pages_stale;
    uint32_t pages_key;
};

enum { ALL_REGISTERS = 0x7FFF | USES_FLAGS };

bool unicorn_cpu_open(struct unicorn_cpu *cpu, struct processor *processor, unicorn_block_hook *hook,
                      void *data);
void unicorn_cpu_close(struct unicorn_cpu *cpu);
/* Before 2.1, Unicorn cannot stop at the exact load or store that needs the host, and its stores are slow. */
bool unicorn_cpu_handles_memory(void);

/* Copy registers to and from the processor. `which` is like an instruction's `reads`. */
void unicorn_cpu_fetch(struct unicorn_cpu *cpu, uint32_t which);
void unicorn_cpu_send(struct unicorn_cpu *cpu, uint32_t which);
uint32_t unicorn_cpu_register(const struct unicorn_cpu *cpu, unsigned number);

/* Replaces the translation of a segment with one of its patched view. Not from the hook. */
bool unicorn_cpu_translate(struct unicorn_cpu *cpu, const struct rewrite *plan,
                           const struct segment *segment);
/* Runs until the hook stops it or it cannot go on. Gives the PC, with the Thumb bit. */
uint32_t unicorn_cpu_run(struct unicorn_cpu *cpu, uint32_t address);
/* From the hook. Either way, none of the hooked segment runs. */
void unicorn_cpu_stop(struct unicorn_cpu *cpu);
void unicorn_cpu_jump(struct unicorn_cpu *cpu, uint32_t address);
