#include "prof/query/code.h"
#include "prof/query/queries.h"
#include "prof/query/ranked.h"
#include "prof/query/rules/rules.h"

#include <string.h>

enum { LEAST_PERCENT_OF_WORK = 2, LEAST_INSTRUCTIONS = 2000, CALLERS_NAMED = 2, DEFAULT_ROWS = 20 };

struct finding *finding_add(struct inspection *inspection, const char *name, uint32_t function,
                            uint64_t saving_ticks)
{
    struct finding *finding = ARRAY_PUSH(inspection->findings);
    *finding = (struct finding){.rule = name,
                                .function = function,
                                .track = PROFILE_NONE,
                                .file = PROFILE_NONE,
                                .saving_ticks = saving_ticks,
                                .saving_of = "run time"};
    if (function != PROFILE_NONE) {
        finding->file = inspection->profile->functions.items[function].file;
        finding->line = inspection->profile->functions.items[function].line;
    }
    return finding;
}

bool file_has_suffix(const struct profile *profile, uint32_t file, const char *letters)
{
    const char *dot = strrchr(file_path(profile, file), '.');
    return dot && dot[1] && strchr(letters, dot[1]);
}

void finding_place(struct finding *finding, const struct profile *profile, uint32_t address)
{
    const struct profile_instruction *instruction = code_at(profile, address);
    if (!instruction || instruction->file == PROFILE_NONE || !instruction->line)
        return;
    finding->file = instruction->file;
    finding->line = instruction->line;
    for (uint32_t at = instruction->inlined;
         at != PROFILE_NONE && file_has_suffix(profile, finding->file, "hH");
         at = profile->inlines.items[at].parent) {
        if (profile->inlines.items[at].call_file != PROFILE_NONE) {
            finding->file = profile->inlines.items[at].call_file;
            finding->line = profile->inlines.items[at].call_line;
        }
    }
}

void finding_name_callers(struct finding *finding, const struct profile *profile, uint32_t node)
{
    const struct profile_node *nodes = profile->nodes.items;
    for (int named = 0; named < CALLERS_NAMED && node != PROFILE_NONE; named++) {
        node = nodes[node].parent;
        if (node == PROFILE_NONE || nodes[node].function == PROFILE_NONE)
            break;
        char *shorter = finding->evidence;
        finding->evidence = alloc_printf("%.*s%s %s.", (int)strlen(shorter) - (named > 0), shorter,
                                         named ? ", called by" : " The caller was", node_name(profile, node));
        free(shorter);
    }
}

bool worth_reporting(const struct inspection *inspection, uint64_t ticks, uint64_t instructions)
{
    return instructions >= LEAST_INSTRUCTIONS &&
           ticks >= prorate(inspection->work_ticks, LEAST_PERCENT_OF_WORK, 100);
}

struct findings findings_collect(const struct view *view)
{
    static rule *const rules[] = {rule_stack_full,    rule_busy_wait,   rule_slow_clock,
                                  rule_soft_float,    rule_division_64, rule_bytewise,
                                  rule_long_handler,  rule_long_masked, rule_allocation_churn,
                                  rule_call_overhead, rule_unoptimised};
    struct inspection inspection = {.view = view, .profile = view->profile};
    for (size_t i = 0; i < view->profile->nodes.count; i++)
        inspection.work_ticks += work_ticks(view->nodes[i].self, view->nodes[i].self_idle);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        rules[i](&inspection);

    const struct finding *found = inspection.findings.items;
    struct ranked ranked = {0};
    for (size_t i = 0; i < inspection.findings.count; i++)
        ranked_add(&ranked, i, found[i].hazard, found[i].saving_ticks);
    ranked_sort(&ranked);
    struct findings findings = {0};
    for (size_t i = 0; i < ranked.count; i++)
        *ARRAY_PUSH(findings) = found[ranked.items[i].index];
    free(ranked.items);
    free(inspection.findings.items);
    return findings;
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i].title);
        free(findings->items[i].evidence);
    }
    free(findings->items);
    *findings = (struct findings){0};
}

static void put_finding(struct table *table, const struct profile *profile, const struct finding *finding)
{
    struct answer *answer = table->answer;
    bool saves = !finding->hazard;
    bool on_track = finding->track != PROFILE_NONE;
    const char *saving = answer_text(answer, "at most %s of %s (estimated)", SAY_TIME(finding->saving_ticks),
                                     finding->saving_of);
    table_row(table);
    table_put(table, "title", "Finding", value_text(answer_text(answer, "%s", finding->title)));
    table_put(table, "rule", "Rule", value_text(finding->rule));
    table_put(
        table, "function", NULL,
        value_if(finding->function != PROFILE_NONE, value_text(function_name(profile, finding->function))));
    table_put(table, "track", NULL,
              value_if(on_track, value_text(on_track ? profile->tracks.items[finding->track].name : "")));
    table_put_source(table, profile, finding->file, finding->line);
    table_put(table, "evidence", "Evidence", value_text(answer_text(answer, "%s", finding->evidence)));
    table_put(table, "certainty", "Certainty", value_text(finding->definite ? "definite" : "circumstantial"));
    table_put(table, "hazard", NULL, value_flag(finding->hazard));
    table_put(table, "saving_ns", NULL, value_if(saves, value_time(finding->saving_ticks)));
    table_put(table, "saving_of", NULL, value_if(saves, value_text(finding->saving_of)));
    table_put(table, NULL, "Could save", value_if(saves, value_text(saving)));
    table_put(table, "advice", "Advice", value_text(finding->advice));
}

bool query_findings(const struct view *view, struct answer *answer, struct error *error)
{
    (void)error;
    describe_view(view, answer, FROM_TOTALS);
    struct findings findings = findings_collect(view);
    struct table *table =
        answer_table(answer, "findings", "Findings, most important first; times are estimates");
    table->layout = LAYOUT_CARDS;
    table->if_empty = "None of the rules found anything.";
    for (size_t i = 0; i < findings.count; i++)
        if (table_has_room(table, request_rows(view->request, DEFAULT_ROWS)))
            put_finding(table, view->profile, &findings.items[i]);
    findings_free(&findings);
    return true;
}
