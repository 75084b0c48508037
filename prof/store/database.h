/* What saving and loading share. */
#pragma once

#include <sqlite3.h>

/* Opens a file by its plain path. A handle comes back even on failure, to hold the message. */
int database_open(const char *path, int flags, sqlite3 **database);
/* Prepares the statement and frees its text. */
int database_prepare(sqlite3 *database, sqlite3_str *text, sqlite3_stmt **statement);
