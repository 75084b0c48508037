/* What ends a run from outside: a signal, or the host time limit. The signals are held back and asked for, so
 * that none can strike while the profile is being written. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct watchdog {
    uint64_t started_ns, limit_ns;
    sigset_t signals, earlier_mask;
    int signal; /* the first that arrived, or 0 */
    bool timed_out;
};

/* `limit_ns` is 0 for no limit. */
void watchdog_start(struct watchdog *watchdog, uint64_t limit_ns);
bool watchdog_fired(struct watchdog *watchdog);
uint64_t watchdog_elapsed_ns(const struct watchdog *watchdog);
/* Waits until poll gives `events` on a descriptor; false if the watchdog fires first. */
bool watchdog_wait_for(struct watchdog *watchdog, int descriptor, short events);
/* From here on a signal has its usual effect. */
void watchdog_stop(struct watchdog *watchdog);
