#include "prof/store/database.h"

#include "support/alloc.h"

int database_open(const char *path, int flags, sqlite3 **database)
{
    /* Without a folder, SQLite gives names such as ":memory:" and "file:x" a meaning of their own. */
    char *plain = alloc_printf("%s%s", path[0] == '/' ? "" : "./", path);
    int status = sqlite3_open_v2(plain, database, flags | SQLITE_OPEN_NOMUTEX, NULL);
    free(plain);
    return status;
}

int database_prepare(sqlite3 *database, sqlite3_str *text, sqlite3_stmt **statement)
{
    char *sql = sqlite3_str_finish(text);
    int status = sql ? sqlite3_prepare_v2(database, sql, -1, statement, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return status;
}
