/* What ra8emu reads: images, locations and board files. Whatever it accepts is then run. */
#include "elf/debug.h"
#include "tests/fuzz/targets/targets.h"

static void run_briefly(const char *const *words)
{
    struct trial trial;
    if (trial_run(&trial, words))
        profile_free(trial_profile(&trial));
    trial_close(&trial);
}

/* A run reads the debug information only of the code that it reaches. */
static void read_everything(struct program *program)
{
    static const char *const locations[] = {"kernel.c:60", "sample.c:28", "main+2", "inner", "mian"};
    struct error error;
    for (uint32_t i = 0; i < program_function_count(program); i++) {
        free(program_describe(program, program_function(program, i)->address + 2));
        struct program_inlines inlines = program_function_inlines(program, i);
        program_inlines_free(&inlines);
    }
    for (size_t i = 0, count; i < COUNT_OF(locations); i++)
        free(program_locate_all(program, locations[i], &count, &error));
}

void fuzz_image(struct input input)
{
    input_save(input, "input");
    struct trial trial;
    if (trial_run(&trial, (const char *[]){"--max-time=300us", "input", NULL}))
        profile_free(trial_profile(&trial));
    if (trial.session.program)
        read_everything(trial.session.program);
    trial_close(&trial);
}

void fuzz_location(struct input input)
{
    static const char *const options[] = {"--stop-pc", "--start-pc", "--region"};
    const char *option = options[input_take(&input, 1) % COUNT_OF(options)];
    char *text = alloc_printf("%.*s", (int)input.size, input.size ? (const char *)input.bytes : "");
    run_briefly((const char *[]){"--max-time=300us", option, text, "kernel.elf", NULL});
    free(text);
}

void fuzz_board(struct input input)
{
    input_save(input, "input");
    run_briefly((const char *[]){"--max-time=300us", "--board=input", "kernel.elf", NULL});
}
