/* The eight-channel DMA controller. A unit takes an estimated four bus cycles, and does not slow the cores.
 */
#include "emu/ra8/peripherals/peripherals.h"

enum { CHANNELS = 8, STRIDE = 0x40, CYCLES_PER_UNIT = 4, UNITS_PER_BURST = 256, WORK_PER_MOVE = 16 };

enum {
    DMSAR = 0x00,
    DMDAR = 0x04,
    DMCRA = 0x08,
    DMCRB = 0x0C,
    DMTMD = 0x10,
    DMINT = 0x13,
    DMAMD = 0x14,
    DMOFR = 0x18,
    DMCNT = 0x1C,
    DMREQ = 0x1D,
    DMSTS = 0x1E,
    DMSRR = 0x20,
    DMDRR = 0x24,
    DMSBS = 0x28,
    DMDBS = 0x2C,
    DMAST = 0x800,
    DELSR = 0x880
};

enum { KEEPS_RUNNING = BIT(10), SWREQ = BIT(0), HOLD_REQUEST = BIT(4) };
enum { RPTIE = BIT(2), ESIE = BIT(3), DTIE = BIT(4), ESIF = BIT(0), DTIF = BIT(4), ACTIVE = BIT(7) };
enum mode { NORMAL, REPEAT, BLOCK, REPEAT_BLOCK };
enum side { SOURCE, DESTINATION };
enum step { FIXED, BY_OFFSET, UP, DOWN };

struct channel {
    bool triggered;
    unsigned requests; /* how many are under way */
    uint64_t done_at;
    uint32_t area_start[2];
};

struct dmac {
    struct channel channels[CHANNELS];
    bool transferring;
};

#define EACH .count = CHANNELS, .stride = STRIDE

static const struct register_spec registers[] = {
    WORD("DMSAR", DMSAR, EACH),
    WORD("DMDAR", DMDAR, EACH),
    WORD("DMCRA", DMCRA, EACH),
    WORD("DMCRB", DMCRB, EACH),
    HALF("DMTMD", DMTMD, EACH),
    BYTE("DMINT", DMINT, EACH),
    HALF("DMAMD", DMAMD, EACH),
    WORD("DMOFR", DMOFR, EACH),
    BYTE("DMCNT", DMCNT, EACH),
    BYTE("DMREQ", DMREQ, EACH),
    BYTE("DMSTS", DMSTS, EACH, .fixed = ACTIVE, .clear_by_zero = ESIF | DTIF),
    WORD("DMSRR", DMSRR, EACH),
    WORD("DMDRR", DMDRR, EACH),
    WORD("DMSBS", DMSBS, EACH),
    WORD("DMDBS", DMDBS, EACH),
    BYTE("DMBWR", 0x30, EACH),
    BYTE("DMAST", DMAST),
    BYTE("DMCTL", 0x810),
    WORD("DMECHR", 0x840, .fixed = ALL_BITS),
    WORD("DELSR", DELSR, .count = CHANNELS, .clear_by_zero = BIT(16), .generation = 1),
    END_OF_REGISTERS,
};

bool dma_move(struct peripheral *self, uint32_t source, uint32_t destination, unsigned size)
{
    struct bus *bus = self->chip->bus;
    struct bus_access access = {.address = source & -size,
                                .size = size,
                                .master = BUS_MASTER_DMA,
                                .secure = true,
                                .steady_until = TICKS_NEVER};
    if (!machine_add_work(self->chip->machine, WORK_PER_MOVE))
        return false;
    if (bus_read(bus, &access)) {
        access.address = destination & -size;
        if (bus_write(bus, &access))
            return true;
    }
    chip_note(self->chip, "dma", "A %s transfer stopped with a bus error at 0x%08X.", self->name,
              access.address);
    return false;
}

static unsigned trigger_of(const struct peripheral *self, unsigned index)
{
    if (second_generation(self->chip))
        return get32(self->chip->icu[self->core], ICU_DELSR + 4 * index) % EVENT_COUNT;
    return get32(self, DELSR + 4 * index) % EVENT_COUNT;
}

void dmac_route(const struct peripheral *self, struct routes *routes)
{
    for (unsigned index = 0; index < CHANNELS; index++)
        routes->listeners[trigger_of(self, index)] |= TO_DMAC;
}

static bool enabled(const struct peripheral *self, uint32_t at)
{
    return get8(self, at + DMCNT) & get8(self, DMAST) & 1;
}

void dmac_trigger(struct peripheral *self, unsigned event)
{
    struct dmac *dmac = self->state;
    for (unsigned index = 0; index < CHANNELS; index++)
        if (trigger_of(self, index) == event && enabled(self, index * STRIDE) &&
            get16(self, index * STRIDE + DMTMD) & 3)
            dmac->channels[index].triggered = true;
    if (!dmac->transferring)
        peripheral_plan(self);
}

static enum mode mode_of(const struct peripheral *self, uint32_t at)
{
    return field(get16(self, at + DMTMD), 14, 2);
}

static unsigned units_per_request(const struct peripheral *self, uint32_t at)
{
    return mode_of(self, at) < BLOCK ? 1 : (get16(self, at + DMCRA) - 1U) % 1024 + 1;
}

static void step_address(struct peripheral *self, uint32_t at, enum side side, unsigned size)
{
    unsigned settings = get16(self, at + DMAMD) >> (side == SOURCE ? 8 : 0), wrap_bits = settings & 31;
    uint32_t offset = at + DMSAR + 4 * side, ring = at + DMSBS + 4 * side;
    enum step step = field(settings, 6, 2);
    bool ringed = mode_of(self, at) == REPEAT_BLOCK;
    uint32_t distance = ringed ? get16(self, ring + 2) * size : get32(self, at + DMOFR);
    const uint32_t steps[] = {[FIXED] = 0, [BY_OFFSET] = distance, [UP] = size, [DOWN] = -size};
    put_bits(self, offset, wrap_bits ? BIT(wrap_bits) - 1 : UINT32_MAX, get32(self, offset) + steps[step]);
    if (ringed && step >= UP) {
        put16(self, ring, get16(self, ring) - 1U);
        if (!get16(self, ring)) {
            put16(self, ring, get16(self, ring + 2));
            put32(self, offset, get32(self, at + DMSRR + 4 * side));
        }
    }
}

/* In repeat-block mode an offset address walks a column of the buffer, then starts on the next column. */
static void next_column(struct peripheral *self, uint32_t at, enum side side, unsigned size)
{
    unsigned settings = get16(self, at + DMAMD) >> (side == SOURCE ? 8 : 0);
    uint32_t ring = at + DMSBS + 4 * side, columns = get16(self, ring + 2);
    if (field(settings, 6, 2) != BY_OFFSET)
        return;
    uint32_t left = get16(self, ring) > 1 ? get16(self, ring) - 1U : columns;
    put16(self, ring, left);
    put32(self, at + DMSAR + 4 * side, get32(self, at + DMSRR + 4 * side) + (columns - left) * size);
}

static void stop(struct peripheral *self, uint32_t at, unsigned flag, unsigned interrupt_enable)
{
    put8(self, at + DMCNT, 0);
    put_flags(self, at + DMSTS, flag, true);
    /* The second core's channels also have events of their own, which follow the first's. */
    for (unsigned set = 0; set <= self->core && get8(self, at + DMINT) & interrupt_enable; set++)
        events_raise_on(self->chip, self->core, self->event + set * CHANNELS + at / STRIDE);
}

static void end_area(struct peripheral *self, struct channel *channel, uint32_t at, unsigned size)
{
    unsigned area = field(get16(self, at + DMTMD), 12, 2);
    put16(self, at + DMCRA, get16(self, at + DMCRA + 2));
    if (mode_of(self, at) == REPEAT_BLOCK) {
        next_column(self, at, SOURCE, size);
        next_column(self, at, DESTINATION, size);
    } else if (area < 2) {
        enum side side = area ? SOURCE : DESTINATION;
        put32(self, at + DMSAR + 4 * side, channel->area_start[side]);
    }
    put16(self, at + DMCRB, get16(self, at + DMCRB) - 1U);
    if (!get16(self, at + DMCRB) && get16(self, at + DMTMD) & KEEPS_RUNNING)
        put16(self, at + DMCRB, get16(self, at + DMCRB + 2));
    else if (!get16(self, at + DMCRB))
        stop(self, at, DTIF, DTIE);
    if (get8(self, at + DMINT) & RPTIE && mode_of(self, at) != REPEAT_BLOCK)
        stop(self, at, ESIF, ESIE);
}

static void serve_request(struct peripheral *self, struct channel *channel, uint32_t at)
{
    unsigned size = BIT(field(get16(self, at + DMTMD), 8, 2));
    for (unsigned units = units_per_request(self, at); units; units--) {
        for (unsigned part = 0; part < size; part += 4) {
            if (!dma_move(self, get32(self, at + DMSAR) + part, get32(self, at + DMDAR) + part,
                          size < 4 ? size : 4)) {
                put8(self, at + DMCNT, 0);
                return;
            }
        }
        step_address(self, at, SOURCE, size);
        step_address(self, at, DESTINATION, size);
    }
    unsigned left = get16(self, at + DMCRA);
    if (mode_of(self, at) == NORMAL) { /* a count of 0 runs for ever */
        put16(self, at + DMCRA, left ? left - 1 : 0);
        if (left == 1)
            stop(self, at, DTIF, DTIE);
    } else if (mode_of(self, at) == REPEAT && left % 1024 != 1) {
        put16(self, at + DMCRA, (left - 1) % 1024);
    } else {
        end_area(self, channel, at, size);
    }
}

static void due(struct peripheral *self)
{
    struct dmac *dmac = self->state;
    dmac->transferring = true;
    for (unsigned index = 0; index < CHANNELS; index++) {
        struct channel *channel = &dmac->channels[index];
        if (channel->done_at > now(self))
            continue;
        for (unsigned left = channel->requests; left && enabled(self, index * STRIDE); left--)
            serve_request(self, channel, index * STRIDE);
        channel->requests = 0;
    }
    dmac->transferring = false;
}

/* A held software request is served in bursts, which end where the transfer or its repeat area does. */
static unsigned take_requests(struct peripheral *self, struct channel *channel, uint32_t at)
{
    unsigned request = get8(self, at + DMREQ);
    if (get16(self, at + DMTMD) & 3 || !(request & SWREQ)) {
        bool triggered = channel->triggered;
        channel->triggered = false;
        return triggered;
    }
    put_flags(self, at + DMREQ, SWREQ, request & HOLD_REQUEST);
    if (!(request & HOLD_REQUEST) || mode_of(self, at) >= BLOCK)
        return 1;
    return (get16(self, at + DMCRA) - 1U) % UNITS_PER_BURST + 1;
}

static uint64_t plan(struct peripheral *self)
{
    struct dmac *dmac = self->state;
    uint64_t next = TICKS_NEVER, unit_ticks = CYCLES_PER_UNIT * peripheral_period(self, CLOCK_ICLK);
    for (unsigned index = 0; index < CHANNELS && self->used; index++) {
        struct channel *channel = &dmac->channels[index];
        uint32_t at = index * STRIDE;
        if (!enabled(self, at)) {
            channel->requests = 0;
            channel->triggered = false;
        } else if (!channel->requests && unit_ticks) {
            channel->requests = take_requests(self, channel, at);
            channel->done_at = now(self) + unit_ticks * channel->requests * units_per_request(self, at);
        }
        put_flags(self, at + DMSTS, ACTIVE, channel->requests);
        next = channel->requests ? earlier(next, channel->done_at) : next;
    }
    return next;
}

static void write(struct peripheral *self, const struct register_write *write)
{
    struct dmac *dmac = self->state;
    uint32_t within = write->offset % STRIDE, at = write->offset - within;
    if (write->offset >= DELSR && (get32(self, write->offset) ^ write->before) % EVENT_COUNT)
        events_reroute(self->chip);
    if (at >= CHANNELS * STRIDE)
        return;
    if (within == DMSAR || within == DMDAR)
        dmac->channels[at / STRIDE].area_start[within / 4] = get32(self, write->offset);
    if (written(write, at + DMCNT) & 1)
        put_flags(self, at + DMSTS, ESIF | DTIF, false);
}

static void reset(struct peripheral *self)
{
    self->chip->dmac[self->core] = self;
}

const struct peripheral_type dmac_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x900,
    .registers = registers,
    .events = "=DMAC0_INT =DMAC1_INT =DMAC2_INT =DMAC3_INT =DMAC4_INT =DMAC5_INT =DMAC6_INT =DMAC7_INT",
    .state_size = sizeof(struct dmac),
    .reset = reset,
    .write = write,
    .due = due,
    .plan = plan,
};
