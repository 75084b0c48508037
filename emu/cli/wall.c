#include "emu/cli/wall.h"

#include "support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum { PERIOD_NS = 1000000, ROWS_PRINTED = 30 };

struct wall_row {
    uint32_t function;
    uint64_t periods;
};

struct wall_sampler {
    const struct machine *machine;
    struct program *program;
    timer_t timer;
    uint64_t samples, periods;
    uint32_t function_count;
    struct wall_row *rows; /* by function, and one more for code with no symbol */
};

static void take_sample(int number, siginfo_t *signal_info, void *context)
{
    (void)number;
    (void)context;
    if (signal_info->si_code != SI_TIMER)
        return;
    struct wall_sampler *sampler = signal_info->si_value.sival_ptr;
    uint32_t function = program_span_at(sampler->program, machine_running_address(sampler->machine)).function;
    /* The kernel looks at CPU timers once a tick, which may be several periods. */
    uint64_t periods = 1 + (uint64_t)signal_info->si_overrun;
    sampler->rows[function < sampler->function_count ? function : sampler->function_count].periods += periods;
    sampler->periods += periods;
    sampler->samples++;
}

struct wall_sampler *wall_start(const struct machine *machine, struct program *program, struct error *error)
{
    struct wall_sampler *sampler = alloc_zeroed(1, sizeof *sampler);
    sampler->machine = machine;
    sampler->program = program;
    sampler->function_count = program_function_count(program);
    sampler->rows = alloc_zeroed(sampler->function_count + 1, sizeof *sampler->rows);
    for (uint32_t i = 0; i <= sampler->function_count; i++)
        sampler->rows[i].function = i;

    struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF, .sigev_value.sival_ptr = sampler};
    struct itimerspec period = {.it_interval.tv_nsec = PERIOD_NS, .it_value.tv_nsec = PERIOD_NS};
    if (sigaction(SIGPROF, &action, NULL) == 0 &&
        timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &sampler->timer) == 0 &&
        timer_settime(sampler->timer, 0, &period, NULL) == 0)
        return sampler;
    error_set(error, "cannot start the timer that --profile wall needs: %s", strerror(errno));
    wall_close(sampler);
    return NULL;
}

static int most_periods_first(const void *left, const void *right)
{
    const struct wall_row *a = left, *b = right;
    if (a->periods != b->periods)
        return a->periods < b->periods ? 1 : -1;
    return a->function < b->function ? -1 : 1;
}

void wall_stop(struct wall_sampler *sampler)
{
    timer_delete(sampler->timer);
    (void)signal(SIGPROF, SIG_IGN);
    qsort(sampler->rows, sampler->function_count + 1, sizeof *sampler->rows, most_periods_first);
}

void wall_print(FILE *out, const struct wall_sampler *sampler)
{
    (void)fprintf(out,
                  "\nHost time by firmware function: %" PRIu64 " samples over %" PRIu64
                  " ms of host CPU time.\n"
                  "This is what emulating each function cost, not what it would cost on an RA8; for that use "
                  "--profile full.\n",
                  sampler->samples, sampler->periods);
    if (!sampler->samples) {
        (void)fputs("The run was too short to sample.\n", out);
        return;
    }
    (void)fprintf(out, "\n%9s %7s  %s\n", "Host ms", "Share", "Function");
    uint64_t left = sampler->periods;
    for (size_t i = 0; left; i++) {
        const struct wall_row *row = &sampler->rows[i];
        uint64_t periods = i < ROWS_PRINTED ? row->periods : left;
        (void)fprintf(out, "%9" PRIu64 " %6.1f%%  ", periods,
                      100.0 * (double)periods / (double)sampler->periods);
        if (i == ROWS_PRINTED)
            (void)fputs("(all the others)", out);
        else if (row->function == sampler->function_count)
            (void)fputs("(code with no symbol)", out);
        else
            text_write_printable(out, program_function_name(sampler->program, row->function));
        (void)fputc('\n', out);
        left -= periods;
    }
}

void wall_close(struct wall_sampler *sampler)
{
    if (sampler)
        free(sampler->rows);
    free(sampler);
}
