#include "prof/store/database.h"
#include "prof/store/header.h"
#include "prof/store/schema.h"

#include <string.h>

struct loader {
    sqlite3 *database;
    struct profile *profile;
    /* An honest file spends at least a byte on each value. Defaults and generated columns need not. */
    uint64_t bytes_left;
    struct error *error;
    const struct table *table; /* being read */
    struct rows rows;          /* of that, so far */
    bool filtered;             /* so that their ids have gaps */
};

static bool spend(struct loader *loader, uint64_t bytes)
{
    if (bytes > loader->bytes_left)
        return false;
    loader->bytes_left -= bytes;
    return true;
}

static bool read_text(struct loader *loader, sqlite3_value *value, const char **field)
{
    const char *text = (const char *)sqlite3_value_text(value);
    *field = profile_string(loader->profile, text);
    return spend(loader, (uint64_t)sqlite3_value_bytes(value));
}

static bool read_column(struct loader *loader, sqlite3_value *value, const struct column *column, char *row)
{
    void *field = row + column->offset;
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL && column->type == COLUMN_ROW_OR_NONE) {
        *(uint32_t *)field = PROFILE_NONE;
        return true;
    }
    if (type != SQLITE_INTEGER)
        return type == SQLITE_TEXT && column->type == COLUMN_TEXT && read_text(loader, value, field);
    int64_t number = sqlite3_value_int64(value);
    if (column->type == COLUMN_64) {
        *(int64_t *)field = number;
        return true;
    }
    if (column->type >= COLUMN_U32) {
        *(uint32_t *)field = (uint32_t)number;
        return (uint64_t)number <= (column->type == COLUMN_ENUM ? column->bound : UINT32_MAX);
    }
    if (column->type == COLUMN_I32) {
        *(int32_t *)field = (int32_t)number;
        return number == (int32_t)number;
    }
    *(bool *)field = number;
    return column->type == COLUMN_BOOL && (uint64_t)number <= 1;
}

/* `values` are the columns from last to first, and then the id. */
static bool read_row(struct loader *loader, sqlite3_value **values)
{
    const struct table *table = loader->table;
    struct rows *rows = &loader->rows;
    values += table->column_count;
    int64_t id = sqlite3_value_int64(*values);
    if (rows->count == rows->capacity || (!loader->filtered && (uint64_t)id != rows->count) ||
        !spend(loader, table->column_count))
        return error_set(loader->error, "the rows of %s are misnumbered", table->name);
    char *row = rows->items + rows->count * table->row_size;
    for (const struct column *column = table->columns, *end = column + table->column_count; column < end;
         column++)
        if (!read_column(loader, *--values, column, row))
            return error_set(loader->error, "row %lld of %s has a bad %s", (long long)id, table->name,
                             column->name);
    rows->count++;
    return true;
}

/* Rows arrive as the arguments of an aggregate function, which is much quicker than stepping to each. */
static void take_row(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct loader *loader = sqlite3_user_data(context);
    (void)count;
    if (!read_row(loader, values))
        sqlite3_result_error(context, loader->error->text, -1);
}

static void take_end(sqlite3_context *context)
{
    (void)context;
}

/* Runs a query that has one row, whose first value is a number or NULL. */
static bool select_one(struct loader *loader, sqlite3_str *text, int64_t *number)
{
    sqlite3_stmt *statement = NULL;
    bool done = database_prepare(loader->database, text, &statement) == SQLITE_OK &&
                sqlite3_step(statement) == SQLITE_ROW;
    if (done)
        *number = sqlite3_column_int64(statement, 0);
    else
        error_set(loader->error, "%s", sqlite3_errmsg(loader->database));
    sqlite3_finalize(statement);
    return done;
}

/* Makes room for as many rows as the last id promises, or as the file could hold. */
static bool reserve_rows(struct loader *loader)
{
    const struct table *table = loader->table;
    sqlite3_str *text = sqlite3_str_new(loader->database);
    sqlite3_str_appendf(text, "SELECT max(id) + 1 FROM %s", table->name);
    int64_t promised = 0;
    if (!select_one(loader, text, &promised))
        return false;
    uint64_t most = loader->bytes_left / table->column_count;
    size_t count = (uint64_t)promised < most ? (size_t)promised : most;
    char *items =
        loader->filtered ? alloc_resize(NULL, count, table->row_size) : alloc_dense(count, table->row_size);
    loader->rows = (struct rows){items, 0, count};
    return true;
}

static bool select_rows(struct loader *loader, const struct code_scope *scope)
{
    const struct table *table = loader->table;
    sqlite3_str *text = sqlite3_str_new(loader->database);
    /* Asked for its last column first, SQLite finds where all of a row's values lie in one pass. */
    sqlite3_str_appendall(text, "SELECT take(");
    for (size_t i = table->column_count; i-- > 0;)
        sqlite3_str_appendf(text, "%s,", table->columns[i].name);
    sqlite3_str_appendf(text, "id) FROM %s NOT INDEXED", table->name);
    if (loader->filtered && scope->function != PROFILE_NONE)
        sqlite3_str_appendf(text, " WHERE function = %u", scope->function);
    else if (loader->filtered)
        sqlite3_str_appendf(text, " WHERE file = %u", scope->file);
    int64_t unused = 0;
    return select_one(loader, text, &unused);
}

static bool read_run(struct loader *loader)
{
    loader->table = &schema_tables[TABLE_RUN];
    loader->rows = (struct rows){(char *)&loader->profile->run, 0, 1};
    return select_rows(loader, NULL) && (loader->rows.count || error_set(loader->error, "run is empty"));
}

static bool read_table(struct loader *loader, enum table_id id, const struct code_scope *scope)
{
    bool of_lines = id == TABLE_LINES || id == TABLE_UNRUN_LINES;
    if (scope && scope->function != PROFILE_NONE && of_lines)
        return true;
    loader->table = &schema_tables[id];
    loader->filtered = scope && (of_lines || id == TABLE_INSTRUCTIONS);
    if (!reserve_rows(loader))
        return false;
    bool read = select_rows(loader, scope);
    memcpy((char *)loader->profile + loader->table->offset, &loader->rows, sizeof loader->rows);
    return read;
}

/* A file must hold data only: a view or a virtual table could run for ever. */
static void distrust(sqlite3 *database, uint64_t size)
{
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_drop_modules(database, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, size < INT32_MAX ? (int)size : INT32_MAX);
}

static bool open_database(struct loader *loader, const char *path)
{
    /* Without a folder, SQLite gives names such as ":memory:" and "file:x" a meaning of their own. */
    char *plain = alloc_printf("%s%s", path[0] == '/' ? "" : "./", path);
    bool opened = sqlite3_open_v2(plain, &loader->database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                                  NULL) == SQLITE_OK;
    free(plain);
    if (opened) {
        distrust(loader->database, loader->bytes_left);
        sqlite3_create_function(loader->database, "take", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, loader, NULL,
                                take_row, take_end);
        opened = sqlite3_exec(loader->database, "PRAGMA cache_size = 64; PRAGMA cell_size_check = ON; BEGIN",
                              NULL, NULL, NULL) == SQLITE_OK;
    }
    return opened || error_set(loader->error, "%s", sqlite3_errmsg(loader->database));
}

static bool read_common_tables(struct loader *loader)
{
    bool read = read_run(loader);
    for (enum table_id id = TABLE_RUN + 1; id < TABLE_COUNT && read; id++)
        read = schema_tables[id].parts || read_table(loader, id, NULL);
    return read;
}

static bool read_big_tables(struct loader *loader, unsigned skip, const struct code_scope *scope)
{
    bool read = true;
    for (enum table_id id = 0; id < TABLE_COUNT && read; id++)
        read = !(schema_tables[id].parts & ~skip) || read_table(loader, id, scope);
    return read;
}

struct profile *store_load_scope(const char *path, unsigned skip, store_chooser *choose, const char *name,
                                 struct error *error)
{
    struct loader loader = {.error = error};
    if (!header_check(path, &loader.bytes_left, error))
        return NULL;
    struct profile *profile = loader.profile = profile_new();
    struct code_scope scope;
    bool sound = open_database(&loader, path) && read_common_tables(&loader) &&
                 (!choose || schema_check(profile, error));
    bool chosen = sound && (!choose || choose(profile, name, &scope, error));
    if (chosen)
        sound = read_big_tables(&loader, skip, choose ? &scope : NULL) && schema_check(profile, error);
    sqlite3_close(loader.database);
    if (sound && chosen)
        return profile;
    if (!sound)
        error_prefix(error, "%s is damaged", path);
    profile_free(profile);
    return NULL;
}

struct profile *store_load(const char *path, unsigned skip, struct error *error)
{
    return store_load_scope(path, skip, NULL, NULL, error);
}
