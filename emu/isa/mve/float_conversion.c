/* Helium conversions between formats, to and from integers, and to integral values. */
#include "emu/isa/fp/host.h"
#include "emu/isa/mve/float_lanes.h"

enum conversion { FROM_FIXED, TO_FIXED, TO_INTEGRAL, TO_INTEGRAL_EXACTLY, FROM_HALF, TO_HALF };

/* An integer's type is in op->z, and its fraction bits in op->imm. */
ALWAYS_INLINE uint64_t convert_lane(const struct insn *op, uint64_t a, enum conversion conversion,
                                    enum rounding rounding, enum lane format, uint32_t *status)
{
    enum lane integer = lane_is_signed(op->z) ? format : lane_unsigned(format);
    switch (conversion) {
    case FROM_FIXED:
        return fp_from_fixed(lane_value((uint32_t)a, integer), op->imm, format, rounding, status);
    case TO_FIXED:
        return (uint64_t)fp_to_fixed(a, format, (struct fixed_point){integer, op->imm}, rounding, status);
    case FROM_HALF:
        return fp_convert(a, F16, F32, status);
    case TO_HALF:
        return fp_convert(a, F32, F16, status);
    default:
        return fp_round_to_integral(a, rounding, conversion == TO_INTEGRAL_EXACTLY, format, status);
    }
}

ALWAYS_INLINE vector convert_each(struct cpu *cpu, const struct insn *op, vector a,
                                  enum conversion conversion, enum rounding rounding, enum lane format)
{
    union lanes lanes = {a};
    uint32_t mask = mve_mask(cpu);
    for (unsigned i = 0; i < lane_count(format); i++) {
        uint32_t status = standard_fpscr(cpu);
        lanes_set(&lanes, i,
                  convert_lane(op, float_lane(&lanes, i, format), conversion, rounding, format, &status),
                  format);
        keep_exceptions(cpu, status, mask_has_lane(mask, i, format));
    }
    return lanes.all;
}

ALWAYS_INLINE float single_power_of_two(int exponent)
{
    return (float)host_power_of_two(exponent);
}

ALWAYS_INLINE vector from_fixed(struct cpu *cpu, const struct insn *op, enum lane format)
{
    vector a = QM;
    if (format == F32) {
        /* The host converts signed words, and exactly if they have no more than 24 bits. */
        vector doubtful = lane_is_signed(op->z) ? (vector){0} : vec_is_negative(a, S32);
        if (must_track_inexact(&cpu->fpscr))
            doubtful |= vec_shift_right(vec_absolute(a, S32), 24, U32);
        if (LIKELY(!vec_any(doubtful)))
            return (vector)(__builtin_convertvector((s32x4)a, f32x4) * single_power_of_two(-(int)op->imm));
    }
    return convert_each(cpu, op, a, FROM_FIXED, ROUND_NEAREST, format);
}

ALWAYS_INLINE vector to_fixed(struct cpu *cpu, const struct insn *op, enum lane format)
{
    vector a = QM;
    if (format == F32 && !must_track_inexact(&cpu->fpscr)) {
        f32x4 scaled = (f32x4)a * single_power_of_two((int)op->imm);
        vector in_range =
            (vector)(scaled < 0x1p31F) & (vector)(scaled >= (lane_is_signed(op->z) ? -0x1p31F : 0));
        if (LIKELY(!vec_any(~in_range | float_is_denormal(a, F32))))
            return (vector) __builtin_convertvector(scaled, s32x4);
    }
    return convert_each(cpu, op, a, TO_FIXED, ROUND_TO_ZERO, format);
}

ALWAYS_INLINE vector to_integral(struct cpu *cpu, const struct insn *op, enum lane format)
{
    static const uint8_t roundings[8] = {ROUND_NEAREST, ROUND_NEAREST,    ROUND_TIES_AWAY,
                                         ROUND_TO_ZERO, [5] = ROUND_DOWN, [7] = ROUND_UP};
    return convert_each(cpu, op, QM, op->y == 1 ? TO_INTEGRAL_EXACTLY : TO_INTEGRAL, roundings[op->y],
                        format);
}

FOR_WIDE_SIZES(vcvt_from_fixed, set_qd(cpu, op, from_fixed(cpu, op, type)));
FOR_WIDE_SIZES(vcvt_to_fixed, set_qd(cpu, op, to_fixed(cpu, op, type)));
FOR_WIDE_SIZES(vcvt_directed,
               set_qd(cpu, op, convert_each(cpu, op, QM, TO_FIXED, fp_directed_rounding(op->y), type)));
FOR_WIDE_SIZES(vrint, set_qd(cpu, op, to_integral(cpu, op, type)));
FOR_BITS(vcvt_from_half,
         set_qd(cpu, op, convert_each(cpu, op, vec_widen(QM, op->y, U16), FROM_HALF, ROUND_NEAREST, F32)));
FOR_BITS(vcvt_to_half,
         set_qd(cpu, op, vec_narrow(QD, convert_each(cpu, op, QM, TO_HALF, ROUND_NEAREST, F32), op->y, U16)));

static const struct encoding rows[] = {
    {"1111 1111 1011 ss11 ddd0 0110 u100 mmm0", "vcvt.f{size}.{type} {Qd=}, {Qm}", vcvt_from_fixed, FLOAT},
    {"1111 1111 1011 ss11 ddd0 0111 u100 mmm0", "vcvt.{type}.f{size} {Qd=}, {Qm}", vcvt_to_fixed, FLOAT},
    {"111u 1111 101i iiii ddd0 11g0 0101 mmm0", "vcvt.f{size}.{type} {Qd=}, {Qm}, #{fractions}",
     vcvt_from_fixed, FLOAT},
    {"111u 1111 101i iiii ddd0 11g1 0101 mmm0", "vcvt.{type}.f{size} {Qd=}, {Qm}, #{fractions}",
     vcvt_to_fixed, FLOAT},
    {"1111 1111 1011 ss11 ddd0 00yy u100 mmm0", "vcvt{y:a,n,p,m}.{type}.f{size} {Qd=}, {Qm}", vcvt_directed,
     FLOAT},
    {"1111 1111 1011 ss10 ddd0 01yy y100 mmm0", "vrint{y:n,x,a,z,-,m,-,p}.f{size} {Qd=}, {Qm}", vrint, FLOAT},
    {"1111 1110 0011 1111 dddy 1110 0000 mmm1", "vcvt{y:b,t}.f32.f16 {Qd=}, {Qm}", vcvt_from_half, FLOAT},
    {"1110 1110 0011 1111 dddy 1110 0000 mmm1", "vcvt{y:b,t}.f16.f32 {Qd+}, {Qm}", vcvt_to_half, FLOAT},
};
MVE_GROUP(mve_float_conversion_group, rows);
