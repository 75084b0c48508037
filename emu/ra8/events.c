/* Carries each peripheral's events to whatever the firmware has linked them to. No listener acts on another
 * peripheral at once, so a model is never re-entered by its own event. */
#include "emu/ra8/peripherals/peripherals.h"

#include <string.h>

static void raise_interrupts(struct chip *chip, unsigned core, unsigned event)
{
    for (unsigned link = chip->routes.first[core][event]; link; link = chip->routes.next[core][link - 1])
        icu_request(chip->icu[core], link - 1);
}

void events_raise_on(struct chip *chip, unsigned core, unsigned event)
{
    raise_interrupts(chip, core, event);
    if (chip->routes.listeners[event] & TO_DMAC)
        dmac_trigger(chip->dmac[core], event);
    if (chip->routes.listeners[event] & TO_ELC)
        elc_trigger(chip->elc, event);
}

void events_raise(struct chip *chip, unsigned event)
{
    unsigned listeners = chip->routes.listeners[event];
    if (listeners & TO_STANDBY)
        standby_event(chip, event);
    if (listeners & TO_INTERRUPT) {
        bool second = chip->routes.first[1][event] &&
                      (!chip->routes.first[0][event] || icu_selects_second_core(chip, event));
        raise_interrupts(chip, second, event);
    }
    for (unsigned core = 0; listeners & TO_DMAC && core < MACHINE_MAX_CORES && chip->dmac[core]; core++)
        dmac_trigger(chip->dmac[core], event);
    if (listeners & TO_ELC)
        elc_trigger(chip->elc, event);
}

void events_reroute(struct chip *chip)
{
    registers_advance_all(chip);
    memset(&chip->routes, 0, sizeof chip->routes);
    for (unsigned core = 0; core < MACHINE_MAX_CORES && chip->icu[core]; core++) {
        icu_route(chip->icu[core], &chip->routes);
        dmac_route(chip->dmac[core], &chip->routes);
    }
    elc_route(chip->elc, &chip->routes);
    standby_route(chip, &chip->routes);
    chip->routes.listeners[0] = 0;
    registers_plan_all(chip);
}
