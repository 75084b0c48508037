/* Where regions begin and end. */
#pragma once

#include "prof/probe/probes.h"

struct region_mark {
    uint32_t address, region;
    bool begins;
};

struct region_marks {
    ARRAY(char *) names;
    ARRAY(struct region_mark) marks; /* by address, ends first, then by region; no two are the same */
};

bool region_marks_find(struct region_marks *found, struct program *program, const struct probe_region *asked,
                       size_t count, struct error *error);
void region_marks_free(struct region_marks *found);
