/* A processor's accesses: protection, the page cache, and the way to the buses. */
#pragma once

#include "emu/system/processor.h"

void memory_reset_pages(struct processor *p);
void memory_flush_pages(struct processor *p);
/* For when SP or its limit is set. A pop from a cached page does not check the limit, so no page is cached
 * while SP is below it. */
void memory_note_sp(struct processor *p);

/* What the running code may do anywhere in a page without further checks. */
struct page_rights {
    uint8_t *bytes;
    bool readable, writable;
};

struct page_rights memory_page_rights(struct processor *p, uint32_t page);

/* Moves whole words, as exception entry and return do. Sets cpu.trap_address on failure. */
enum trap memory_transfer(struct processor *p, uint32_t address, uint32_t *words, unsigned count, bool write,
                          struct requester who);

static inline struct requester current_requester(const struct processor *p)
{
    return (struct requester){p->secure, processor_privileged(p)};
}
