#pragma once

#include "emu/ra8/devices.h"
#include "tests/fuzz/targets/targets.h"

typedef ARRAY(uint16_t) halfword_list;

/* Adds the code that `input` spells. It runs in firmware/frame.S, and ends with a jump back to reset. */
void random_code_add(halfword_list *code, struct input input, const struct device *device);
