#include "prof/query/report.h"

#include "prof/model/costs.h"
#include "prof/query/boot.h"
#include "prof/query/queries.h"

enum { FUNCTION_ROWS = 10, TIMELINE_ROWS = 20, TRACK_ROWS = 10, DEEPEST_TIMELINE = 3, FEW_STEPS = 8 };

static void add_totals(const struct view *view, struct answer *answer)
{
    const char *time = answer_text(answer, "%s: %s working, %s waiting, %s asleep",
                                   value_words(value_time(view->total.ticks)).text,
                                   value_words(value_time(work_ticks(view->total, view->idle))).text,
                                   value_words(value_time(view->idle.wait_ticks)).text,
                                   value_words(value_time(view->idle.sleep_ticks)).text);
    struct table *facts = answer_facts(answer, "");
    table_put(facts, NULL, "Stopped", value_text(view->profile->run.stop_reason));
    table_put(facts, NULL, "Device", value_text(view->profile->run.device));
    table_put(facts, NULL, "Instructions", value_count(view->total.instructions));
    table_put(facts, NULL, "Cycles", value_of(UNIT_CYCLES, view->total.cycles));
    table_put(facts, NULL, "Time (est.)", value_text(time));
}

/* A main that only calls hal_entry tells the reader little, so a short timeline is opened further. */
static unsigned telling_depth(const struct profile *profile)
{
    unsigned depth = 1;
    for (; depth < DEEPEST_TIMELINE; depth++) {
        struct boot boot = boot_steps(profile, depth);
        free(boot.items);
        if (boot.count >= FEW_STEPS)
            break;
    }
    return depth;
}

static bool has_threads(const struct profile *profile)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->tracks.count; i++)
        count += profile->tracks.items[i].kind != TRACK_EXCEPTION;
    return count > 1;
}

void report_print(FILE *out, const struct view *view, bool color)
{
    struct answer answer = {0};
    describe_view(view, &answer, FROM_TOTALS);
    add_totals(view, &answer);
    add_function_ranking(view, answer_table(&answer, NULL, "Hottest functions, by their own instructions"),
                         RANK_SELF, METRIC_INSTRUCTIONS, FUNCTION_ROWS);
    add_function_ranking(view, answer_table(&answer, NULL, "Inclusive and self instructions"), RANK_INCLUSIVE,
                         METRIC_INSTRUCTIONS, FUNCTION_ROWS);
    add_timeline(view, &answer, telling_depth(view->profile), TIMELINE_ROWS);
    if (has_threads(view->profile))
        add_tracks(view, &answer, false, TRACK_ROWS);
    add_interrupts(view, &answer, TRACK_ROWS);
    add_run_notes(view, &answer);
    answer_write_text(out, &answer, color);
    answer_free(&answer);
}
