#include "emu/isa/timing.h"

struct block_timing timing_estimate(const struct insn_facts *facts, unsigned count, uint32_t last_address,
                                    bool loops, bool dual_issue, uint8_t *cycles)
{
    (void)facts, (void)last_address, (void)loops;
    for (unsigned i = 0; i < count; i++)
        cycles[i] = !dual_issue || i % 3 == 0;
    return (struct block_timing){{0, 0}};
}
