/* Changed bytes seldom get past SQLite, so this target changes the values in a sound database. */
#include "prof/store/schema.h"
#include "tests/fuzz/targets/targets.h"

#include <sqlite3.h>

/* The caller frees it. */
static char *take_edit(struct input *input)
{
    static const char *const values[] = {
        "NULL", "-1",  "4294967295", "2147483648",          "9223372036854775807",   "-9223372036854775808",
        "''",   "0.5", "x'ff00c3'",  "'</script>\n\"|;%s'", "printf('%5000s', 'x')", "0"};
    const struct table *table = &schema_tables[input_take(input, 1) % TABLE_COUNT];
    const char *column = table->columns[input_take(input, 1) % table->column_count].name;
    uint32_t row = input_take(input, 1), how = input_take(input, 1), number = input_take(input, 1);
    char *where = how & 0x80 ? alloc_printf("id >= %u", row % 4)
                             : alloc_printf("id = %u %% (SELECT count(*) FROM %s)", row, table->name);
    char *value = how % 8 < 4   ? alloc_text(values[number % COUNT_OF(values)])
                  : how % 8 < 5 ? alloc_printf("%u", number % 16)
                  : how % 8 < 6 ? alloc_printf("1 << %u", number % 64)
                                : alloc_printf("\"%s\" + %d", column, (int8_t)number);
    char *edit = how % 16 == 15
                     ? alloc_printf("DELETE FROM %s WHERE %s", table->name, where)
                     : alloc_printf("UPDATE %s SET \"%s\" = %s WHERE %s", table->name, column, value, where);
    free(value);
    free(where);
    return edit;
}

void fuzz_rows(struct input input)
{
    struct input good = input_load(GOOD_PROFILE);
    input_save(good, "input");
    free((void *)good.bytes);
    uint32_t choices = input_take(&input, 2);
    choices &= input_take(&input, 2);
    sqlite3 *database = NULL;
    if (sqlite3_open("input", &database) != SQLITE_OK ||
        sqlite3_exec(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN", NULL, NULL,
                     NULL))
        fuzz_fail("cannot edit a copy of " GOOD_PROFILE);
    while (input.size) {
        char *edit = take_edit(&input);
        sqlite3_exec(database, edit, NULL, NULL, NULL);
        free(edit);
    }
    sqlite3_exec(database, "COMMIT", NULL, NULL, NULL);
    sqlite3_close(database);
    run_every_command("input", choices);
}
