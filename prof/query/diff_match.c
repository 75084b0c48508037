/* Pairs the functions, and the call stacks, of two builds. */
#include "prof/query/diff.h"

#include "prof/model/costs.h"
#include "prof/query/pair_index.h"
#include "support/text.h"

#include <string.h>

/* Functions are paired where a key singles out one on each side. The keys are tried in this order, because a
 * name that was made unique may change between builds, and so may a clone's suffix. */
enum key_kind { KEY_NAME, KEY_SYMBOL_AND_FILE, KEY_STEM_AND_FILE, KEY_STEM, KEY_KINDS };

struct candidate {
    const char *name, *file;
    size_t length;
    uint32_t side, function;
};

struct candidates {
    struct candidate *items;
    size_t count, capacity;
};

static int compare_keys(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    int order = memcmp(a->name, b->name, a->length < b->length ? a->length : b->length);
    if (!order)
        order = (a->length > b->length) - (a->length < b->length);
    return order ? order : strcmp(a->file, b->file);
}

static void add_candidates(struct candidates *list, const struct profile *profile, uint32_t side,
                           const uint32_t *partner, enum key_kind kind)
{
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        const struct profile_function *function = &profile->functions.items[i];
        const char *name = kind == KEY_NAME ? function->name : function->symbol;
        bool by_file = kind == KEY_SYMBOL_AND_FILE || kind == KEY_STEM_AND_FILE;
        size_t length = kind >= KEY_STEM_AND_FILE ? strcspn(name, ".") : strlen(name);
        if (partner[i] == PROFILE_NONE && length)
            *ARRAY_PUSH(*list) = (struct candidate){
                name, by_file ? text_base_name(file_path(profile, function->file)) : "", length, side, i};
    }
}

static void pair_by(const struct profile *profiles[2], uint32_t *partners[2], enum key_kind kind)
{
    struct candidates list = {0};
    for (uint32_t side = 0; side < 2; side++)
        add_candidates(&list, profiles[side], side, partners[side], kind);
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, compare_keys);
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        const struct candidate *run = &list.items[first];
        for (end = first + 1; end < list.count && compare_keys(run, &list.items[end]) == 0;)
            end++;
        if (end - first == 2 && run[0].side != run[1].side) {
            partners[run[0].side][run[0].function] = run[1].function;
            partners[run[1].side][run[1].function] = run[0].function;
        }
    }
    free(list.items);
}

static void add_function(struct diff *diff, uint32_t old_function, uint32_t new_function)
{
    struct diff_function row = {.old_function = old_function, .new_function = new_function};
    if (old_function != PROFILE_NONE) {
        row.name = function_name(diff->before->profile, old_function);
        row.before = diff->before->functions[old_function];
    }
    if (new_function != PROFILE_NONE) {
        row.name = function_name(diff->after->profile, new_function);
        row.after = diff->after->functions[new_function];
    }
    if (tally_ran(&row.before) || tally_ran(&row.after))
        *ARRAY_PUSH(diff->functions) = row;
}

static uint32_t *all_none(size_t count)
{
    return memset(alloc_zeroed(count, sizeof(uint32_t)), 0xFF, count * sizeof(uint32_t));
}

struct diff *diff_open(const struct view *before, const struct view *after)
{
    const struct profile *profiles[2] = {before->profile, after->profile};
    uint32_t *partners[2] = {all_none(profiles[0]->functions.count), all_none(profiles[1]->functions.count)};
    for (enum key_kind kind = 0; kind < KEY_KINDS; kind++)
        pair_by(profiles, partners, kind);
    struct diff *diff = alloc_zeroed(1, sizeof *diff);
    diff->before = before;
    diff->after = after;
    for (uint32_t i = 0; i < profiles[1]->functions.count; i++)
        add_function(diff, partners[1][i], i);
    for (uint32_t i = 0; i < profiles[0]->functions.count; i++) {
        if (partners[0][i] == PROFILE_NONE)
            add_function(diff, i, PROFILE_NONE);
    }
    free(partners[0]);
    free(partners[1]);
    return diff;
}

/* A number that tracks of one name share across the two runs. */
static uint32_t track_key(const struct diff *diff, const struct profile *profile, uint32_t track)
{
    const struct profile *old = diff->before->profile;
    for (uint32_t i = 0; i < old->tracks.count; i++) {
        if (strcmp(old->tracks.items[i].name, profile->tracks.items[track].name) == 0)
            return i;
    }
    return (uint32_t)old->tracks.count + track;
}

static void merge_tree(struct diff *diff, struct pair_index *index, bool is_new)
{
    const struct view *view = is_new ? diff->after : diff->before;
    const struct profile *profile = view->profile;
    uint32_t *row_of = all_none(profile->functions.count);
    for (uint32_t i = 0; i < diff->functions.count; i++) {
        uint32_t function =
            is_new ? diff->functions.items[i].new_function : diff->functions.items[i].old_function;
        if (function != PROFILE_NONE)
            row_of[function] = i;
    }
    uint32_t *merged = all_none(profile->nodes.count);
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        bool root = node->parent == PROFILE_NONE;
        struct diff_node fresh = {.parent = root ? PROFILE_NONE : merged[node->parent],
                                  .function = root ? PROFILE_NONE : row_of[node->function]};
        if (!costs_any(view->nodes[i].inclusive) ||
            (!root && (fresh.parent == PROFILE_NONE || fresh.function == PROFILE_NONE)))
            continue;
        fresh.name = root ? node_name(profile, i) : diff->functions.items[fresh.function].name;
        merged[i] = pair_index_number(index, fresh.parent,
                                      root ? track_key(diff, profile, node->track) : fresh.function);
        if (merged[i] == diff->nodes.count)
            *ARRAY_PUSH(diff->nodes) = fresh;
        struct diff_node *into = &diff->nodes.items[merged[i]];
        costs_add(is_new ? &into->new_self : &into->old_self, view->nodes[i].self);
    }
    free(merged);
    free(row_of);
}

void diff_merge_trees(struct diff *diff)
{
    struct pair_index index = {0};
    diff->nodes.count = 0;
    merge_tree(diff, &index, false);
    merge_tree(diff, &index, true);
    pair_index_free(&index);
}

void diff_close(struct diff *diff)
{
    free(diff->functions.items);
    free(diff->nodes.items);
    free(diff);
}
