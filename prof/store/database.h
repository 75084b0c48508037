/* What saving and loading share. */
#pragma once

#include <sqlite3.h>

/* Prepares the statement and frees its text. */
int database_prepare(sqlite3 *database, sqlite3_str *text, sqlite3_stmt **statement);
