#include "prof/model/lines.h"

#include "prof/model/costs.h"
#include "support/sort.h"

static int by_place(const void *left, const void *right)
{
    const struct profile_line *a = left, *b = right;
    return line_order(a->file, a->line, b->file, b->line);
}

size_t lines_merge(struct profile_line *lines, size_t count)
{
    sort_stable(lines, count, sizeof *lines, by_place);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct profile_line *last = kept ? &lines[kept - 1] : NULL;
        if (last && by_place(last, &lines[i]) == 0) {
            costs_add(&last->cost, lines[i].cost);
            last->runs = lines[i].runs > last->runs ? lines[i].runs : last->runs;
        } else {
            lines[kept++] = lines[i];
        }
    }
    return kept;
}
