#include "prof/export/html_table.h"

#include "support/text.h"

enum { DIGIT_BITS = 5, DIGIT_MASK = 31, LAST_DIGIT = 63, MORE_DIGITS = 95 };

int64_t html_mention(struct mentions *mentions, uint32_t index)
{
    if (index == PROFILE_NONE)
        return -1;
    if (!mentions->number[index]) {
        *ARRAY_PUSH(mentions->order) = index;
        mentions->number[index] = (uint32_t)mentions->order.count;
    }
    return (int64_t)mentions->number[index] - 1;
}

static void write_digits(FILE *out, uint64_t value)
{
    for (; value > DIGIT_MASK; value >>= DIGIT_BITS)
        putc_unlocked(MORE_DIGITS + (int)(value & DIGIT_MASK), out);
    int last = LAST_DIGIT + (int)value;
    putc_unlocked(last == '\\' ? '!' : last, out);
}

static uint64_t zigzag(int64_t value)
{
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static const void *cell_at(struct rows rows, size_t row, const struct column *column)
{
    return (const char *)rows.items + (rows.order ? rows.order[row] : row) * rows.size + column->offset;
}

static int64_t small_value(struct page *page, enum column_type type, const void *cell)
{
    if (type == COLUMN_FLAG)
        return *(const bool *)cell;
    uint32_t value = *(const uint32_t *)cell;
    if (type == COLUMN_FUNCTION)
        return html_mention(&page->functions, value);
    if (type == COLUMN_FILE)
        return html_mention(&page->files, value);
    if (type == COLUMN_INDEX && value == PROFILE_NONE)
        return -1;
    return value;
}

/* Wide values are not stored as differences: the page's doubles would carry a rounding error onward. */
static void write_numbers(struct page *page, struct rows rows, const struct column *column)
{
    const char *opening = "\"d";
    if (column->type == COLUMN_U64)
        opening = "\"u";
    else if (column->type == COLUMN_I64)
        opening = "\"s";
    fputs(opening, page->out);

    int64_t previous = 0;
    for (size_t row = 0; row < rows.count; row++) {
        const void *cell = cell_at(rows, row, column);
        if (column->type == COLUMN_U64) {
            write_digits(page->out, *(const uint64_t *)cell);
        } else if (column->type == COLUMN_I64) {
            write_digits(page->out, zigzag(*(const int64_t *)cell));
        } else {
            int64_t value = small_value(page, column->type, cell);
            write_digits(page->out, zigzag(value - previous));
            previous = value;
        }
    }
    fputc('"', page->out);
}

static void write_texts(FILE *out, struct rows rows, const struct column *column)
{
    fputc('[', out);
    for (size_t row = 0; row < rows.count; row++) {
        const char *text = *(const char *const *)cell_at(rows, row, column);
        if (row)
            fputc(',', out);
        text_write_json(out, text ? text : "");
    }
    fputc(']', out);
}

void html_table(struct page *page, const char *name, struct rows rows, const struct column *columns)
{
    fprintf(page->out, ",\n\"%s\":{\"length\":%zu", name, rows.count);
    for (const struct column *column = columns; column->name; column++) {
        fprintf(page->out, ",\"%s\":", column->name);
        if (column->type == COLUMN_TEXT)
            write_texts(page->out, rows, column);
        else
            write_numbers(page, rows, column);
    }
    fputc('}', page->out);
}
