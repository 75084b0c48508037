#include "prof/cli/help.h"

char *help_operands(const struct command *command)
{
    if (command->action == ACTION_SERVE)
        return alloc_text("");
    if (command->action == ACTION_DIFF)
        return alloc_text(" OLD.ra8prof NEW.ra8prof");
    return alloc_printf(" PROFILE.ra8prof%s%s", command->subject ? " " : "",
                        command->subject ? command->subject : "");
}

static void print_option(FILE *out, const struct option_spec *spec)
{
    char *usage = alloc_printf("--%s %s", spec->name, spec->placeholder);
    (void)fprintf(out, "  %-22s%s\n", usage, spec->help);
    for (size_t i = 0; i < spec->word_count; i++)
        (void)fprintf(out, "%*s%s%s", i ? 0 : 26, "", spec->words[i], i + 1 < spec->word_count ? ", " : "\n");
    free(usage);
}

static void print_command(FILE *out, const struct command *command)
{
    char *operands = help_operands(command);
    (void)fprintf(out, "Usage: ra8prof %s%s", command->name, operands);
    free(operands);
    for (enum option_id option = 0; option < OPTION_COUNT; option++) {
        if (command->required >> option & 1)
            (void)fprintf(out, " --%s %s", option_spec(option)->name, option_spec(option)->placeholder);
    }
    (void)fprintf(out, "%s\n%s.\n%s", command->options ? " [options]" : "", command->summary,
                  command->options ? "\nOptions:\n" : "");
    for (enum option_id option = 0; option < OPTION_COUNT; option++) {
        if (command->options >> option & 1)
            print_option(out, option_spec(option));
    }
    (void)fprintf(out, "\nExample:\n  ra8prof %s%s%s\n", command->name, *command->example ? " " : "",
                  command->example);
}

void help_print(FILE *out, const struct command *command)
{
    if (command) {
        print_command(out, command);
        return;
    }
    (void)fputs("Usage: ra8prof COMMAND PROFILE.ra8prof [options]\n"
                "Answers questions about a profile that ra8emu saved.\n"
                "Instruction counts are exact; cycles and time are estimates.\n\nCommands:\n",
                out);
    for (size_t i = 0; (command = command_at(i)); i++)
        (void)fprintf(out, "  %-11s%s\n", command->name, command->summary);
    (void)fputs("\nOptions, wherever they make sense:\n", out);
    static const enum option_id common[] = {OPTION_METRIC, OPTION_TRACK, OPTION_CORE, OPTION_FROM,
                                            OPTION_TO,     OPTION_TOP,   OPTION_JSON, OPTION_MARKDOWN};
    for (size_t i = 0; i < COUNT_OF(common); i++)
        print_option(out, option_spec(common[i]));
    (void)fputs("  --help                After a command, all of that command's options\n"
                "  --version             Print the version\n"
                "\nExamples:\n"
                "  ra8emu --profile full -o boot app.elf\n"
                "  ra8prof hotspots boot.ra8prof --top 10\n"
                "  ra8prof findings boot.ra8prof\n"
                "  ra8prof source boot.ra8prof crc32 --asm\n"
                "  ra8prof diff main.ra8prof boot.ra8prof --fail-above 5%\n"
                "\nExit status: 0; 1 for a failed budget or comparison; 2 for bad usage or input.\n"
                "Set NO_COLOR for plain text on a terminal.\n",
                out);
}
