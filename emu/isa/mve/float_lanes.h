/* What the Helium floating-point instructions share. They ignore most of FPSCR's modes: they round to
 * nearest, flush singles and give the default NaN. Only lanes that take part raise exceptions. */
#pragma once

#include "emu/isa/mve/predication.h"

/* StandardFPSCRValue, with the exceptions raised so far. */
ALWAYS_INLINE uint32_t standard_fpscr(const struct cpu *cpu)
{
    return (cpu->fpscr & (FPSCR_ALTERNATIVE_HALF | FPSCR_FLUSH_HALF | FPSCR_EXCEPTIONS)) | FPSCR_DEFAULT_NAN |
           FPSCR_FLUSH;
}

ALWAYS_INLINE void keep_exceptions(struct cpu *cpu, uint32_t status, bool lane_takes_part)
{
    if (lane_takes_part && status & ~cpu->fpscr & FPSCR_EXCEPTIONS)
        cpu->fpscr |= status & FPSCR_EXCEPTIONS;
}

ALWAYS_INLINE uint64_t float_lane(const union lanes *lanes, unsigned i, enum lane format)
{
    return (uint64_t)lanes_get(lanes, i, lane_unsigned(format));
}

ALWAYS_INLINE vector float_signs(enum lane format)
{
    return vec_splat(fp_sign(format), format);
}

ALWAYS_INLINE vector float_magnitudes(vector a, enum lane format)
{
    return a & ~float_signs(format);
}

/* The lanes whose magnitude, as bits, is from `low` to `high`. The bias lets one signed comparison do. */
ALWAYS_INLINE vector float_within(vector a, uint64_t low, uint64_t high, enum lane format)
{
    vector biased = vec_add(float_magnitudes(a, format), vec_splat(fp_sign(format) - low, format), format);
    return vec_less(biased, vec_splat(fp_sign(format) + high - low + 1, format), format);
}

ALWAYS_INLINE vector float_is_zero(vector a, enum lane format)
{
    return vec_equal(float_magnitudes(a, format), (vector){0}, format);
}

ALWAYS_INLINE vector float_is_denormal(vector a, enum lane format)
{
    return float_within(a, 1, fp_smallest_normal(format) - 1, format);
}
