#include "emu/core/core.h"
void wait_suspect(struct core *core, struct block *closer)
{
    (void)core;
    closer->exits[1].patience = 30;
}
void wait_run(struct core *core, struct block *block, uint64_t horizon)
{
    (void)core, (void)block, (void)horizon;
}
void wait_note_access(struct core *core, const struct bus_access *access, bool write, bool device)
{
    (void)core, (void)access, (void)write, (void)device;
}
void wait_disturb(struct wait_detector *wait)
{
    (void)wait;
}
void wait_end(struct core *core)
{
    (void)core;
}
void wait_release(struct core *core)
{
    (void)core;
}
uint64_t wait_quiet_until(const struct core *core)
{
    (void)core;
    return 0;
}
uint64_t wait_open_ticks(const struct core *core)
{
    (void)core;
    return 0;
}
