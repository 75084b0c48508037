#include "prof/store/database.h"
#include "prof/store/schema.h"
#include "support/output.h"

#include <string.h>

/* Running a statement costs about as much as a row, so a long table is written many rows at a time. */
enum { BATCH_ROWS = 16, BATCH_WORTHWHILE = 256 };
enum { MAX_SAVED_MIB = 2000 }; /* SQLite allocates less than 2 GiB at once */

static int create_table(sqlite3 *database, const struct table *table)
{
    sqlite3_str *text = sqlite3_str_new(database);
    sqlite3_str_appendf(text, "CREATE TABLE %s (id INTEGER PRIMARY KEY", table->name);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        sqlite3_str_appendf(text, ", %s %s", column->name, column->type == COLUMN_TEXT ? "TEXT" : "INTEGER");
        if (column->type == COLUMN_ROW || column->type == COLUMN_ROW_OR_NONE)
            sqlite3_str_appendf(text, " REFERENCES %s", schema_tables[column->bound].name);
    }
    sqlite3_str_appendall(text, ")");
    sqlite3_stmt *statement = NULL;
    int status = database_prepare(database, text, &statement);
    if (status != SQLITE_OK)
        return status;
    sqlite3_step(statement);
    return sqlite3_finalize(statement);
}

static int bind_column(sqlite3_stmt *statement, int place, const struct column *column, const char *row)
{
    const void *field = row + column->offset;
    switch (column->type) {
    case COLUMN_TEXT: {
        const char *text = *(const char *const *)field;
        return sqlite3_bind_text(statement, place, text ? text : "", -1, SQLITE_STATIC);
    }
    case COLUMN_BOOL:
        return sqlite3_bind_int(statement, place, *(const bool *)field);
    case COLUMN_I32:
        return sqlite3_bind_int(statement, place, *(const int32_t *)field);
    case COLUMN_64:
        return sqlite3_bind_int64(statement, place, *(const int64_t *)field);
    default:
        if (column->type == COLUMN_ROW_OR_NONE && *(const uint32_t *)field == PROFILE_NONE)
            return sqlite3_bind_null(statement, place);
        return sqlite3_bind_int64(statement, place, *(const uint32_t *)field);
    }
}

/* Writes rows `first` up to `end`, which are a whole number of batches. */
static int insert_rows(sqlite3 *database, const struct table *table, const char *rows, size_t first,
                       size_t end, size_t batch)
{
    if (first == end)
        return SQLITE_OK;
    sqlite3_str *text = sqlite3_str_new(database);
    sqlite3_str_appendf(text, "INSERT OR FAIL INTO %s VALUES ", table->name);
    for (size_t row = 0; row < batch; row++) {
        sqlite3_str_appendall(text, row ? ",(?" : "(?");
        for (size_t i = 0; i < table->column_count; i++)
            sqlite3_str_appendall(text, ",?");
        sqlite3_str_appendall(text, ")");
    }
    sqlite3_stmt *statement = NULL;
    int status = database_prepare(database, text, &statement), place = 0;
    for (size_t id = first; id < end && status == SQLITE_OK; id++) {
        const char *row = rows + id * table->row_size;
        /* SQLite gives a row with no id the next one, without searching for its place. */
        place++;
        if (id == 0 || id == batch)
            status = id ? sqlite3_bind_null(statement, place) : sqlite3_bind_int(statement, place, 0);
        for (size_t i = 0; i < table->column_count && status == SQLITE_OK; i++)
            status = bind_column(statement, ++place, &table->columns[i], row);
        if (status == SQLITE_OK && (id + 1 - first) % batch == 0) {
            sqlite3_step(statement);
            status = sqlite3_reset(statement);
            place = 0;
        }
    }
    sqlite3_finalize(statement);
    return status;
}

static int write_table(sqlite3 *database, const struct profile *profile, const struct table *table)
{
    struct rows rows = schema_rows(profile, table);
    size_t batched = rows.count >= BATCH_WORTHWHILE ? rows.count - rows.count % BATCH_ROWS : 0;
    int status = create_table(database, table);
    if (status == SQLITE_OK)
        status = insert_rows(database, table, rows.items, 0, batched, BATCH_ROWS);
    if (status == SQLITE_OK)
        status = insert_rows(database, table, rows.items, batched, rows.count, 1);
    return status;
}

static int write_profile(sqlite3 *database, const struct profile *profile)
{
    /* The database is thrown away on any failure, so it needs no journal. */
    char *start =
        alloc_printf("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = 64; BEGIN;"
                     "PRAGMA application_id = %d; PRAGMA user_version = %d",
                     APPLICATION_ID, STORE_VERSION);
    int status = sqlite3_exec(database, start, NULL, NULL, NULL);
    free(start);
    for (size_t i = 0; i < TABLE_COUNT && status == SQLITE_OK; i++)
        status = write_table(database, profile, &schema_tables[i]);
    return status == SQLITE_OK ? sqlite3_exec(database, "COMMIT", NULL, NULL, NULL) : status;
}

/* SQLite cannot write to a pipe or to a file without a name, so the database is put together in memory. */
static int open_in_memory(sqlite3 **database)
{
    sqlite3_int64 limit = (sqlite3_int64)MAX_SAVED_MIB << 20;
    int status = sqlite3_open_v2(":memory:", database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_deserialize(*database, "main", NULL, 0, 0,
                                     SQLITE_DESERIALIZE_RESIZEABLE | SQLITE_DESERIALIZE_FREEONCLOSE);
    return status == SQLITE_OK ? sqlite3_file_control(*database, "main", SQLITE_FCNTL_SIZE_LIMIT, &limit)
                               : status;
}

static bool write_file(sqlite3 *database, const char *path, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    sqlite3_int64 size = 0;
    const unsigned char *bytes = sqlite3_serialize(database, "main", &size, SQLITE_SERIALIZE_NOCOPY);
    (void)fwrite(bytes, 1, (size_t)size, output.file);
    return output_commit(&output, error);
}

bool store_save(const struct profile *profile, const char *path, struct error *error)
{
    sqlite3 *database = NULL;
    int status = open_in_memory(&database);
    if (status == SQLITE_OK)
        status = write_profile(database, profile);
    if (status == SQLITE_FULL)
        error_set(error, "cannot write %s: a saved profile is limited to %d MiB", path, MAX_SAVED_MIB);
    else if (status != SQLITE_OK)
        error_set(error, "cannot write %s: %s", path, sqlite3_errstr(status));
    bool saved = status == SQLITE_OK && write_file(database, path, error);
    sqlite3_close(database);
    return saved;
}
