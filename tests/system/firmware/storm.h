#pragma once

#include "system.h"

#ifndef SEED
#define SEED 1
#endif
#ifndef TRUSTZONE
#define TRUSTZONE 0
#endif

/* Makes some random changes to the interrupt system, each of which may start handlers that do the same. */
void storm(unsigned steps);
/* Lets whatever is pending run. */
void storm_calm(void);
/* With TrustZone, runs a storm in the other Security state. */
void storm_cross(void);
