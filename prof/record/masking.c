/* The longest spans with interrupts masked: one for each instruction and call stack that masks them. Sleep is
 * left out, because a pending interrupt ends it at once, masked or not. */
#include "prof/record/state.h"

enum { KEPT_SPANS = 32 };

static void keep(struct recorder *recorder, const struct profile_masked_span *span)
{
    struct profile *profile = recorder->profile;
    struct profile_masked_span *place = NULL, *shortest = NULL;
    for (size_t i = 0; i < profile->masked_spans.count && !place; i++) {
        struct profile_masked_span *kept = &profile->masked_spans.items[i];
        if (kept->address == span->address && kept->node == span->node)
            place = kept;
        if (!shortest || kept->ticks < shortest->ticks)
            shortest = kept;
    }
    if (!place && profile->masked_spans.count == KEPT_SPANS) {
        place = shortest;
        recorder->shortest_masked = shortest->ticks;
    }
    if (!place)
        place = ARRAY_PUSH(profile->masked_spans);
    if (span->ticks > place->ticks)
        *place = *span;
}

static void begin_span(struct core_recorder *core, struct open_mask *mask, uint32_t address,
                       unsigned base_priority)
{
    mask->open = true;
    mask->sleep_before = core->idle.sleep_ticks;
    mask->span = (struct profile_masked_span){.node = running_node(core),
                                              .address = address,
                                              .file = NONE,
                                              .base_priority = base_priority,
                                              .start_ticks = core_now(core).ticks};
}

static void set_mask(struct core_recorder *core, struct open_mask *mask, bool masked, uint32_t address,
                     unsigned base_priority)
{
    if (masked == mask->open) {
        if (masked && base_priority < mask->span.base_priority)
            mask->span.base_priority = base_priority;
        return;
    }
    if (masked) {
        begin_span(core, mask, address, base_priority);
        return;
    }
    mask->open = false;
    mask->span.ticks =
        core_now(core).ticks - mask->span.start_ticks - (core->idle.sleep_ticks - mask->sleep_before);
    if (mask->span.ticks > core->recorder->shortest_masked && !core->recorder->paused)
        keep(core->recorder, &mask->span);
}

void recorder_mask_changed(struct core_recorder *core, uint32_t address, bool all, unsigned base_priority)
{
    set_mask(core, &core->masks[0], all, address, 0);
    set_mask(core, &core->masks[1], base_priority != 0, address, base_priority);
}

void masking_end_all(struct core_recorder *core)
{
    recorder_mask_changed(core, 0, false, 0);
}

void masking_restart(struct core_recorder *core)
{
    for (struct open_mask *mask = core->masks; mask < core->masks + COUNT_OF(core->masks); mask++)
        if (mask->open)
            begin_span(core, mask, mask->span.address, mask->span.base_priority);
}

static int longest_first(const void *a, const void *b)
{
    const struct profile_masked_span *first = a, *second = b;
    if (first->ticks != second->ticks)
        return first->ticks > second->ticks ? -1 : 1;
    if (first->start_ticks != second->start_ticks)
        return first->start_ticks < second->start_ticks ? -1 : 1;
    return (first->node > second->node) - (first->node < second->node);
}

void masking_export(struct recorder *recorder, const uint32_t *node_numbers)
{
    struct profile_masked_span *spans = recorder->profile->masked_spans.items;
    size_t count = recorder->profile->masked_spans.count;
    for (size_t i = 0; i < count; i++)
        spans[i].node = node_numbers[spans[i].node];
    if (count)
        qsort(spans, count, sizeof *spans, longest_first);
}
