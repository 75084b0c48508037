/* The firmware as the user gave it: one or more images, with their symbols and debug information. */
#pragma once

#include "support/error.h"

#include <stddef.h>
#include <stdint.h>

struct program;

/* Bytes to place in memory before reset: file bytes only, at their load address. */
struct program_segment {
    uint32_t load_address, run_address;
    uint32_t file_size, memory_size;
    const uint8_t *bytes;
    bool executable, writable;
    uint32_t image;
};

#define PROGRAM_NO_FUNCTION UINT32_MAX

/* The stretch of code around an address that belongs to one function, or to none. `last` is inclusive. */
struct program_span {
    uint32_t function, first, last;
};

struct program_function {
    const char *symbol; /* as the symbol table spells it */
    uint32_t address, size, image;
};

struct program *program_open(const char *const *paths, size_t count, struct error *error);
void program_close(struct program *program);

const struct program_segment *program_segments(const struct program *program, size_t *count);
/* The vector table that the first core boots from. */
uint32_t program_vector_table(const struct program *program);

uint32_t program_function_count(const struct program *program);
const struct program_function *program_function(const struct program *program, uint32_t function);
struct program_span program_span_at(const struct program *program, uint32_t address);
/* Any symbol, data too. `size` may be NULL. */
bool program_find_symbol(const struct program *program, const char *name, uint32_t *address, uint32_t *size);

/* Resolves a symbol, symbol+offset, file.c:line or address to an address in the code. */
bool program_locate(struct program *program, const char *location, uint32_t *address, struct error *error);
/* "function+0x12 (file.c:34)" or "variable+4", with as much as is known. The caller frees it. */
char *program_describe(struct program *program, uint32_t address);
