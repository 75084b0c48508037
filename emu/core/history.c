#include "emu/core/history.h"

void history_describe(const struct history *history, struct machine_fault *fault)
{
    unsigned count = 0;
    while (count < FAULT_BRANCHES && history->branches[(uint8_t)(history->next - 1 - count)])
        count++;
    fault->branch_count = count;
    for (unsigned i = 0; i < count; i++) {
        uint64_t branch = history->branches[(uint8_t)(history->next - count + i)];
        fault->branches[i].from = (uint32_t)branch & ~1U;
        fault->branches[i].to = (uint32_t)(branch >> 32);
    }
}
