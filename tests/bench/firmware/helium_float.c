/* Single-precision Helium: a dense layer with its activation, and a complex mixer. */
#include "sizes.h"

#include <arm_mve.h>

enum { WIDTH = 64, POINTS = 512 };

static float weights[WIDTH][WIDTH], inputs[WIDTH], outputs[WIDTH], wave[POINTS];

static NOINLINE void dense(void)
{
    for (int row = 0; row < WIDTH; row++) {
        float32x4_t sum = vdupq_n_f32(0.125F);
        for (int i = 0; i < WIDTH; i += 4)
            sum = vfmaq_f32(sum, vld1q_f32(weights[row] + i), vld1q_f32(inputs + i));
        outputs[row] = (sum[0] + sum[1]) + (sum[2] + sum[3]);
    }
}

static NOINLINE void activate(void)
{
    for (int i = 0; i < WIDTH; i += 4) {
        float32x4_t value = vmaxnmq_f32(vld1q_f32(outputs + i), vdupq_n_f32(0));
        vst1q_f32(inputs + i, vaddq_n_f32(vminnmq_f32(value, vdupq_n_f32(1)), 0.25F));
    }
}

static NOINLINE uint32_t rotate(void)
{
    const float32x4_t turn = {0.6F, 0.8F, 0.8F, -0.6F};
    uint32_t sum = 0;
    for (int i = 0; i < POINTS; i += 4) {
        float32x4_t value = vld1q_f32(wave + i);
        value = vcmlaq_rot90_f32(vcmulq_f32(value, turn), value, turn);
        vst1q_f32(wave + i, value);
        sum = vaddvaq_u32(sum, vreinterpretq_u32_s32(vcvtq_n_s32_f32(value, 15)));
    }
    return sum;
}

int main(void)
{
    uint32_t sum = 1;
    for (int i = 0; i < WIDTH * WIDTH; i++) {
        sum = sum * 1664525 + 1013904223;
        wave[i % POINTS] = weights[i / WIDTH][i % WIDTH] = (float)(int32_t)sum * 0x1p-33F;
    }
    for (int round = 0; round < ROUNDS; round++) {
        inputs[round % WIDTH] = wave[round % POINTS];
        dense();
        activate();
        sum = sum * 31 + rotate() + (uint32_t)(inputs[sum % WIDTH] * 65536);
    }
    print_hex(sum);
    return 0;
}
