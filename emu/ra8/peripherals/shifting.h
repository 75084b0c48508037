/* What the serial peripherals have in common: a FIFO, and things that take time on the wire. */
#pragma once

#include "emu/ra8/peripheral.h"

enum { FIFO_CAPACITY = 16 };

struct fifo {
    uint32_t items[FIFO_CAPACITY];
    uint8_t first, count;
};

static inline void fifo_push(struct fifo *fifo, uint32_t item)
{
    fifo->items[(fifo->first + fifo->count++) % FIFO_CAPACITY] = item;
}

static inline uint32_t fifo_pop(struct fifo *fifo)
{
    uint32_t item = fifo->items[fifo->first];
    fifo->first = (fifo->first + 1) % FIFO_CAPACITY;
    fifo->count--;
    return item;
}

struct activity {
    bool busy;
    uint64_t until;
};

/* With no clock `ticks` is 0, and it never ends. */
static inline void activity_begin(struct activity *activity, uint64_t time, uint64_t ticks)
{
    *activity = (struct activity){true, ticks ? time + ticks : TICKS_NEVER};
}

static inline uint64_t activity_end(const struct activity *activity)
{
    return activity->busy ? activity->until : TICKS_NEVER;
}

/* True, once, when it has ended. */
static inline bool activity_finish(struct activity *activity, uint64_t time)
{
    if (activity_end(activity) > time)
        return false;
    activity->busy = false;
    return true;
}
