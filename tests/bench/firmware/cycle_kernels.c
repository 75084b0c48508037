/* Loops for tests/bench/cycles.py. The busiest loop of each function named kernel_* is one block. */
#include "runtime.h"

#include <arm_mve.h>

enum { COUNT = 1024 };

#define SCALAR _Pragma("clang loop vectorize(disable) unroll(disable)")
#define VECTOR _Pragma("clang loop vectorize(enable) unroll(disable)")
#define EACH(i) for (int i = 0; i < count; i++)
#define ARRAYS(type) type *restrict out, const type *restrict a, const type *restrict b, int count

/* clang-format off */
#define KERNELS(X) \
    X(sum_words, uint32_t, uint32_t s = 0; SCALAR EACH(i) s += a[i]; *out = s) \
    X(copy_bytes, uint8_t, SCALAR EACH(i) out[i] = a[i] ^ 0x20) \
    X(crc_table, uint32_t, uint32_t c = 0; SCALAR EACH(i) c = a[(c ^ ((const uint8_t *)b)[i]) & 255] ^ c >> 8; *out = c) \
    X(crc_bits, uint32_t, uint32_t c = *a; SCALAR EACH(i) c = c >> 1 ^ (0xEDB88320 & -(c & 1)); *out = c) \
    X(fnv_hash, uint8_t, uint32_t h = 1; SCALAR EACH(i) h = (h ^ a[i]) * 16777619; *out = h >> 24) \
    X(xorshift, uint32_t, uint32_t x = *a; SCALAR EACH(i) { x ^= x << 13; x ^= x >> 17; out[i] = x ^= x << 5; }) \
    X(fletcher, uint16_t, uint32_t s = 0; uint32_t t = 0; SCALAR EACH(i) t += s += a[i]; *out = s ^ t) \
    X(dot_words, int32_t, int64_t s = 0; SCALAR EACH(i) s += (int64_t)a[i] * b[i]; *out = s >> 31) \
    X(scale_halves, int16_t, SCALAR EACH(i) out[i] = a[i] * b[i] >> 15) \
    X(divide, uint32_t, SCALAR EACH(i) out[i] = a[i] / (b[i] | 1)) \
    X(maximum, int32_t, int32_t m = 0; SCALAR EACH(i) m = a[i] > m ? a[i] : m; *out = m) \
    X(follow_links, uint32_t, uint32_t at = 0; SCALAR EACH(i) at = a[at]; *out = at) \
    X(histogram, uint32_t, SCALAR EACH(i) out[a[i] & 255]++) \
    X(f32_dot, float, float s = 0; SCALAR EACH(i) s += a[i] * b[i]; *out = s) \
    X(f32_polynomial, float, SCALAR EACH(i) out[i] = ((a[i] * 3 + 2) * a[i] + 5) * a[i] + 7) \
    X(f32_low_pass, float, float y = 0; SCALAR EACH(i) out[i] = y += (a[i] - y) * 0.25F) \
    X(f32_divide, float, SCALAR EACH(i) out[i] = a[i] / b[i]) \
    X(f64_dot, double, double s = 0; SCALAR EACH(i) s += a[i] * b[i]; *out = s) \
    X(f64_add, double, SCALAR EACH(i) out[i] = a[i] + b[i]) \
    X(f64_divide, double, SCALAR EACH(i) out[i] = a[i] / b[i]) \
    X(mve_add_words, int32_t, VECTOR EACH(i) out[i] = a[i] + b[i]) \
    X(mve_average_bytes, uint8_t, VECTOR EACH(i) out[i] = (a[i] + b[i] + 1) >> 1) \
    X(mve_dot_halves, int16_t, int32_t s = 0; VECTOR EACH(i) s += a[i] * b[i]; *out = s >> 15) \
    X(mve_clamp, int32_t, VECTOR EACH(i) out[i] = a[i] < -99 ? -99 : a[i] > 99 ? 99 : a[i]) \
    X(mve_scale_words, int32_t, VECTOR EACH(i) out[i] = (a[i] * b[i] >> 8) + 3) \
    X(mve_look_up, uint32_t, VECTOR EACH(i) out[i] = a[b[i] & 255]) \
    X(mve_f32_dot, float, float32x4_t s = vdupq_n_f32(0); \
      SCALAR EACH(i) s = vfmaq(s, vld1q(a + i * 4), vld1q(b + i * 4)); vst1q(out, s)) \
    X(mve_f32_scale, float, SCALAR EACH(i) vst1q(out + i * 4, vmulq(vld1q(a + i * 4), 0.5F))) \
    X(mve_f32_mix, float, SCALAR EACH(i) \
      vst1q(out + i * 4, vmulq(vaddq(vld1q(a + i * 4), vld1q(b + i * 4)), 0.5F))) \
    X(mve_q15_multiply, int16_t, SCALAR EACH(i) vst1q(out + i * 8, vqdmulhq(vld1q(a + i * 8), vld1q(b + i * 8))))

#define DEFINE(name, type, body) NOINLINE void kernel_##name(ARRAYS(type)) { (void)b; body; }
#define CALL(name, type, body) kernel_##name((type *)memory[0], (type *)memory[1], (type *)memory[2], count);
/* clang-format on */

KERNELS(DEFINE)

int main(void)
{
    static _Alignas(16) uint8_t memory[3][COUNT * 16];
    volatile int count = COUNT;
    KERNELS(CALL)
    return 0;
}
