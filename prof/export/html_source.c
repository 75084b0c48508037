#include "prof/export/html_source.h"

#include "prof/query/source_files.h"
#include "support/sort.h"

#include <string.h>

enum {
    CONTEXT_LINES = 3,
    BRIDGED_LINES = 30,   /* a comment or dead branch of up to this length is kept, within one function */
    MAX_LINE_BYTES = 400, /* a longer line ends in an ellipsis */
};

struct place {
    uint32_t file, line, function;
};

struct places {
    struct place *items;
    size_t count, capacity;
};

static void add_place(struct places *places, struct place place)
{
    if (place.file == PROFILE_NONE || place.line == 0)
        return;
    if (places->count && !memcmp(&places->items[places->count - 1], &place, sizeof place))
        return;
    *ARRAY_PUSH(*places) = place;
}

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a->function > b->function) - (a->function < b->function);
}

static struct places places_that_ran(const struct profile *profile)
{
    struct places places = {0};
    uint32_t previous = PROFILE_NONE;
    for (size_t i = 0; i < profile->instructions.count; i++) {
        const struct profile_instruction *row = &profile->instructions.items[i];
        if (row->function != previous && row->function != PROFILE_NONE) {
            const struct profile_function *function = &profile->functions.items[row->function];
            add_place(&places, (struct place){function->file, function->line, row->function});
        }
        previous = row->function;
        add_place(&places, (struct place){row->file, row->line, row->function});
    }
    for (size_t i = 0; i < profile->inlines.count; i++) {
        const struct profile_inline *row = &profile->inlines.items[i];
        add_place(&places, (struct place){row->call_file, row->call_line, row->function});
    }
    ARRAY_SORT(places, compare_places);
    return places;
}

static char *shortened(const char *line)
{
    size_t length = strnlen(line, MAX_LINE_BYTES + 1);
    if (length <= MAX_LINE_BYTES)
        return alloc_text(line);
    length = MAX_LINE_BYTES;
    while (length && ((unsigned char)line[length] & 0xC0) == 0x80)
        length--;
    return alloc_printf("%.*s\u2026", (int)length, line);
}

static bool newer_than_images(const struct profile *profile, int64_t modified)
{
    for (size_t i = 0; i < profile->images.count; i++)
        if (modified <= profile->images.items[i].modified)
            return false;
    return profile->images.count > 0;
}

static void add_lines(struct source_excerpts *excerpts, const struct source_text *text,
                      const struct place *places, size_t count, bool stale)
{
    size_t next = 1;
    for (size_t i = 0; i < count; i++) {
        size_t line = places[i].line;
        bool bridged = i && places[i - 1].function == places[i].function && line <= next + BRIDGED_LINES;
        if (!bridged && line > next + CONTEXT_LINES)
            next = line - CONTEXT_LINES;
        for (; next <= line + CONTEXT_LINES && next <= text->lines.count; next++)
            *ARRAY_PUSH(*excerpts) = (struct source_line){places[i].file, (uint32_t)next, stale,
                                                          shortened(text->lines.items[next - 1])};
    }
}

struct source_excerpts source_excerpts_collect(const struct profile *profile, const struct request *request)
{
    struct source_excerpts excerpts = {0};
    struct places places = places_that_ran(profile);
    for (size_t first = 0, end = 0; first < places.count; first = end) {
        uint32_t file = places.items[first].file;
        while (end < places.count && places.items[end].file == file)
            end++;
        bool found = false;
        char *path = source_locate(request, profile->files.items[file].path, &found);
        struct source_text text = {0};
        if (found && source_read(path, &text)) {
            add_lines(&excerpts, &text, places.items + first, end - first,
                      newer_than_images(profile, text.modified));
            source_free(&text);
        }
        free(path);
    }
    free(places.items);
    return excerpts;
}

void source_excerpts_free(struct source_excerpts *excerpts)
{
    for (size_t i = 0; i < excerpts->count; i++)
        free(excerpts->items[i].text);
    free(excerpts->items);
    *excerpts = (struct source_excerpts){0};
}
