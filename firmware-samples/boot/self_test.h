/* The checks made at power-on. Each prints its result. */
#pragma once

#include <stdbool.h>

/* The CRC-32 of all that was flashed, as zlib and `crc32` compute it. */
void checksum_image(void);
bool test_memory(void);
