/* The profile as one web page that needs no network. The caller checks the stream for write errors. */
#pragma once

#include "prof/query/diff.h"

#include <stdio.h>

/* Zeroed options are the defaults. */
struct html_options {
    bool no_source;                /* leave the text of source files out, for a page that will be shared */
    const struct request *request; /* for its source roots and path maps; may be NULL */
};

/* The page holds the whole run, and filters by track and interval itself. */
void html_write(FILE *out, const struct profile *profile, const struct html_options *options);
/* A differential flame graph and function table, after diff_merge_trees. It holds no source text. */
void html_write_diff(FILE *out, const struct diff *diff);
