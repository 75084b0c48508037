/* Runs blocks on Unicorn. It holds only the integer registers, and only while it runs. */
#pragma once

#include "emu/core/core.h"

/* Runs `block` and those that follow on Unicorn, if that is possible and pays. Otherwise returns false, and
 * may bring the core's `due` forward so as to be asked again soon. */
bool unicorn_engine_run(struct core *core, struct block *block);
/* One of r0-r14, wherever it is now. */
uint32_t unicorn_engine_register(const struct core *core, unsigned number);
/* The core's blocks are about to be freed. */
void unicorn_engine_forget(struct core *core);
/* Both accept NULL, for an engine that was never needed. */
void unicorn_engine_pages_changed(struct unicorn_engine *engine);
void unicorn_engine_close(struct unicorn_engine *engine);
