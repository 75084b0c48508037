/* The part of the ICU that the cores share: edge detection for the IRQ and NMI pins. Filters are not
 * modelled. */
#include "emu/ra8/peripherals/peripherals.h"

enum { IRQCR = 0x00, NMICR = 0x10, IRQCR16 = 0x14, INTSELR = 0x40 };

enum detection { FALLING_EDGE, RISING_EDGE, BOTH_EDGES, LOW_LEVEL };

struct pin_control {
    uint32_t lines_low;
};

static const struct register_spec registers[] = {
    BYTE("IRQCR", IRQCR, .count = 16),
    BYTE("NMICR", NMICR),
    BYTE("IRQCRB", IRQCR16, .count = 16, .generation = 2),
    WORD("INTSELR", INTSELR, .count = EVENT_COUNT / 32, .generation = 2),
    END_OF_REGISTERS,
};

static enum detection detection_of(const struct peripheral *self, unsigned line)
{
    return get8(self, line < 16 ? IRQCR + line : IRQCR16 + line - 16) & 3;
}

void pin_control_change(struct chip *chip, unsigned line, bool high)
{
    struct peripheral *self = chip->pin_control;
    struct pin_control *state = self->state;
    standby_pin(chip, line, high);
    if (line == NMI_LINE) {
        for (unsigned core = 0; core < MACHINE_MAX_CORES && chip->icu[core]; core++)
            if (high == (get8(self, NMICR) & 1))
                icu_request_nmi(chip->icu[core], NMI_PIN);
        return;
    }
    state->lines_low = high ? state->lines_low & ~BIT(line) : state->lines_low | BIT(line);
    enum detection detection = detection_of(self, line);
    if (detection == BOTH_EDGES || high == (detection == RISING_EDGE))
        events_raise(chip, EVENT_PIN_IRQ0 + line);
}

bool pin_control_holds(const struct chip *chip, unsigned event)
{
    const struct pin_control *state = chip->pin_control->state;
    unsigned line = event - EVENT_PIN_IRQ0;
    return line < 32 && state->lines_low & BIT(line) && detection_of(chip->pin_control, line) == LOW_LEVEL;
}

bool icu_selects_second_core(const struct chip *chip, unsigned event)
{
    return get32(chip->pin_control, INTSELR + event / 32 * 4) & BIT(event % 32);
}

static void reset(struct peripheral *self)
{
    self->chip->pin_control = self;
}

const struct peripheral_type pin_control_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = registers,
    .state_size = sizeof(struct pin_control),
    .reset = reset,
};
