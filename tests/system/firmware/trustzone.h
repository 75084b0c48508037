/* The Secure image's entry functions. */
#pragma once

#include "storm.h"

#ifndef NS_CODE
#define NS_CODE 0x00010000
#define NS_DATA 0x20008000
#endif

void secure_storm(void);
uint32_t secure_add(uint32_t a, uint32_t b);
float secure_scale(float value);
/* Calls back, and adds 1 to the result. */
uint32_t secure_apply(uint32_t (*function)(uint32_t), uint32_t value);
void secure_set_callback(void (*function)(void));
/* Sets up the floating-point options for a round of storms. */
void secure_prepare(uint32_t round);
/* Addresses that Non-secure code may not use: 0 gives data, and 1 code. */
uint32_t secure_address(uint32_t which);
/* Runs a function that will fault. The Secure handler prints the fault and goes on at `after`. */
void secure_expect_fault(void (*after)(void));
void secure_misbehave(uint32_t how, void (*function)(void));
