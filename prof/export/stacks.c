#include "prof/export/stacks.h"

struct stacks stacks_open(const struct view *view)
{
    const struct profile *profile = view->profile;
    struct stacks stacks = {.view = view};
    stacks.frame_of = alloc_zeroed(profile->functions.count + profile->tracks.count + 1, sizeof(uint32_t));
    stacks.last_kept = alloc_zeroed(profile->nodes.count, sizeof(uint32_t));
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        bool kept = view->nodes[i].depth < STACK_MOST_FRAMES - 2;
        stacks.last_kept[i] = kept ? i : stacks.last_kept[profile->nodes.items[i].parent];
    }
    return stacks;
}

void stacks_close(struct stacks *stacks)
{
    free(stacks->frames.items);
    free(stacks->frame_of);
    free(stacks->last_kept);
}

static uint32_t frame_of(struct stacks *stacks, uint32_t node)
{
    const struct profile *profile = stacks->view->profile;
    size_t key =
        node == PROFILE_NONE ? profile->functions.count + profile->tracks.count : node_owner(profile, node);
    if (!stacks->frame_of[key]) {
        *ARRAY_PUSH(stacks->frames) = node;
        stacks->frame_of[key] = (uint32_t)stacks->frames.count;
    }
    return stacks->frame_of[key] - 1;
}

size_t stacks_frames(struct stacks *stacks, uint32_t node, uint32_t frames[STACK_MOST_FRAMES])
{
    const struct profile *profile = stacks->view->profile;
    size_t count = 0;
    if (stacks->view->nodes[node].depth >= STACK_MOST_FRAMES) {
        frames[count++] = frame_of(stacks, node);
        frames[count++] = frame_of(stacks, PROFILE_NONE);
        node = stacks->last_kept[node];
    }
    for (; node != PROFILE_NONE; node = profile->nodes.items[node].parent) {
        if (profile->nodes.items[node].function != PROFILE_NONE || profile->tracks.count > 1 || !count)
            frames[count++] = frame_of(stacks, node);
    }
    return count;
}

const struct profile_function *stacks_function(const struct stacks *stacks, uint32_t frame)
{
    const struct profile *profile = stacks->view->profile;
    uint32_t node = stacks->frames.items[frame];
    if (node == PROFILE_NONE || profile->nodes.items[node].function == PROFILE_NONE)
        return NULL;
    return &profile->functions.items[profile->nodes.items[node].function];
}

char *stacks_name(const struct stacks *stacks, uint32_t frame)
{
    uint32_t node = stacks->frames.items[frame];
    if (node == PROFILE_NONE)
        return alloc_text(STACK_CUT_NAME);
    const char *name = node_name(stacks->view->profile, node);
    return stacks_function(stacks, frame) ? alloc_text(name) : alloc_printf("[%s]", name);
}
