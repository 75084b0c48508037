/* Ordinary C that compilers turn into Helium and into floating point of all three precisions. */
#include "runtime.h"

#include <math.h>

enum { COUNT = 67 };

static struct {
    int8_t bytes[3 * COUNT];
    int16_t samples[2 * COUNT];
    int32_t words[COUNT];
    _Float16 halves[COUNT];
    float singles[2 * COUNT];
    double doubles[COUNT];
} data;

NOINLINE static void fill(int count)
{
    for (int i = 0; i < count; i++) {
        data.words[i] = data.words[i] * 31 + i * i * 7919 - 1000000;
        data.samples[i] = (int16_t)(data.words[i] >> 3);
        data.bytes[i] = (int8_t)(data.words[i] >> 5);
    }
}

NOINLINE static int64_t correlate(const int16_t *a, const int16_t *b, int count)
{
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

NOINLINE static void mix(int16_t *restrict out, const int16_t *restrict in, int count)
{
    for (int i = 0; i < count; i++) {
        int sum = out[i] + in[i];
        out[i] = (int16_t)(sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum);
    }
}

NOINLINE static void look_up(int32_t *restrict out, const int8_t *restrict index,
                             const int16_t *restrict from, int count)
{
    for (int i = 0; i < count; i++)
        if (index[3 * i] > 0)
            out[i] += from[index[3 * i] & 63];
}

NOINLINE static void rotate(float *restrict pairs, const int16_t *restrict in, int count)
{
    for (int i = 0; i < count; i++) {
        float real = pairs[2 * i] + (float)in[i] / 4096, imaginary = pairs[2 * i + 1];
        pairs[2 * i] = real * 0.6F - imaginary * 0.7F;
        pairs[2 * i + 1] = real * 0.7F + imaginary * 0.6F;
    }
}

NOINLINE static void smooth(_Float16 *restrict out, const float *restrict in, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = out[i] * (_Float16)0.75F + (_Float16)in[i];
}

NOINLINE static void library_calls(double *out, const float *in, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = sin(out[i]) + pow(fabs((double)in[i]), 1.3) / sqrt(i + 2.0) + round((double)expf(in[i] / 9));
}

int main(void)
{
    for (int count = 0; count <= COUNT; count++) {
        fill(count);
        mix(data.samples + COUNT, data.samples, count);
        look_up(data.words, data.bytes, data.samples, count);
        rotate(data.singles, data.samples, count);
        smooth(data.halves, data.singles, count);
        library_calls(data.doubles, data.singles, count);
        uint32_t digest = (uint32_t)(correlate(data.samples, data.samples + COUNT, count) >> 4);
        for (unsigned i = 0; i < sizeof data; i++)
            digest = digest * 33 + ((const uint8_t *)&data)[i];
        print_hex(digest);
    }
    return 0;
}
