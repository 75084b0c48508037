/* What the files of elf/ share. */
#pragma once

#include "elf/debug.h"
#include "elf/program.h"
#include "support/alloc.h"
#include "support/sort.h"
#include "support/text.h"

#include <hashtab.h>
#include <libelf.h>
#include <sys/stat.h>

enum {
    MAX_IMAGES = 64,
    MAX_SEGMENTS = 1024,
    MAX_SYMBOLS = 4 << 20,
    MAX_FILE_BYTES = 1 << 30,
    MAX_LOADED_BYTES = 512 << 20,
    RA8_BOOT_ADDRESS = 0x02000000,
};

/* An input stays open, because its debug information is read only when it is needed. */
struct input {
    char *path;
    int fd;
    struct stat status;
    Elf *elf;
};

struct image {
    struct input file;
    struct input debug_file; /* `path` is NULL unless the debug information is separate */
    uint32_t entry;
};

struct code_range {
    uint32_t address, size, image;
};

/* Where one function's code, or a gap, begins; it ends where the next begins. */
struct span_start {
    uint32_t address, function;
};

/* From `address` to the next mark. In order of precedence at one address. */
enum mark_kind { MARK_SECTION_EDGE, MARK_DATA, MARK_CODE };

struct code_mark {
    uint32_t address, kind;
};

/* A symbol that may begin a function, or that ends one which has no size. */
struct code_symbol {
    uint32_t address, symbol;
    uint32_t room; /* up to the end of its section */
    bool absolute;
};

struct debug;

struct program {
    struct image images[MAX_IMAGES];
    struct program_image descriptions[MAX_IMAGES];
    uint32_t image_count, vector_table;
    ARRAY(struct program_segment) segments;
    uint64_t loaded_bytes;
    ARRAY(struct code_range) code;
    ARRAY(char *) warnings;
    ARRAY(void *) owned; /* freed with the program */

    ARRAY(struct program_symbol) symbols;
    htab_t symbol_index;                    /* name to the preferred symbol */
    uint32_t *next_named;                   /* for each symbol, the next with its name */
    ARRAY(struct code_symbol) code_symbols; /* until functions_build */
    ARRAY(struct code_mark) marks;
    ARRAY(struct program_function) functions;
    ARRAY(uint32_t) function_symbols;
    ARRAY(struct span_start) spans;

    const char **names; /* NULL until first needed */
    struct debug *debug;
};

static inline int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* program.c */
void program_warn(struct program *program, const char *format, ...) __attribute__((format(printf, 2, 3)));
void *program_own(struct program *program, void *memory);
bool program_add_segment(struct program *program, struct program_segment segment, struct error *error);
/* How many rows have an address of at most `address`. Each row starts with its address; they are sorted. */
size_t rows_up_to(const void *rows, size_t count, size_t size, uint32_t address);

/* input.c */
bool input_open(struct input *input, const char *path, struct error *error);
void input_close(struct input *input);
bool input_read(const struct input *input, uint64_t offset, void *bytes, size_t size, struct error *error);
Elf_Scn *input_section(const struct input *input, const char *name);

/* elf_image.c */
bool elf_image_begin(struct input *input, struct error *error);
bool elf_image_load(struct program *program, uint32_t image, struct error *error);
bool elf_image_is_symbols_only(const struct input *input);

/* debug_file.c */
/* Hands `file` to the image that it was split from, if there is one. */
bool debug_file_attach(struct program *program, struct input *file);
void debug_file_follow_link(struct program *program, struct image *image);

/* attributes.c */
struct program_attributes attributes_read(Elf *elf);

/* flat_image.c */
bool flat_image_load_records(struct program *program, uint32_t image, struct error *error);
bool flat_image_load_raw(struct program *program, uint32_t image, uint32_t address, struct error *error);

/* vector_table.c */
bool vector_tables_find(struct program *program, struct error *error);

/* symbols.c */
bool symbols_read(struct program *program, uint32_t image, struct error *error);
void symbols_index(struct program *program);

/* functions.c */
void functions_build(struct program *program);
/* The function that begins at `address`, or PROGRAM_NO_FUNCTION. */
uint32_t function_starting_at(const struct program *program, uint32_t address);
/* The start of the instruction that holds `address`; or `address`, if there is no mapping symbol to tell by.
 */
uint32_t instruction_holding(const struct program *program, uint32_t address);

/* names.c */
/* NULL unless `symbol` is a C++ or Rust name. The caller frees it. */
char *name_demangle(const char *symbol, bool with_parameters);
/* "; the nearest names are a, b" or "". The caller frees it. */
char *name_suggestions(struct program *program, const char *name);

/* library.c */
const char *library_of_path(const char *path);
const char *library_of_symbol(const struct program_symbol *symbol, const char *c_library_name);
/* Tells newlib from picolibc, corrects the files, and returns the name of the one in use. */
const char *library_settle_c_library(const struct program *program, struct program_file *files, size_t count);
/* The library that any file which defines this function is part of, or NULL. */
const char *library_of_signature(const char *symbol);

/* dwarf/ */
typedef ARRAY(uint32_t) address_list;
/* Each adds to `found`. */
bool debug_locate_line(struct program *program, const char *file, uint32_t line, address_list *found,
                       struct error *error);
void debug_locate_inlined(struct program *program, const char *name, address_list *found);
