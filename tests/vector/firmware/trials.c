/* Runs each sequence that trials.py generated on TRIALS random states, and prints a digest of the results.
 * With VERBOSE, it prints the registers before and after each trial instead. */
#include "runtime.h"

#ifndef TRIALS
#define TRIALS 1
#define VERBOSE 0
#endif

enum { POOL_COUNT = 10, POOL_WORDS = 512, WINDOW_WORDS = 1536, NONE = 0xFF, STATE_WORDS = 49, LR = 13 };
enum { FPSCR_INEXACT = 0x10, FPSCR_MODES = 0x07C80000, LTPSIZE_SHIFT = 16 };

union state {
    struct {
        uint32_t s[32], fpscr, vpr, apsr, r[14];
    };
    uint32_t words[STATE_WORDS];
    uint16_t halfwords[64];
    uint8_t bytes[128];
};

struct sequence {
    uint32_t code, seed, pools;
    uint8_t base, offsets, lane_bytes, element_bytes; /* `offsets` holds addresses if there is no base */
};

extern const uint32_t pools[POOL_COUNT][POOL_WORDS];
extern const struct sequence sequences[];
void run_trial(union state *state, uint32_t code);

/* What loads and stores work on. It spans several of the emulator's pages. */
static uint32_t window[WINDOW_WORDS];
static uint32_t seed;

static uint32_t below(uint32_t limit)
{
    seed = seed * 747796405 + 2891336453U;
    return (uint32_t)((uint64_t)seed * limit >> 32);
}

/* A narrow choice of values makes operands that are equal, or that cancel. */
static void choose_data(union state *state, uint32_t pool_mask)
{
    uint32_t pool;
    do
        pool = below(POOL_COUNT);
    while (!(pool_mask >> pool & 1));
    uint32_t choices = below(4) ? POOL_WORDS / 2 : 3;
    const uint32_t *pairs = pools[pool] + 2 * below(POOL_WORDS / 2 - choices + 1);
    for (int i = 0; i < 32; i += 2) {
        const uint32_t *pair = pairs + 2 * below(choices);
        state->s[i] = pair[0];
        state->s[i + 1] = pair[1];
    }
    int small = !below(4);
    for (int i = 0; i <= LR; i++)
        state->r[i] = small ? below(36) : pairs[below(2 * choices)];
}

static void choose_modes(union state *state)
{
    uint32_t tail_size = below(4) ? 4 : below(4);
    state->apsr = below(32) << 27;
    state->fpscr =
        below(16) << 28 | (below(8) == 0) << 27 | tail_size << LTPSIZE_SHIFT | below(2) * FPSCR_INEXACT;
    state->fpscr |= below(2) ? below(1 << 27) & FPSCR_MODES : 0;
    state->vpr = below(1 << 16) | (below(3) ? 0 : below(2) ? below(16) * 0x110000 : below(256) << 16);
    if (tail_size < 4)
        state->r[LR] = 1 + below(18 >> tail_size);
}

static void choose_addresses(union state *state, const struct sequence *sequence)
{
    uint32_t align = -(uint32_t)sequence->element_bytes, middle = (uint32_t)window + 1024;
    /* Often just short of a page's end. */
    uint32_t base = (below(2) ? middle + below(2048) : ((middle + 2048) & -1024) - below(64)) & align;
    if (sequence->base != NONE)
        state->r[sequence->base] = base;
    if (sequence->offsets == NONE)
        return;
    for (int at = 16 * sequence->offsets; at < 16 * sequence->offsets + 16; at += sequence->lane_bytes) {
        uint32_t offset = (below(256) & align) + (sequence->base == NONE ? base : 0);
        if (sequence->lane_bytes == 1)
            state->bytes[at] = (uint8_t)offset;
        else if (sequence->lane_bytes == 2)
            state->halfwords[at / 2] = (uint16_t)offset;
        else
            state->s[at / 4] = offset;
    }
}

static uint32_t mix(uint32_t digest, const uint32_t *words, int count)
{
    for (int i = 0; i < count; i++)
        digest = ((digest << 11 | digest >> 21) ^ words[i]) * 0x9E3779B1;
    return digest;
}

static void print_state(const union state *state)
{
    char line[9 * STATE_WORDS + 1] = {0};
    for (int i = 0; i < 9 * STATE_WORDS; i++)
        line[i] = i % 9 == 8 ? ' ' : "0123456789abcdef"[state->words[i / 9] >> (28 - 4 * (i % 9)) & 15];
    line[9 * STATE_WORDS - 1] = '\n';
    print(line);
}

static uint32_t run_sequence(const struct sequence *sequence)
{
    int window_words = sequence->element_bytes ? WINDOW_WORDS : 0;
    uint32_t digest = 0;
    seed = sequence->seed;
    for (int i = 0; i < window_words; i++)
        window[i] = below(UINT32_MAX);
    for (int trial = 0; trial < TRIALS; trial++) {
        union state state;
        choose_data(&state, sequence->pools);
        choose_modes(&state);
        if (window_words)
            choose_addresses(&state, sequence);
        if (VERBOSE)
            print_state(&state);
        run_trial(&state, sequence->code);
        if (VERBOSE)
            print_state(&state);
        digest = mix(digest, state.words, STATE_WORDS);
    }
    return mix(digest, window, window_words);
}

int main(void)
{
    for (const struct sequence *sequence = sequences; sequence->code; sequence++) {
        uint32_t digest = run_sequence(sequence);
        if (!VERBOSE)
            print_hex(digest);
    }
    return 0;
}
