/* What ra8prof reads: budgets, saved profiles and protocol requests. */
#include "prof/cli/commands.h"
#include "prof/cli/mcp.h"
#include "prof/store/store.h"
#include "tests/fuzz/targets/targets.h"

#include <string.h>

/* Loaded once, since that takes longer than any query. */
static const struct profile *good_profile(void)
{
    static struct profile *profile;
    struct error error;
    if (!profile)
        profile = store_load(GOOD_PROFILE, 0, &error);
    if (!profile)
        fuzz_fail("%s", error.text);
    return profile;
}

static void print_and_free(struct answer *answer, bool answered)
{
    if (answered) {
        answer_write_json(stdout, answer);
        answer_write_markdown(stdout, answer);
        answer_write_text(stdout, answer, true);
    }
    answer_free(answer);
}

static void ask(const struct command *command, const struct profile *profile, const struct request *request)
{
    struct error error;
    struct answer answer = {0};
    print_and_free(&answer, command_query(command, profile, request, &answer, &error));
}

void fuzz_budget(struct input input)
{
    input_save(input, "input");
    struct error error;
    ask(command_named("check", &error), good_profile(), &(struct request){.budget = "input"});
}

/* Each bit of `choices` turns on one option, for the commands that take it. */
static struct arguments choose_arguments(const struct command *command, uint32_t choices)
{
    static const struct {
        enum option_id option;
        const char *value;
    } offers[] = {
        {OPTION_METRIC, "cycles"},  {OPTION_METRIC, "time"},   {OPTION_FROM, "20us"},
        {OPTION_TO, "400us"},       {OPTION_GROUP, "library"}, {OPTION_GROUP, "inline"},
        {OPTION_GROUP, "line"},     {OPTION_CALLERS, NULL},    {OPTION_ASM, NULL},
        {OPTION_SORT, "inclusive"}, {OPTION_TRACK, "logger"},  {OPTION_BUCKETS, "7"},
        {OPTION_TOP, "0"},          {OPTION_DEPTH, "0"},       {OPTION_FAIL_ABOVE, "5%"},
        {OPTION_CORE, "0"},
    };
    struct arguments arguments = {
        .request = {.name = command->subject ? "main" : NULL, .budget = "budget.ini"}};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(offers); i++)
        if (choices >> i & command->options >> offers[i].option & 1)
            option_apply(&arguments, offers[i].option, offers[i].value, &error);
    return arguments;
}

static void compare(const struct profile *profile, const struct request *request)
{
    struct error error;
    const struct profile *good = good_profile();
    struct answer forward = {0}, backward = {0};
    print_and_free(&forward, command_diff(good, profile, request, "-", &forward, &error));
    print_and_free(&backward, command_diff(profile, good, request, NULL, &backward, &error));
}

void run_every_command(const char *path, uint32_t choices)
{
    struct error error;
    struct profile *profile = store_load(path, 0, &error);
    const struct command *command;
    for (size_t i = 0; profile && (command = command_at(i)); i++) {
        struct arguments arguments = choose_arguments(command, choices);
        if (command->action == ACTION_QUERY)
            ask(command, profile, &arguments.request);
        if (command->action == ACTION_DIFF)
            compare(profile, &arguments.request);
        for (; command->action == ACTION_EXPORT && arguments.format <= FORMAT_CSV; arguments.format++)
            command_export(profile, &arguments, &error);
        arguments_free(&arguments);
    }
    profile_free(profile);
}

void fuzz_profile(struct input input)
{
    input_save(input, "input");
    run_every_command("input", 0);
}

void fuzz_mcp(struct input input)
{
    /* Requests name files to read. These would lead out of the scratch folder. */
    static const char *const ways_out[] = {"\"/", "=/", "\\/", "..", "\\u002"};
    for (size_t i = 0; i < COUNT_OF(ways_out); i++)
        if (!input.size || memmem(input.bytes, input.size, ways_out[i], strlen(ways_out[i])))
            return;
    FILE *in = fmemopen((void *)input.bytes, input.size, "r");
    mcp_serve(in, stdout);
    (void)fclose(in);
}
