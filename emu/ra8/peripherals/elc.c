/* The event link controller: an event starts a timer, a conversion or a port's output without the CPU. */
#include "emu/ra8/peripherals/peripherals.h"

enum {
    ELCR = 0x00,
    ELSEGR = 0x04,
    ELSR = 0x20,
    LINKS = 33,
    GPT_LINKS = 8,
    FIRST_PORT_LINK = 14,
    PORT_LINKS = 4
};

enum { FIRST_ADC_LINK = 8, ADC_LINKS = 4, FIRST_ADC_B_LINK = 19, ADC_B_LINKS = 9 };

enum { ELCON = BIT(7), SEG = BIT(0), WE = BIT(6), WI = BIT(7) };

struct elc {
    uint64_t pending, when;
};

static const struct register_spec registers[] = {
    BYTE("ELCR", ELCR),
    BYTE("ELSEGR", ELSEGR, .count = 4, .stride = 4, .reset = WI, .fixed = SEG | WI),
    HALF("ELSR", ELSR, .count = LINKS, .stride = 4),
    END_OF_REGISTERS,
};

static unsigned event_of(const struct peripheral *self, unsigned link)
{
    return get8(self, ELCR) & ELCON ? get16(self, ELSR + 4 * link) % EVENT_COUNT : 0;
}

void elc_route(const struct peripheral *self, struct routes *routes)
{
    for (unsigned link = 0; link < LINKS; link++)
        routes->listeners[event_of(self, link)] |= TO_ELC;
}

void elc_trigger(struct peripheral *self, unsigned event)
{
    struct elc *elc = self->state;
    if (!self->chip->period[CLOCK_PCLKB])
        return;
    if (!elc->pending)
        elc->when = now(self) + self->chip->period[CLOCK_PCLKB];
    for (unsigned link = 0; link < LINKS; link++)
        elc->pending |= (uint64_t)(event_of(self, link) == event) << link;
    peripheral_plan(self);
}

static void due(struct peripheral *self)
{
    struct elc *elc = self->state;
    struct chip *chip = self->chip;
    uint64_t pending = elc->pending;
    elc->pending = 0;
    for (; pending; pending &= pending - 1) {
        unsigned link = (unsigned)__builtin_ctzll(pending);
        for (size_t i = 0; link < GPT_LINKS && i < COUNT_OF(chip->gpt); i++)
            if (chip->gpt[i])
                gpt_link(chip->gpt[i], link);
        if (link - FIRST_ADC_LINK < ADC_LINKS && !second_generation(chip))
            adc_link(chip->adc[(link - FIRST_ADC_LINK) / 2], link % 2);
        if (link - FIRST_ADC_B_LINK < ADC_B_LINKS && second_generation(chip))
            adc_b_link(chip->adc[0], link - FIRST_ADC_B_LINK);
        if (link - FIRST_PORT_LINK < PORT_LINKS)
            ports_link(chip, link - FIRST_PORT_LINK + 1);
    }
}

static uint64_t plan(struct peripheral *self)
{
    const struct elc *elc = self->state;
    return elc->pending ? elc->when : TICKS_NEVER;
}

static void reset(struct peripheral *self)
{
    self->chip->elc = self;
}

static void write(struct peripheral *self, const struct register_write *write)
{
    unsigned software = (write->offset - ELSEGR) / 4;
    if (software >= 2 * self->chip->device->generation)
        events_reroute(self->chip);
    else if ((write->bits & (SEG | WI)) == SEG && write->before & WE)
        peripheral_raise(self, software);
}

const struct peripheral_type elc_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x200,
    .registers = registers,
    .state_size = sizeof(struct elc),
    .reset = reset,
    .write = write,
    .due = due,
    .plan = plan,
};
