/* Tells the recorder what a kernel knows about the threads that the recorder has found by their stacks. */
#pragma once

#include "prof/probe/context.h"

struct threads;

struct threads *threads_open(const struct probe_context *context);
void threads_close(struct threads *threads);

/* These follow `struct recorder_observer`. */
void threads_switched(struct threads *threads, unsigned core, uint32_t track, bool first);
void threads_reset(struct threads *threads, unsigned core);
void threads_started(struct threads *threads);
void threads_finish(struct threads *threads, struct profile *profile);
