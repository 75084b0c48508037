#include "prof/query/groups.h"

#include <string.h>

struct member {
    const char *group;
    uint32_t function;
};

const char *grouping_name(enum grouping grouping)
{
    static const char *const names[] = {"function", "function", "inline", "line",
                                        "file",     "library",  "image",  "track"};
    return names[grouping];
}

static const char *group_name(const struct profile *profile, const struct profile_function *function,
                              enum grouping grouping)
{
    if (grouping == GROUP_FILE && function->file != PROFILE_NONE)
        return profile->files.items[function->file].path;
    if (grouping == GROUP_IMAGE && function->image != PROFILE_NONE)
        return profile->images.items[function->image].path;
    return grouping == GROUP_LIBRARY && *function->library ? function->library : "(unknown)";
}

static int by_group(const void *left, const void *right)
{
    const char *a = ((const struct member *)left)->group;
    const char *b = ((const struct member *)right)->group;
    return a == b ? 0 : strcmp(a, b);
}

struct groups groups_make(const struct profile *profile, enum grouping grouping)
{
    size_t count = profile->functions.count;
    bool shared = grouping == GROUP_FILE || grouping == GROUP_LIBRARY || grouping == GROUP_IMAGE;
    struct groups groups = {.of_function = alloc_zeroed(count, sizeof *groups.of_function)};
    struct member *members = alloc_zeroed(count, sizeof *members);
    for (uint32_t i = 0; i < count; i++) {
        const struct profile_function *function = &profile->functions.items[i];
        members[i] = (struct member){shared ? group_name(profile, function, grouping) : function->name, i};
    }
    if (shared)
        qsort(members, count, sizeof *members, by_group);
    for (size_t i = 0; i < count; i++) {
        if (!shared || i == 0 || by_group(&members[i - 1], &members[i]) != 0)
            *ARRAY_PUSH(groups.names) = members[i].group;
        groups.of_function[members[i].function] = (uint32_t)groups.names.count - 1;
    }
    free(members);
    return groups;
}

void groups_free(struct groups *groups)
{
    free(groups->of_function);
    free((void *)groups->names.items);
}
