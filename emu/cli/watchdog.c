#include "emu/cli/watchdog.h"

#include <errno.h>
#include <poll.h>
#include <time.h>

enum { PATIENCE_MS = 50 };

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Returns 0 if none is pending. */
static int take_signal(const struct watchdog *watchdog)
{
    int number = sigtimedwait(&watchdog->signals, NULL, &(struct timespec){0});
    return number < 0 ? 0 : number;
}

void watchdog_start(struct watchdog *watchdog, uint64_t limit_ns)
{
    *watchdog = (struct watchdog){.started_ns = now_ns(), .limit_ns = limit_ns};
    sigemptyset(&watchdog->signals);
    sigaddset(&watchdog->signals, SIGINT);
    sigaddset(&watchdog->signals, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as nohup leaves it */
        sigaddset(&watchdog->signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &watchdog->signals, &watchdog->earlier_mask);
}

uint64_t watchdog_elapsed_ns(const struct watchdog *watchdog)
{
    return now_ns() - watchdog->started_ns;
}

bool watchdog_fired(struct watchdog *watchdog)
{
    if (!watchdog->signal && !watchdog->timed_out) {
        watchdog->signal = take_signal(watchdog);
        watchdog->timed_out = watchdog->limit_ns && watchdog_elapsed_ns(watchdog) >= watchdog->limit_ns;
    }
    return watchdog->signal || watchdog->timed_out;
}

bool watchdog_wait_for(struct watchdog *watchdog, int descriptor, short events)
{
    do {
        int ready = poll(&(struct pollfd){.fd = descriptor, .events = events}, 1, PATIENCE_MS);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true; /* the read or write that follows reports any error */
    } while (!watchdog_fired(watchdog));
    return false;
}

void watchdog_stop(struct watchdog *watchdog)
{
    /* Repeats of a signal that has been obeyed, such as timeout(1) sends, must not cut the report short. */
    while (watchdog->signal && take_signal(watchdog))
        continue;
    sigprocmask(SIG_SETMASK, &watchdog->earlier_mask, NULL);
}
