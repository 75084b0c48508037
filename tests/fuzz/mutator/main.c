/* Stands in for libFuzzer with any compiler: runs each seed, and then changed copies of them, the same ones
 * every time. The input that is being run is kept in last-input. */
#include "tests/fuzz/targets/targets.h"

#include <string.h>
#include <unistd.h>

enum { MOST_CHANGES = 4, LONGEST_SPLICE = 32, SECONDS_FOR_AN_INPUT = 120 };

static size_t random_below(unsigned short state[3], size_t limit)
{
    return (size_t)nrand48(state) % limit;
}

/* Returns the new size, which is never larger. */
static size_t change(uint8_t *bytes, size_t size, unsigned short state[3])
{
    static const uint8_t edges[] = {0, 1, 0x7F, 0x80, 0xFF, '0', '9', '\n', '"', '-'};
    size_t at = random_below(state, size), from = random_below(state, size);
    size_t length = random_below(state, LONGEST_SPLICE) % (size - (at > from ? at : from));
    switch (random_below(state, 8)) {
    case 0:
        memmove(bytes + at, bytes + at + length, size - at - length);
        return size - length;
    case 1:
        memmove(bytes + at, bytes + from, length);
        break;
    case 2:
    case 3:
        bytes[at] = edges[random_below(state, sizeof edges)];
        break;
    default:
        bytes[at] ^= (uint8_t)(1 << random_below(state, 8));
    }
    return size;
}

int main(int count, char **words)
{
    if (count < 3) {
        (void)fputs("Usage: RA8_FUZZ_TARGET=TARGET fuzzer RUNS SEED_FILE...\n", stderr);
        return 2;
    }
    unsigned short state[3] = {0};
    size_t runs = strtoul(words[1], NULL, 10), seeds = (size_t)count - 2;
    for (size_t run = 0; run < runs; run++) {
        struct input input = input_load(words[2 + run % seeds]);
        uint8_t *bytes = (uint8_t *)input.bytes;
        for (size_t left = run < seeds ? 0 : 1 + random_below(state, MOST_CHANGES); left && input.size;
             left--)
            input.size = change(bytes, input.size, state);
        input_save(input, "last-input");
        alarm(SECONDS_FOR_AN_INPUT);
        LLVMFuzzerTestOneInput(bytes, input.size);
        free(bytes);
    }
    return 0;
}
