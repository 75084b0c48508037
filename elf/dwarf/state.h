/* What the files of elf/dwarf share. */
#pragma once

#include "elf/cursor.h"
#include "elf/internal.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { MAX_DIE_DEPTH = 1024, MAX_LINE_ROWS = 16 << 20, MAX_INLINES = 1 << 20 };

struct file_name {
    const char *name; /* may be NULL */
    uint64_t folder;
};

typedef ARRAY(struct file_name) file_name_list;

struct line_header {
    unsigned version, offset_size, step, line_range, opcode_base;
    int line_base;
    bool statement;
    struct cursor operand_counts, names;
};

struct unit {
    Dwarf_Die die;     /* for split DWARF, the skeleton */
    Dwarf_Die content; /* the root of the entries */
    uint32_t image;
    const char *producer;
    bool files_read;
    file_name_list folders, file_names;
    uint32_t *files;       /* the program's number for each, filled in as it is used */
    uint32_t line_at_zero; /* the line of this unit's function at address 0, plus one; or 0 */
};

struct function_source {
    void *entry; /* the `addr` of its Dwarf_Die, or NULL */
    struct program_place place;
    struct program_place first_row; /* of the line table */
    uint8_t image;                  /* that holds the entry */
    bool has_row_in_file;           /* the line table agrees with `place` about the file */
};

struct debug {
    Dwarf *dwarfs[MAX_IMAGES];
    bool opened[MAX_IMAGES], reported[MAX_IMAGES];
    bool header_sought;
    const char *device_header;

    /* The rest is filled in by debug_load. */
    bool loaded;
    ARRAY(struct unit) units;
    htab_t unit_index; /* by the Dwarf_CU of `content` */
    ARRAY(struct program_file) files;
    htab_t file_index;
    ARRAY(struct program_line) lines;
    struct function_source *functions;
    const char *c_library;
};

/* open.c */
struct debug *debug_state(struct program *program);
/* NULL when the image has no usable debug information. */
Dwarf *debug_dwarf(struct program *program, uint32_t image);
/* Uncompressed; `name` is without its ".debug_". */
struct cursor debug_section(struct program *program, uint32_t image, const char *name);
/* Warns once for each image. */
void debug_report_damage(struct program *program, uint32_t image, const char *cause);

/* entries.c */
enum walk_step { WALK_INTO, WALK_PAST, WALK_STOP };
/* Visits what lies below `root`, whose children have depth 0. Returns false if it is nested too deeply. */
bool die_walk(Dwarf_Die *root, enum walk_step (*visit)(Dwarf_Die *die, size_t depth, void *data), void *data);
/* These follow a definition back to its declaration or abstract origin. */
uint32_t die_number(Dwarf_Die *die, unsigned attribute);
const char *die_text(Dwarf_Die *die, unsigned attribute);
const char *die_linkage_name(Dwarf_Die *die);

/* units.c */
struct debug *debug_load(struct program *program);
uint32_t unit_file(struct program *program, struct unit *unit, uint64_t index);
struct program_place die_place(struct program *program, Dwarf_Die *die, unsigned file, unsigned line);

/* paths.c */
/* Joins the two unless `path` is absolute, and removes "." and "..". The caller frees it. */
char *path_resolve(const char *folder, const char *path);
bool path_ends_with(const char *path, const char *tail, bool any_case);

/* file_table.c */
/* Fills in the unit's `folders` and `file_names`. Returns false if they are damaged. */
bool file_table_read(struct program *program, struct unit *unit);
/* With its folder, or NULL. The caller frees it. */
char *file_table_name(const struct unit *unit, size_t index);

/* lines.c */
/* Returns false if the unit has no line table, or its header is damaged. */
bool lines_open(struct unit *unit, struct cursor section, struct line_header *header, struct cursor *opcodes);
void lines_read(struct program *program, struct unit *unit, struct cursor section);
void lines_sort(struct debug *debug);
