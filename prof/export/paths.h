#pragma once

#include "prof/query/view.h"

/* Where a source file is now, after the request's roots and maps, as printable text. The caller frees it. */
char *exported_path(const struct view *view, uint32_t file);
