#include "emu/core/unicorn_engine.h"
bool unicorn_engine_run(struct core *core, struct block *block)
{
    (void)core, (void)block;
    return false;
}
uint32_t unicorn_engine_register(const struct core *core, unsigned number)
{
    return core->processor.cpu.r[number];
}
void unicorn_engine_forget(struct core *core)
{
    (void)core;
}
void unicorn_engine_pages_changed(struct unicorn_engine *engine)
{
    (void)engine;
}
void unicorn_engine_close(struct unicorn_engine *engine)
{
    (void)engine;
}
const char *machine_unicorn_version(void)
{
    return "unknown";
}
