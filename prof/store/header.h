#pragma once

#include "support/error.h"

#include <stdint.h>

/* Whether a file is a whole saved profile in a version that this release reads. Gives its size in bytes. */
bool header_check(const char *path, uint64_t *size, struct error *error);
