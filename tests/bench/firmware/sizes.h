/* The size of each job. The benchmark defines those that its firmware uses. */
#pragma once

#include "runtime.h"

#ifndef ROUNDS
#define ROUNDS 1
#endif
#ifndef THREADS
#define THREADS 4
#endif
#ifndef STEPS
#define STEPS 1
#endif
#ifndef DEPTH
#define DEPTH 1
#endif
