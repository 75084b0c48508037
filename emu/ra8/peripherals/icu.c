/* A core's interrupt controller unit: links events to NVIC lines or to the DTC, and gathers the NMI sources.
 */
#include "emu/ra8/peripherals/peripherals.h"

enum { NMIER = 0x100, NMICLR = 0x110, NMISR = 0x120, IELSR = 0x300 };

enum { EVENT_MASK = EVENT_COUNT - 1, IR = BIT(16), DTCE = BIT(24) };

struct icu {
    bool lines[RA8_INTERRUPTS];
    uint16_t last_events[RA8_INTERRUPTS];
};

static const struct register_spec registers[] = {
    WORD("NMIER", NMIER),
    WORD("NMICLR", NMICLR, .fixed = ALL_BITS),
    WORD("NMISR", NMISR, .fixed = ALL_BITS),
    WORD("WUPEN", ICU_WUPEN0, .count = 2),
    WORD("DSLPWUPIRQEN", 0x210, .count = 4, .generation = 2),
    WORD("DELSR", ICU_DELSR, .count = 8, .clear_by_zero = IR, .generation = 2),
    WORD("IELSR", IELSR, .count = RA8_INTERRUPTS, .clear_by_zero = IR),
    END_OF_REGISTERS,
};

static uint32_t link_of(unsigned interrupt)
{
    return IELSR + 4 * interrupt;
}

static void set_line(struct peripheral *self, unsigned interrupt, bool level)
{
    struct icu *icu = self->state;
    if (icu->lines[interrupt] != level) {
        icu->lines[interrupt] = level;
        machine_set_interrupt(self->chip->machine, self->core, interrupt, level);
    }
}

/* Sends a request that is flagged, and that the core does not have yet, to whoever is to serve it. */
static void deliver(struct peripheral *self, unsigned interrupt)
{
    uint32_t link = get32(self, link_of(interrupt));
    if (!(link & IR) || icu_line(self, interrupt) ||
        (self->chip->standby != POWER_RUN && !standby_admits(self, link & EVENT_MASK)))
        return;
    if (link & DTCE)
        dtc_request(self->chip->dtc[self->core], interrupt);
    else
        set_line(self, interrupt, true);
}

bool icu_line(const struct peripheral *self, unsigned interrupt)
{
    const struct icu *icu = self->state;
    return icu->lines[interrupt];
}

unsigned icu_last_event(const struct peripheral *self, unsigned interrupt)
{
    const struct icu *icu = self->state;
    return icu->last_events[interrupt];
}

void icu_request(struct peripheral *self, unsigned interrupt)
{
    put_flags(self, link_of(interrupt), IR, true);
    deliver(self, interrupt);
}

void icu_resume(struct peripheral *self)
{
    for (unsigned interrupt = 0; interrupt < RA8_INTERRUPTS; interrupt++)
        deliver(self, interrupt);
}

bool icu_take_for_dtc(struct peripheral *self, unsigned interrupt)
{
    if ((get32(self, link_of(interrupt)) & (IR | DTCE)) != (IR | DTCE) || icu_line(self, interrupt))
        return false;
    put_flags(self, link_of(interrupt), IR, false);
    return true;
}

void icu_pass_to_cpu(struct peripheral *self, unsigned interrupt, bool dtc_finished)
{
    put_bits(self, link_of(interrupt), IR | (dtc_finished ? DTCE : 0), IR);
    set_line(self, interrupt, true);
}

void icu_request_nmi(struct peripheral *self, enum nmi_source source)
{
    put_flags(self, NMISR, BIT(source), true);
    if (get32(self, NMIER) & BIT(source) && self->chip->standby != POWER_DEEP_STANDBY)
        machine_raise_nmi(self->chip->machine, self->core);
}

void icu_route(const struct peripheral *self, struct routes *routes)
{
    for (unsigned interrupt = 0; interrupt < RA8_INTERRUPTS; interrupt++) {
        unsigned event = get32(self, link_of(interrupt)) & EVENT_MASK;
        if (event) {
            routes->listeners[event] |= TO_INTERRUPT;
            routes->next[self->core][interrupt] = routes->first[self->core][event];
            routes->first[self->core][event] = (uint8_t)(interrupt + 1);
        }
    }
}

static void reset(struct peripheral *self)
{
    self->chip->icu[self->core] = self;
    for (unsigned interrupt = 0; interrupt < RA8_INTERRUPTS; interrupt++)
        set_line(self, interrupt, false);
}

static void write_link(struct peripheral *self, unsigned interrupt, uint32_t old_link)
{
    struct icu *icu = self->state;
    uint32_t link = get32(self, link_of(interrupt));
    unsigned event = link & EVENT_MASK;
    if (!(link & IR))
        set_line(self, interrupt, false);
    if (event != (old_link & EVENT_MASK)) {
        icu->last_events[interrupt] = event ? (uint16_t)event : icu->last_events[interrupt];
        events_reroute(self->chip);
    }
    if (self->chip->held[event] || pin_control_holds(self->chip, event))
        put_flags(self, link_of(interrupt), IR, true);
    deliver(self, interrupt);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    if (write->offset - IELSR < 4 * RA8_INTERRUPTS)
        write_link(self, (write->offset - IELSR) / 4, write->before);
    else if (write->offset - ICU_DELSR < 4 * 8 && (get32(self, write->offset) ^ write->before) & EVENT_MASK)
        events_reroute(self->chip);
    else if (write->offset == NMICLR)
        put_flags(self, NMISR, write->bits, false);
    else if (write->offset == NMIER) /* a source cannot be disabled again */
        put_flags(self, NMIER, write->before, true);
}

const struct peripheral_type icu_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x500,
    .registers = registers,
    .state_size = sizeof(struct icu),
    .keeps_state = true,
    .reset = reset,
    .write = write,
};
