/* Fixed-point signal and image processing in Helium. */
#include "sizes.h"

#include <arm_mve.h>

enum { SAMPLES = 250, TAPS = 32, PIXELS = 2000 };

static int16_t signal[SAMPLES + TAPS], taps[TAPS], filtered[SAMPLES];
static uint8_t front[PIXELS], back[PIXELS];

static NOINLINE void filter(void)
{
    for (int i = 0; i < SAMPLES; i++) {
        int64_t sum = 0;
        for (int tap = 0; tap < TAPS; tap += 8)
            sum = vmlaldavaq_s16(sum, vld1q_s16(signal + i + tap), vld1q_s16(taps + tap));
        filtered[i] = (int16_t)(sum >> 15);
    }
}

static NOINLINE void mix(int16_t gain)
{
    for (int i = 0; i < SAMPLES; i += 8) {
        mve_pred16_t live = vctp16q(SAMPLES - i);
        int16x8_t scaled = vqrdmulhq_n_s16(vld1q_z_s16(filtered + i, live), gain);
        vst1q_p_s16(signal + i, vqaddq_s16(vshrq_n_s16(vld1q_z_s16(signal + i, live), 1), scaled), live);
    }
}

static NOINLINE uint32_t blend(uint8_t shade)
{
    uint32_t difference = 0;
    for (int i = 0; i < PIXELS; i += 16) {
        uint8x16_t a = vld1q_u8(front + i), b = vld1q_u8(back + i);
        difference = vabavq_u8(difference, a, b);
        vst1q_u8(back + i, vaddq_n_u8(vrhaddq_u8(a, b), shade));
    }
    return difference;
}

int main(void)
{
    uint32_t sum = 1;
    for (int i = 0; i < PIXELS; i++) {
        sum = sum * 1664525 + 1013904223;
        front[i] = (uint8_t)(sum >> 24);
        taps[i % TAPS] = (int16_t)((int32_t)sum >> 19);
    }
    for (int round = 0; round < ROUNDS; round++) {
        signal[round % SAMPLES] = (int16_t)sum;
        filter();
        mix((int16_t)(sum >> 17));
        sum = sum * 31 + blend((uint8_t)round) + (uint16_t)filtered[round % SAMPLES];
    }
    print_hex(sum);
    return 0;
}
