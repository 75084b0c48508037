/* The file names in a line table's header (DWARF 5, section 6.2.4). To give them, libdw runs the whole line
 * program and keeps its rows, which lines.c has already. */
#include "elf/dwarf/state.h"

enum { MAX_NAMES = 1 << 20 };

struct table_reader {
    struct cursor fields, strings, line_strings;
    unsigned offset_size;
};

static const char *take_text(struct cursor *cursor)
{
    const char *text = (const char *)cursor->at;
    cursor_skip_text(cursor);
    return cursor->overrun ? "" : text;
}

/* A form is text or a number; the other is left alone. */
static void take_form(struct table_reader *reader, uint64_t form, const char **text, uint64_t *number)
{
    struct cursor *fields = &reader->fields;
    struct cursor strings = form == DW_FORM_strp ? reader->strings : reader->line_strings;
    switch (form) {
    case DW_FORM_string:
        *text = take_text(fields);
        break;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
        cursor_take(&strings, cursor_number(fields, reader->offset_size));
        fields->overrun |= !strings.left;
        *text = strings.left ? (const char *)strings.at : "";
        break;
    case DW_FORM_udata:
        *number = cursor_leb128(fields, false);
        break;
    case DW_FORM_data1:
    case DW_FORM_data2:
        *number = cursor_number(fields, form == DW_FORM_data1 ? 1 : 2);
        break;
    case DW_FORM_data4:
    case DW_FORM_data8:
        *number = cursor_number(fields, form == DW_FORM_data4 ? 4 : 8);
        break;
    case DW_FORM_data16:
    case DW_FORM_block:
        cursor_take(fields, form == DW_FORM_block ? cursor_leb128(fields, false) : 16);
        break;
    default:
        fields->overrun = true;
    }
}

/* DWARF 5's lists say what each entry holds. */
static void read_described(struct table_reader *reader, file_name_list *names)
{
    struct cursor *fields = &reader->fields;
    struct {
        uint64_t content, form;
    } parts[UINT8_MAX];
    size_t part_count = cursor_number(fields, 1);
    for (size_t i = 0; i < part_count; i++) {
        parts[i].content = cursor_leb128(fields, false);
        parts[i].form = cursor_leb128(fields, false);
    }
    uint64_t count = cursor_leb128(fields, false);
    fields->overrun |= count > MAX_NAMES || (count && !part_count);
    while (count-- && !fields->overrun) {
        struct file_name *entry = ARRAY_PUSH(*names), other;
        for (size_t i = 0; i < part_count; i++)
            take_form(reader, parts[i].form, parts[i].content == DW_LNCT_path ? &entry->name : &other.name,
                      parts[i].content == DW_LNCT_directory_index ? &entry->folder : &other.folder);
    }
}

/* Earlier lists count from 1, and end with an empty name. */
static void read_plain(struct cursor *fields, file_name_list *names, const char *first, bool are_files)
{
    ARRAY_PUSH(*names)->name = first;
    for (const char *name; *(name = take_text(fields)) && !fields->overrun;) {
        *ARRAY_PUSH(*names) = (struct file_name){name, are_files ? cursor_leb128(fields, false) : 0};
        for (int unused = 0; are_files && unused < 2; unused++) /* the time and the size */
            cursor_leb128(fields, false);
        fields->overrun |= names->count > MAX_NAMES;
    }
}

bool file_table_read(struct program *program, struct unit *unit)
{
    struct line_header header;
    struct cursor opcodes;
    if (!lines_open(unit, debug_section(program, unit->image, "line"), &header, &opcodes))
        return false;
    struct table_reader reader = {.fields = header.names, .offset_size = header.offset_size};
    if (header.version >= 5) {
        reader.strings = debug_section(program, unit->image, "str");
        reader.line_strings = debug_section(program, unit->image, "line_str");
        read_described(&reader, &unit->folders);
        read_described(&reader, &unit->file_names);
    } else {
        read_plain(&reader.fields, &unit->folders, die_text(&unit->die, DW_AT_comp_dir), false);
        read_plain(&reader.fields, &unit->file_names, NULL, true);
    }
    return !reader.fields.overrun;
}

char *file_table_name(const struct unit *unit, size_t index)
{
    const struct file_name *file = &unit->file_names.items[index];
    if (!file->name || file->folder >= unit->folders.count)
        return NULL;
    const char *folder = unit->folders.items[file->folder].name;
    return folder && *folder && file->name[0] != '/' ? alloc_printf("%s/%s", folder, file->name)
                                                     : alloc_text(file->name);
}
