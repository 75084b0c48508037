#include "prof/store/database.h"

#include <stddef.h>

int database_prepare(sqlite3 *database, sqlite3_str *text, sqlite3_stmt **statement)
{
    char *sql = sqlite3_str_finish(text);
    int status = sql ? sqlite3_prepare_v2(database, sql, -1, statement, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return status;
}
