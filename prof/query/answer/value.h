/* A figure that knows its unit, so that each output can spell it in its own way. */
#pragma once

#include "prof/model/profile.h"

enum value_unit {
    UNIT_TEXT,
    UNIT_FLAG,
    UNIT_COUNT,
    UNIT_PLAIN, /* a number that names something, such as a line */
    UNIT_CYCLES,
    UNIT_TIME,         /* held in ticks, shown in the unit that suits it */
    UNIT_MILLISECONDS, /* held in ticks */
    UNIT_BYTES,
    UNIT_ADDRESS,
    UNIT_HERTZ,
    UNIT_PERCENT,
    UNIT_ESTIMATED_REAL
};

struct value {
    uint8_t unit;
    bool absent;
    bool change;   /* shown with its sign */
    bool negative; /* of `number` */
    uint32_t indent;
    union {
        uint64_t number;
        double real;
        const char *text;
    };
};

static inline struct value value_of(enum value_unit unit, uint64_t number)
{
    return (struct value){.unit = unit, .number = number};
}

static inline struct value value_signed(enum value_unit unit, int64_t number)
{
    uint64_t size = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    return (struct value){.unit = unit, .negative = number < 0, .number = size};
}

static inline struct value value_real(enum value_unit unit, double real)
{
    return (struct value){.unit = unit, .real = real};
}

static inline struct value value_count(uint64_t count)
{
    return value_of(UNIT_COUNT, count);
}

static inline struct value value_time(uint64_t ticks)
{
    return value_of(UNIT_TIME, ticks);
}

static inline struct value value_bytes(uint64_t bytes)
{
    return value_of(UNIT_BYTES, bytes);
}

static inline struct value value_flag(bool flag)
{
    return value_of(UNIT_FLAG, flag);
}

/* The text is not copied. */
static inline struct value value_text(const char *text)
{
    return (struct value){.unit = UNIT_TEXT, .text = text};
}

static inline struct value value_indented(const char *text, uint32_t indent)
{
    return (struct value){.unit = UNIT_TEXT, .indent = indent, .text = text};
}

static inline struct value value_if(bool known, struct value value)
{
    value.absent |= !known;
    return value;
}

enum value_unit metric_unit(enum metric metric);
struct value value_metric(enum metric metric, uint64_t amount);
/* A percentage; absent when the whole is 0. */
struct value value_share(uint64_t part, uint64_t whole);
struct value value_change(enum value_unit unit, uint64_t before, uint64_t after);
struct value value_mean(enum value_unit unit, const struct spread *spread);
bool value_is_estimate(struct value value);
bool value_is_real(struct value value);

/* Any value but text, as people read it. */
struct words {
    char text[48];
};
struct words value_words(struct value value);
