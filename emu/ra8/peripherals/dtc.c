/* The data transfer controller, which serves an interrupt request from a descriptor in memory. */
#include "emu/ra8/peripherals/peripherals.h"

enum { DTCVBR = 0x04, DTCST = 0x0C, DTCVBR_SEC = 0x14 };

/* Estimates, for fetching and writing back a descriptor and for moving a unit. */
enum { CYCLES_PER_REQUEST = 12, CYCLES_PER_UNIT = 4, LONGEST_CHAIN = 1024 };

enum { SOURCE_REPEATS = BIT(20), INTERRUPT_EACH_TIME = BIT(21), CHAIN_AT_END = BIT(22), CHAIN = BIT(23) };
enum mode { NORMAL, REPEAT, BLOCK };

struct descriptor {
    uint32_t settings, source, destination;
    uint16_t blocks, length;
};

struct dtc {
    bool requested[RA8_INTERRUPTS];
    unsigned requests;
    uint64_t ready_at;
};

static const struct register_spec registers[] = {
    BYTE("DTCCR", 0x00, .reset = 0x08),
    WORD("DTCVBR", DTCVBR),
    BYTE("DTCST", DTCST),
    HALF("DTCSTS", 0x0E, .fixed = ALL_BITS),
    BYTE("DTCCR_SEC", 0x10, .reset = 0x08),
    WORD("DTCVBR_SEC", DTCVBR_SEC),
    WORD("DTEVR", 0x20, .fixed = ALL_BITS),
    END_OF_REGISTERS,
};

void dtc_request(struct peripheral *self, unsigned interrupt)
{
    struct dtc *dtc = self->state;
    if (dtc->requested[interrupt])
        return;
    dtc->requested[interrupt] = true;
    if (!dtc->requests++)
        dtc->ready_at = (dtc->ready_at > now(self) ? dtc->ready_at : now(self)) +
                        CYCLES_PER_REQUEST * self->chip->period[CLOCK_ICLK];
    peripheral_plan(self);
}

static uint32_t step_of(unsigned code, unsigned size)
{
    return code == 2 ? size : code == 3 ? -size : 0;
}

/* Returns whether the count, or the repeat area, ran out. */
static bool transfer(struct peripheral *self, struct descriptor *descriptor)
{
    struct dtc *dtc = self->state;
    enum mode mode = field(descriptor->settings, 30, 2);
    unsigned size = BIT(earlier(field(descriptor->settings, 28, 2), 2)),
             area = ((descriptor->length >> 8) - 1U) % 256 + 1;
    uint32_t source_step = step_of(field(descriptor->settings, 26, 2), size);
    uint32_t destination_step = step_of(field(descriptor->settings, 18, 2), size);
    for (unsigned units = mode == BLOCK ? area : 1; units; units--) {
        dma_move(self, descriptor->source, descriptor->destination, size);
        descriptor->source += source_step;
        descriptor->destination += destination_step;
        dtc->ready_at += CYCLES_PER_UNIT * self->chip->period[CLOCK_ICLK];
    }
    if (mode == NORMAL)
        return !--descriptor->length;
    if (mode == REPEAT) {
        uint8_t left = (uint8_t)(descriptor->length - 1);
        descriptor->length = (uint16_t)((descriptor->length & 0xFF00) | (left ? left : area % 256));
        if (left)
            return false;
    }
    if (descriptor->settings & SOURCE_REPEATS)
        descriptor->source -= area * source_step;
    else
        descriptor->destination -= area * destination_step;
    return mode == REPEAT || !--descriptor->blocks;
}

static void serve(struct peripheral *self, unsigned interrupt)
{
    struct chip *chip = self->chip;
    struct peripheral *icu = chip->icu[self->core];
    uint32_t table = get32(self, get32(self, DTCVBR_SEC) ? DTCVBR_SEC : DTCVBR), address = 0;
    struct descriptor descriptor;
    if (!icu_take_for_dtc(icu, interrupt))
        return;
    bool found = bus_peek(chip->bus, self->core, table + 4 * interrupt, &address, sizeof address);
    address &= ~3U;
    for (unsigned link = 0; found && link < LONGEST_CHAIN; link++, address += sizeof descriptor) {
        if (!bus_peek(chip->bus, self->core, address, &descriptor, sizeof descriptor))
            break;
        bool ran_out = transfer(self, &descriptor);
        if (!bus_memory_at(chip->bus, self->core, address)->read_only)
            bus_poke(chip->bus, self->core, address, &descriptor, sizeof descriptor);
        if (descriptor.settings & CHAIN && (ran_out || !(descriptor.settings & CHAIN_AT_END)))
            continue;
        bool finished = ran_out && field(descriptor.settings, 30, 2) != REPEAT;
        if (finished || descriptor.settings & INTERRUPT_EACH_TIME)
            icu_pass_to_cpu(icu, interrupt, finished);
        peripheral_raise(self, 0);
        return;
    }
    chip_note(chip, "dma",
              "The DTC dropped interrupt %u: its descriptors leave memory, or chain more than %d times.",
              interrupt, LONGEST_CHAIN);
}

static void due(struct peripheral *self)
{
    struct dtc *dtc = self->state;
    unsigned interrupt = 0;
    while (!dtc->requested[interrupt])
        interrupt++;
    dtc->requested[interrupt] = false;
    dtc->ready_at = now(self);
    serve(self, interrupt);
    if (--dtc->requests)
        dtc->ready_at += CYCLES_PER_REQUEST * self->chip->period[CLOCK_ICLK];
}

static uint64_t plan(struct peripheral *self)
{
    const struct dtc *dtc = self->state;
    return dtc->requests && get8(self, DTCST) & 1 && peripheral_period(self, CLOCK_ICLK) ? dtc->ready_at
                                                                                         : TICKS_NEVER;
}

static void reset(struct peripheral *self)
{
    self->chip->dtc[self->core] = self;
}

const struct peripheral_type dtc_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = registers,
    .events = "END",
    .state_size = sizeof(struct dtc),
    .reset = reset,
    .due = due,
    .plan = plan,
};
