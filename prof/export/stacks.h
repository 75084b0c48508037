/* Call stacks for the formats that spell out every sample's stack, whose readers fail on very deep ones. */
#pragma once

#include "prof/query/view.h"

enum { STACK_MOST_FRAMES = 512 };
#define STACK_CUT_NAME "[deeper frames left out]"

/* Frames are numbered densely, in order of first use: functions, tracks, and the mark of a cut. */
struct stacks {
    const struct view *view;
    ARRAY(uint32_t) frames; /* a node that has the frame, or PROFILE_NONE for the mark of a cut */
    uint32_t *frame_of;     /* by function, then track, then the mark; one more than the frame's number */
    uint32_t *last_kept;    /* by node: itself, or its deepest ancestor that is kept */
};

struct stacks stacks_open(const struct view *view);
void stacks_close(struct stacks *stacks);

/* A node's frames, innermost first; returns how many. The outermost is the track, where the profile has
 * several. A longer stack keeps its innermost frame, then the mark of a cut, then its outermost frames. */
size_t stacks_frames(struct stacks *stacks, uint32_t node, uint32_t frames[STACK_MOST_FRAMES]);
/* A frame's function, or NULL for a track or the mark of a cut. */
const struct profile_function *stacks_function(const struct stacks *stacks, uint32_t frame);
/* The caller frees it. */
char *stacks_name(const struct stacks *stacks, uint32_t frame);
