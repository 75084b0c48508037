#include "prof/store/database.h"
#include "prof/store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Offsets in SQLite's file header. */
enum {
    HEADER_PAGE_SIZE = 16,
    HEADER_PAGES = 28,
    HEADER_USER_VERSION = 60,
    HEADER_APPLICATION = 68,
    HEADER_SIZE = 100
};

struct loader {
    sqlite3 *database;
    struct profile *profile;
    /* An honest file spends at least a byte on each value. Defaults and generated columns need not. */
    uint64_t bytes_left;
    struct error *error;
    const struct table *table; /* being read */
    size_t count;              /* of its rows so far */
};

static uint32_t big_endian(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* The header is read here and not by SQLite, which takes an empty file for a database and waits on a pipe. */
static bool check_header(const char *path, uint64_t *size, struct error *error)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    struct stat status;
    uint8_t header[HEADER_SIZE] = {0};
    bool is_file = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    ssize_t got = is_file ? read(file, header, sizeof header) : 0;
    close(file);
    if (!is_file)
        return error_set(error, "cannot read %s: it is not a regular file", path);
    *size = (uint64_t)status.st_size;
    if (got < HEADER_SIZE || memcmp(header, "SQLite format 3", 16) != 0) {
        const char *hint = !*size ? ": it is empty"
                           : memcmp(header, "\177ELF", 4) == 0
                               ? ": it is an image; run it with ra8emu --profile full"
                               : "";
        return error_set(error, "%s is not a saved profile%s", path, hint);
    }
    if (big_endian(header + HEADER_APPLICATION) != APPLICATION_ID)
        return error_set(error, "%s is not a saved profile: it is another program's SQLite database", path);
    uint32_t version = big_endian(header + HEADER_USER_VERSION);
    if (version > STORE_VERSION)
        return error_set(
            error, "%s is from a newer ra8emu: its format is version %u, and this release reads up to %d",
            path, version, STORE_VERSION);
    if (!version)
        return error_set(error, "%s is damaged: it has no format version", path);
    uint64_t page_size = big_endian(header + HEADER_PAGE_SIZE) >> 16;
    if (*size < page_size * big_endian(header + HEADER_PAGES))
        return error_set(error, "%s is damaged: it is cut short", path);
    return true;
}

static bool spend(struct loader *loader, uint64_t bytes)
{
    if (bytes > loader->bytes_left)
        return false;
    loader->bytes_left -= bytes;
    return true;
}

static bool read_text(struct loader *loader, sqlite3_value *value, const char **field)
{
    if (sqlite3_value_type(value) != SQLITE_TEXT || !spend(loader, (uint64_t)sqlite3_value_bytes(value)))
        return false;
    *field = profile_string(loader->profile, (const char *)sqlite3_value_text(value));
    return true;
}

static bool read_column(struct loader *loader, sqlite3_value *value, const struct column *column, char *row)
{
    void *field = row + column->offset;
    if (column->type == COLUMN_TEXT)
        return read_text(loader, value, field);
    int type = sqlite3_value_type(value);
    int64_t number = type == SQLITE_INTEGER ? sqlite3_value_int64(value) : PROFILE_NONE;
    if (type != SQLITE_INTEGER && (type != SQLITE_NULL || column->type != COLUMN_ROW_OR_NONE))
        return false;
    switch (column->type) {
    case COLUMN_64:
        *(int64_t *)field = number;
        return true;
    case COLUMN_BOOL:
        *(bool *)field = number;
        return number == 0 || number == 1;
    case COLUMN_I32:
        *(int32_t *)field = (int32_t)number;
        return number == (int32_t)number;
    default:
        *(uint32_t *)field = (uint32_t)number;
        return number >= 0 && number <= (column->type == COLUMN_ENUM ? column->bound : UINT32_MAX);
    }
}

/* Where the row numbered `id` goes, if that number may follow `count` earlier rows. */
static char *place_row(struct profile *profile, const struct table *table, int64_t id, size_t count)
{
    struct rows rows = schema_rows(profile, table);
    if (id < 0 || (table->shape != SHAPE_SPARSE && (uint64_t)id != count))
        return NULL;
    if (table->shape == SHAPE_ARRAY) {
        rows.items = array_grow(rows.items, rows.count++, &rows.capacity, table->row_size);
        memcpy((char *)profile + table->offset, &rows, sizeof rows);
    }
    return (uint64_t)id < rows.count ? rows.items + (size_t)id * table->row_size : NULL;
}

static bool read_row(struct loader *loader, sqlite3_value **values)
{
    const struct table *table = loader->table;
    char *row = place_row(loader->profile, table, sqlite3_value_int64(values[0]), loader->count);
    if (!row || !spend(loader, table->column_count))
        return error_set(loader->error, "the rows of %s are misnumbered", table->name);
    for (size_t i = 0; i < table->column_count; i++)
        if (!read_column(loader, values[i + 1], &table->columns[i], row))
            return error_set(loader->error, "row %zu of %s has a bad %s", loader->count, table->name,
                             table->columns[i].name);
    loader->count++;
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

static bool read_table(struct loader *loader, const struct table *table)
{
    loader->table = table;
    loader->count = 0;
    sqlite3_str *text = sqlite3_str_new(loader->database);
    sqlite3_str_appendall(text, "SELECT take(id");
    for (size_t i = 0; i < table->column_count; i++)
        sqlite3_str_appendf(text, ",%s", table->columns[i].name);
    sqlite3_str_appendf(text, ") FROM %s NOT INDEXED", table->name);
    sqlite3_stmt *statement = NULL;
    bool read = (database_prepare(loader->database, text, &statement) == SQLITE_OK &&
                 sqlite3_step(statement) == SQLITE_ROW) ||
                error_set(loader->error, "%s", sqlite3_errmsg(loader->database));
    sqlite3_finalize(statement);
    return read && (loader->count || table->shape != SHAPE_SINGLE ||
                    error_set(loader->error, "%s is empty", table->name));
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

struct profile *store_load(const char *path, unsigned skip, struct error *error)
{
    struct loader loader = {.error = error};
    if (!check_header(path, &loader.bytes_left, error))
        return NULL;
    loader.profile = profile_new();
    bool loaded = database_open(path, SQLITE_OPEN_READONLY, &loader.database) == SQLITE_OK;
    if (loaded) {
        distrust(loader.database, loader.bytes_left);
        sqlite3_create_function(loader.database, "take", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, &loader, NULL,
                                take_row, take_end);
        loaded = sqlite3_exec(loader.database, "PRAGMA cache_size = 64; PRAGMA cell_size_check = ON; BEGIN",
                              NULL, NULL, NULL) == SQLITE_OK;
    }
    if (!loaded)
        error_set(error, "%s", sqlite3_errmsg(loader.database));
    for (size_t i = 0; i < TABLE_COUNT && loaded; i++)
        loaded = (schema_tables[i].part & skip) || read_table(&loader, &schema_tables[i]);
    sqlite3_close(loader.database);
    if (loaded && schema_check(loader.profile, error))
        return loader.profile;
    profile_free(loader.profile);
    error_prefix(error, "%s is damaged", path);
    return NULL;
}
