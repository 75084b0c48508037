#include "self_test.h"

#include "board.h"

#include <inttypes.h>
#include <stddef.h>

extern const uint8_t image_start[], image_end[];

static PHASE uint32_t crc32_bitwise(uint32_t crc, const uint8_t *bytes, size_t size)
{
    while (size--) {
        crc ^= *bytes++;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return crc;
}

void checksum_image(void)
{
    size_t size = (size_t)(image_end - image_start);
    uint32_t crc = ~crc32_bitwise(UINT32_MAX, image_start, size);
    console_printf("image: %u bytes, CRC-32 %08" PRIx32 "\n", size, crc);
}

enum { TESTED_WORDS = 128 * 1024 / 4 };

__attribute__((section(".noinit"))) static volatile uint32_t capture_buffer[TESTED_WORDS];

static PHASE void march_fill(uint32_t pattern)
{
    for (size_t i = 0; i < TESTED_WORDS; i++)
        capture_buffer[i] = pattern;
}

/* Each checks for a pattern and leaves its inverse. */

static PHASE bool march_up(uint32_t pattern)
{
    for (size_t i = 0; i < TESTED_WORDS; i++) {
        if (capture_buffer[i] != pattern)
            return false;
        capture_buffer[i] = ~pattern;
    }
    return true;
}

static PHASE bool march_down(uint32_t pattern)
{
    for (size_t i = TESTED_WORDS; i--;) {
        if (capture_buffer[i] != pattern)
            return false;
        capture_buffer[i] = ~pattern;
    }
    return true;
}

bool test_memory(void)
{
    march_fill(0);
    bool good = march_up(0) && march_up(UINT32_MAX) && march_down(0) && march_down(UINT32_MAX);
    console_printf("memory: %u KiB %s\n", sizeof capture_buffer / 1024, good ? "passed" : "FAILED");
    return good;
}
