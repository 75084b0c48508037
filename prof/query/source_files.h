/* Finds and reads the source files that a profile names, which may have been built on another machine. */
#pragma once

#include "prof/query/request.h"

enum { SOURCE_MAX_BYTES = 64 << 20 };

struct source_text {
    char *bytes;
    ARRAY(const char *) lines; /* without their endings; the first is line 1 */
    int64_t modified;          /* seconds since 1970 */
};

/* Where a recorded path is now: after the request's path maps, or else beneath one of its source roots.
 * `found` says whether a regular file is there. The caller frees the result. */
char *source_locate(const struct request *request, const char *recorded, bool *found);
/* False if the file cannot be read, or is larger than SOURCE_MAX_BYTES. */
bool source_read(const char *path, struct source_text *text);
void source_free(struct source_text *text);
