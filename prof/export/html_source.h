/* The source text that goes into the page: the lines of the functions that ran, and a few around them. */
#pragma once

#include "prof/query/request.h"

struct source_line {
    uint32_t file, line;
    bool stale; /* the file is newer than the image */
    char *text;
};

struct source_excerpts {
    struct source_line *items; /* by file and line */
    size_t count, capacity;
};

/* A file that cannot be read is left out. */
struct source_excerpts source_excerpts_collect(const struct profile *profile, const struct request *request);
void source_excerpts_free(struct source_excerpts *excerpts);
