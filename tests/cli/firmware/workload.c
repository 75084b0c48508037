/* Ordinary application code over the C library: sorting, formatting, allocation, recursion, longjmp, and
 * integer and floating-point arithmetic. ROUNDS sets how long it runs. */
#include "runtime.h"

#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef ROUNDS
#define ROUNDS 3
#endif

static uint32_t state = 2463534242U;

static uint32_t draw(void)
{
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

static int by_size(const void *left, const void *right)
{
    return *(const int16_t *)left - *(const int16_t *)right;
}

NOINLINE uint32_t median_reading(void)
{
    int16_t readings[61];
    for (int i = 0; i < 61; i++)
        readings[i] = (int16_t)(draw() & 0xFFF);
    qsort(readings, 61, sizeof *readings, by_size);
    int32_t energy = 0;
    for (int i = 0; i < 61; i++)
        energy += readings[i] * readings[i];
    return (uint32_t)(readings[30] + energy);
}

NOINLINE uint32_t format_record(uint32_t value)
{
    char *record = malloc(40 + value % 32);
    (void)snprintf(record, 40, "%lu;%-6s;%lx", (unsigned long)value, "ok", (unsigned long)draw());
    uint32_t result = strtoul(strrchr(record, ';') + 1, NULL, 16) + strlen(record);
    free(record);
    return result;
}

NOINLINE uint32_t count_paths(int across, int down)
{
    return across && down ? count_paths(across - 1, down) + count_paths(across, down - 1) : 1;
}

NOINLINE uint32_t convert(uint32_t raw)
{
    uint64_t scaled = ((uint64_t)raw << (raw & 15)) / (draw() | 1);
    return (uint32_t)scaled + (uint32_t)sqrtf((float)raw) + (uint32_t)(1000 * log(raw + 2.0));
}

static jmp_buf recovery;

NOINLINE void descend(int depth)
{
    if (!depth)
        longjmp(recovery, 1);
    if (state)
        descend(depth - 1);
    state++;
}

NOINLINE void recover(void)
{
    if (!setjmp(recovery))
        descend((int)(draw() % 5));
}

int main(void)
{
    uint32_t digest = 0;
    for (int round = 0; round < ROUNDS; round++) {
        digest += median_reading();
        digest += format_record(digest);
        digest += count_paths(3, 3 + (round & 1));
        digest ^= convert(digest);
        recover();
    }
    print_hex(digest);
    return 0;
}
