/* Reads little-endian and LEB128 fields from untrusted bytes. Past the end, every field reads as zero. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
    const uint8_t *at;
    size_t left;
    bool overrun;
};

/* Steps over `size` bytes, and returns a cursor on them. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    if (size > cursor->left) {
        cursor->overrun = true;
        size = cursor->left;
    }
    struct cursor part = {cursor->at, size, cursor->overrun};
    if (size) /* a missing section has no address to add to */
        cursor->at += size;
    cursor->left -= size;
    return part;
}

static inline uint64_t cursor_number(struct cursor *cursor, unsigned size)
{
    struct cursor part = cursor_take(cursor, size);
    uint64_t value = 0;
    while (part.left)
        value = value << 8 | part.at[--part.left];
    return value;
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    uint64_t shift = 0;
    uint64_t byte = 0;
    do {
        byte = cursor_number(cursor, 1);
        if (shift < 64)
            value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static inline void cursor_skip_text(struct cursor *cursor)
{
    while (cursor_number(cursor, 1))
        continue;
}
