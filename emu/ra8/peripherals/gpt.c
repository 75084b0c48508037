/* A general PWM timer: saw and triangle counting, compare matches, buffers and ELC links. It drives no pin.
 */
#include "emu/ra8/peripherals/divider.h"
#include "emu/ra8/peripherals/peripherals.h"

enum {
    GTWP = 0x00,
    GTSTR = 0x04,
    GTSTP = 0x08,
    GTCLR = 0x0C,
    GTSSR = 0x10,
    GTPSR = 0x14,
    GTCSR = 0x18,
    GTUPSR = 0x1C,
    GTDNSR = 0x20,
    GTICASR = 0x24,
    GTICBSR = 0x28,
    GTCR = 0x2C,
    GTUDDTYC = 0x30,
    GTST = 0x3C,
    GTBER = 0x40,
    GTCNT = 0x48,
    GTCCRA = 0x4C,
    GTCCRB = 0x50,
    GTCCRC = 0x54,
    GTCCRE = 0x58,
    GTCCRD = 0x5C,
    GTCCRF = 0x60,
    GTPR = 0x64,
    GTPBR = 0x68,
    GTPDBR = 0x6C,
    GTPC = 0xBC,
    GTCLKCR = 0x10
};

enum { RUNNING = BIT(0), COUNTING_UP = BIT(15), PERIOD_COUNT_ON = BIT(0), STOP_AFTER_PERIODS = BIT(8) };
enum { FIRST_LINK_BIT = 16, SOFTWARE_BIT = 31, PERIODS_DONE_BIT = 31 };

/* Events, and all but the last are also the flags' bits. */
enum { COMPARE_A, COMPARE_B, COMPARES = 6, OVERFLOW = COMPARES, UNDERFLOW, PERIODS_DONE };

static const uint8_t compare_registers[COMPARES] = {GTCCRA, GTCCRB, GTCCRC, GTCCRD, GTCCRE, GTCCRF};

static const struct register_spec registers[] = {
    WORD("GTWP", GTWP, .fixed = 0xFF00),
    WORD("GTSTR", GTSTR, .fixed = ALL_BITS),
    WORD("GTSTP", GTSTP, .fixed = ALL_BITS),
    WORD("GTCLR", GTCLR, .fixed = ALL_BITS),
    WORD("GTSSR", GTSSR),
    WORD("GTPSR", GTPSR),
    WORD("GTCSR", GTCSR),
    WORD("GTUPSR", GTUPSR),
    WORD("GTDNSR", GTDNSR),
    WORD("GTICASR", GTICASR),
    WORD("GTICBSR", GTICBSR),
    WORD("GTCR", GTCR),
    WORD("GTUDDTYC", GTUDDTYC, .reset = 1),
    WORD("GTIOR", 0x34),
    WORD("GTINTAD", 0x38),
    WORD("GTST", GTST, .reset = COUNTING_UP, .fixed = COUNTING_UP, .clear_by_zero = ~(uint32_t)COUNTING_UP),
    WORD("GTBER", GTBER, .fixed = BIT(22)),
    WORD("GTCNT", GTCNT),
    WORD("GTCCRA", GTCCRA, .reset = ALL_BITS),
    WORD("GTCCRB", GTCCRB, .reset = ALL_BITS),
    WORD("GTCCRC", GTCCRC, .reset = ALL_BITS),
    WORD("GTCCRE", GTCCRE, .reset = ALL_BITS),
    WORD("GTCCRD", GTCCRD, .reset = ALL_BITS),
    WORD("GTCCRF", GTCCRF, .reset = ALL_BITS),
    WORD("GTPR", GTPR, .reset = ALL_BITS),
    WORD("GTPBR", GTPBR, .reset = ALL_BITS),
    WORD("GTPDBR", GTPDBR, .reset = ALL_BITS),
    WORD("GTDTCR", 0x88),
    WORD("GTPC", GTPC),
    END_OF_REGISTERS,
};

static uint32_t largest_count(const struct peripheral *self)
{
    return self->unit >= 8 && !second_generation(self->chip) ? UINT16_MAX : UINT32_MAX;
}

static bool is_triangle(const struct peripheral *self)
{
    return field(get32(self, GTCR), 16, 3) >= 4;
}

static bool counts_up(const struct peripheral *self)
{
    return get32(self, GTST) & COUNTING_UP;
}

/* The counts until the counter wraps or turns. */
static uint64_t counts_to_turn(const struct peripheral *self)
{
    uint64_t count = get32(self, GTCNT), top = get32(self, GTPR);
    uint64_t distance = !counts_up(self) ? count : count <= top ? top - count : largest_count(self) - count;
    return distance + (!is_triangle(self) || !distance);
}

/* The counts until a match before the next turn; beyond any count if there is none. */
static uint64_t counts_to_match(const struct peripheral *self, unsigned compare)
{
    uint64_t count = get32(self, GTCNT), target = get32(self, compare_registers[compare]);
    bool captures = compare <= COMPARE_B && get32(self, GTICASR + 4 * compare);
    if (captures || (counts_up(self) ? target <= count : target >= count))
        return UINT64_MAX;
    uint64_t counts = counts_up(self) ? target - count : count - target;
    return counts < counts_to_turn(self) ? counts : UINT64_MAX;
}

static void signal(struct peripheral *self, unsigned event)
{
    put_flags(self, GTST, BIT(event == PERIODS_DONE ? PERIODS_DONE_BIT : event), true);
    peripheral_raise(self, event);
}

static void take_buffer(struct peripheral *self, unsigned depth, uint32_t active, uint32_t buffer,
                        uint32_t second)
{
    if (depth)
        put32(self, active, get32(self, buffer));
    if (depth > 1)
        put32(self, buffer, get32(self, second));
}

static void take_compare_buffers(struct peripheral *self)
{
    uint32_t buffers = get32(self, GTBER);
    if (!get32(self, GTICASR))
        take_buffer(self, field(buffers, 16, 2), GTCCRA, GTCCRC, GTCCRD);
    if (!get32(self, GTICBSR))
        take_buffer(self, field(buffers, 18, 2), GTCCRB, GTCCRE, GTCCRF);
}

static void take_buffers(struct peripheral *self)
{
    uint32_t buffers = get32(self, GTBER);
    if (!(buffers & BIT(0)))
        take_compare_buffers(self);
    if (!(buffers & BIT(1)))
        take_buffer(self, field(buffers, 20, 2), GTPR, GTPBR, GTPDBR);
}

static unsigned periods_left(const struct peripheral *self)
{
    return get32(self, GTPC) & PERIOD_COUNT_ON ? field(get32(self, GTPC), 16, 12) : 0;
}

static void end_period(struct peripheral *self)
{
    take_buffers(self);
    unsigned left = periods_left(self);
    if (!left)
        return;
    put_bits(self, GTPC, 0xFFF << 16, (left - 1) << 16);
    if (left == 1) {
        signal(self, PERIODS_DONE);
        put_flags(self, GTCR, get32(self, GTPC) & STOP_AFTER_PERIODS ? RUNNING : 0, false);
    }
}

static void turn(struct peripheral *self)
{
    bool was_up = counts_up(self);
    signal(self, was_up ? OVERFLOW : UNDERFLOW);
    if (!was_up || !is_triangle(self))
        end_period(self);
    bool up = is_triangle(self) ? !was_up : get32(self, GTUDDTYC) & BIT(0);
    put_flags(self, GTST, COUNTING_UP, up);
    put32(self, GTCNT, up ? 0 : get32(self, GTPR));
    for (unsigned compare = 0; compare < COMPARES; compare++)
        if (get32(self, compare_registers[compare]) == get32(self, GTCNT) &&
            get32(self, GTCNT) != largest_count(self) &&
            !(compare <= COMPARE_B && get32(self, GTICASR + 4 * compare)))
            signal(self, compare);
}

static void count(struct peripheral *self, uint64_t counts)
{
    /* After this many turns the buffers are drained and every flag is set, so whole periods change nothing.
     */
    enum { TURNS_TO_SETTLE = 8 };
    for (unsigned turns = 0; counts && get32(self, GTCR) & RUNNING; turns++) {
        if (turns >= TURNS_TO_SETTLE && !periods_left(self))
            counts %= counts_to_turn(self) << is_triangle(self);
        uint64_t to_turn = counts_to_turn(self), step = earlier(counts, to_turn);
        for (unsigned compare = 0; compare < COMPARES; compare++)
            if (counts_to_match(self, compare) <= step)
                signal(self, compare);
        counts -= step;
        if (step == to_turn)
            turn(self);
        else
            put32(self, GTCNT, get32(self, GTCNT) + (uint32_t)(counts_up(self) ? step : -step));
    }
}

static void advance(struct peripheral *self)
{
    count(self, divider_take(self->state, now(self)));
}

/* When the first of some events may come. A turn always may bring one, as it changes what is compared. */
static uint64_t next_of(const struct peripheral *self, unsigned events)
{
    uint64_t counts = counts_to_turn(self);
    for (unsigned compare = 0; compare < COMPARES; compare++)
        if (events & BIT(compare))
            counts = earlier(counts, counts_to_match(self, compare));
    return divider_time(self->state, counts);
}

static uint64_t plan(struct peripheral *self)
{
    bool own_clock = self->chip->gpt_clock && !(get32(self->chip->gpt_clock, GTCLKCR) & BIT(0));
    bool clocked = get32(self, GTCR) & RUNNING && !get32(self, GTUPSR) && !get32(self, GTDNSR);
    uint64_t period = clocked ? peripheral_period(self, own_clock ? CLOCK_GPT : CLOCK_PCLKD) : 0;
    divider_set(self->state, now(self), period << field(get32(self, GTCR), 23, 4));
    unsigned heard = 0;
    for (unsigned event = 0; period && event <= PERIODS_DONE; event++)
        heard |= peripheral_heard(self, event) << event;
    return heard ? next_of(self, heard) : TICKS_NEVER;
}

static uint32_t running_channels(struct chip *chip)
{
    uint32_t channels = 0;
    for (size_t i = 0; i < COUNT_OF(chip->gpt); i++) {
        if (chip->gpt[i]) {
            advance(chip->gpt[i]);
            channels |= (get32(chip->gpt[i], GTCR) & RUNNING) << i;
        }
    }
    return channels;
}

static bool buffers_pending(const struct peripheral *self)
{
    return get32(self, GTBER) >> 16 &&
           (get32(self, GTPR) != get32(self, GTPBR) || get32(self, GTCCRA) != get32(self, GTCCRC) ||
            get32(self, GTCCRB) != get32(self, GTCCRE));
}

static void read(struct peripheral *self, struct bus_access *access)
{
    uint32_t offset = access->offset & ~3U;
    if (offset == GTCNT)
        divider_describe(self->state, now(self), access, GTCNT, 4, counts_up(self), counts_to_turn(self));
    else if (offset == GTST)
        access->steady_until = next_of(self, ~get32(self, GTST));
    else if (periods_left(self) || buffers_pending(self))
        access->steady_until = next_of(self, 0);
    if (offset == GTSTR || offset == GTSTP)
        put32(self, offset, offset == GTSTR ? running_channels(self->chip) : ~running_channels(self->chip));
}

/* Each source register names the things that start, stop or clear the counter. */
static void act(struct peripheral *self, uint32_t source_register)
{
    if (source_register == GTCSR) {
        put_flags(self, GTST, is_triangle(self) ? COUNTING_UP : 0, true);
        if (get32(self, GTCR) & RUNNING)
            take_buffers(self);
        put32(self, GTCNT, counts_up(self) ? 0 : get32(self, GTPR));
    } else {
        put_flags(self, GTCR, RUNNING, source_register == GTSSR);
    }
}

static void act_on_channels(struct chip *chip, uint32_t source_register, uint32_t channels)
{
    for (size_t i = 0; i < COUNT_OF(chip->gpt); i++) {
        if (channels & BIT(i) && chip->gpt[i] && get32(chip->gpt[i], source_register) & BIT(SOFTWARE_BIT)) {
            advance(chip->gpt[i]);
            act(chip->gpt[i], source_register);
            peripheral_plan(chip->gpt[i]);
        }
    }
}

void gpt_link(struct peripheral *self, unsigned link)
{
    uint32_t source = BIT(FIRST_LINK_BIT + link);
    if (!self->used)
        return;
    advance(self);
    for (unsigned compare = COMPARE_A; compare <= COMPARE_B; compare++) {
        if (get32(self, GTICASR + 4 * compare) & source) {
            put32(self, compare_registers[compare], get32(self, GTCNT));
            signal(self, compare);
        }
    }
    for (uint32_t source_register = GTSSR; source_register <= GTCSR; source_register += 4)
        if (get32(self, source_register) & source)
            act(self, source_register);
    if ((get32(self, GTUPSR) ^ get32(self, GTDNSR)) & source) {
        put_flags(self, GTST, COUNTING_UP, get32(self, GTUPSR) & source);
        count(self, 1);
    }
    peripheral_plan(self);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    if (write->offset >= GTSTR && write->offset <= GTCLR)
        act_on_channels(self->chip, write->offset + GTSSR - GTSTR, write->bits);
    else if (write->offset >= GTCNT && write->offset <= GTPDBR)
        put32(self, write->offset, get32(self, write->offset) & largest_count(self));
    else if (write->offset == GTUDDTYC && !(get32(self, GTCR) & RUNNING))
        put_flags(self, GTST, COUNTING_UP, get32(self, GTUDDTYC) & BIT(0));
    else if (write->offset == GTBER && write->bits & BIT(22))
        take_compare_buffers(self);
}

static void reset(struct peripheral *self)
{
    self->chip->gpt[self->unit] = self;
    for (uint32_t offset = GTCCRA; offset <= GTPDBR; offset += 4)
        put32(self, offset, largest_count(self));
}

const struct peripheral_type gpt_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = registers,
    .events = "CAPTURE_COMPARE_A CAPTURE_COMPARE_B COMPARE_C COMPARE_D COMPARE_E COMPARE_F COUNTER_OVERFLOW "
              "COUNTER_UNDERFLOW PC",
    .state_size = sizeof(struct divider),
    .reset = reset,
    .advance = advance,
    .read = read,
    .write = write,
    .plan = plan,
};

static void reset_clock(struct peripheral *self)
{
    self->chip->gpt_clock = self;
}

static void write_clock(struct peripheral *self, const struct register_write *write)
{
    (void)write;
    registers_advance_all(self->chip);
    registers_plan_all(self->chip);
}

static const struct register_spec clock_registers[] = {WORD("GTCLKCR", GTCLKCR), END_OF_REGISTERS};

/* The second generation's choice between GPTCLK and PCLKD. */
const struct peripheral_type gpt_clock_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = clock_registers,
    .reset = reset_clock,
    .write = write_clock,
};
