/* A serial channel. As a UART it runs at its baud rate and leads to the console; in the SPI and I2C modes
 * nothing is attached. The far end sends only when the receiver has room, so input is never lost. */
#include "emu/ra8/peripherals/peripherals.h"
#include "emu/ra8/peripherals/shifting.h"

enum {
    RDR = 0x00,
    TDR = 0x04,
    CCR0 = 0x08,
    CCR1 = 0x0C,
    CCR2 = 0x10,
    CCR3 = 0x14,
    CESR = 0x1C,
    ICR = 0x20,
    FCR = 0x24,
    CSR = 0x48,
    ISR = 0x4C,
    FRSR = 0x50,
    FTSR = 0x54,
    CFCLR = 0x68,
    ICFCLR = 0x6C,
    FFCLR = 0x70
};

enum { RE = BIT(0), TE = BIT(4), RIE = BIT(16), TIE = BIT(20), TEIE = BIT(21) };
enum { PARITY = BIT(8), LOOPBACK = BIT(16) };
enum { BGDM = BIT(4), ABCS = BIT(5), ABCSE = BIT(6), BRME = BIT(16) };
enum { BUS_CLOCK = BIT(7), TWO_STOP_BITS = BIT(14), FIFO_MODE = BIT(20) };
enum { TFRST = BIT(15), RFRST = BIT(23) };
enum { RXD_HIGH = BIT(15), ORER = BIT(24), TDRE = BIT(29), TEND = BIT(30) };
#define RDRF BIT(31)
enum { CONDITION_REQUESTS = 7 << 16, NACK = BIT(0), CONDITION_DONE = BIT(3), DATA_READY = BIT(0) };

enum mode { MODE_SYNCHRONOUS = 2, MODE_SPI = 3, MODE_I2C = 4 };
enum { RXI, TXI, TEI, ERI };
enum { FIFO_DEPTH = FIFO_CAPACITY, IDLE_BITS = 15 };

struct sci {
    struct fifo to_send, received;
    struct activity sending, receiving, idling, condition;
    uint32_t shifting;
    bool wants_txi; /* data was written since the last TXI */
    bool overwrote;
    uint64_t bit_ticks, frame_ticks, clock_period;
};

static const struct register_spec registers[] = {
    WORD("RDR", RDR, .fixed = ALL_BITS),
    WORD("TDR", TDR, .reset = ALL_BITS),
    WORD("CCR0", CCR0),
    WORD("CCR1", CCR1, .reset = 0x10),
    WORD("CCR2", CCR2, .reset = 0xFF00FF04),
    WORD("CCR3", CCR3, .reset = 0x1203),
    WORD("CCR4", 0x18),
    BYTE("CESR", CESR, .fixed = ALL_BITS),
    WORD("ICR", ICR),
    WORD("FCR", FCR, .reset = 0x1F1F0000, .fixed = TFRST | RFRST),
    WORD("DCR", 0x30),
    WORD("CSR", CSR, .reset = TDRE | TEND | RXD_HIGH, .fixed = ALL_BITS),
    WORD("ISR", ISR, .fixed = ALL_BITS),
    WORD("FRSR", FRSR, .fixed = ALL_BITS),
    WORD("FTSR", FTSR, .fixed = ALL_BITS),
    WORD("CFCLR", CFCLR, .fixed = ALL_BITS),
    WORD("ICFCLR", ICFCLR, .fixed = ALL_BITS),
    WORD("FFCLR", FFCLR, .fixed = ALL_BITS),
    END_OF_REGISTERS,
};

static unsigned mode_of(const struct peripheral *self)
{
    return field(get32(self, CCR3), 16, 3);
}

static bool is_uart(const struct peripheral *self)
{
    return mode_of(self) < MODE_SYNCHRONOUS || mode_of(self) > MODE_I2C;
}

static bool has_fifo(const struct peripheral *self)
{
    return get32(self, CCR3) & FIFO_MODE;
}

static unsigned depth(const struct peripheral *self)
{
    return has_fifo(self) ? FIFO_DEPTH : 1;
}

static bool enabled(const struct peripheral *self, uint32_t bits)
{
    return (get32(self, CCR0) & bits) == bits;
}

bool sci_awaits_input(const struct peripheral *self)
{
    const struct sci *sci = self->state;
    return is_uart(self) && enabled(self, RE) && !sci->received.count && !sci->sending.busy;
}

static uint64_t clock_period(const struct peripheral *self)
{
    return peripheral_period(self, get32(self, CCR3) & BUS_CLOCK ? CLOCK_PCLKA : CLOCK_SCI);
}

static void work_out_rate(struct peripheral *self)
{
    static const uint8_t data_bits[] = {9, 9, 8, 7};
    struct sci *sci = self->state;
    uint32_t rate = get32(self, CCR2), format = get32(self, CCR3);
    unsigned cycles = mode_of(self) == MODE_I2C ? 32 : 4 >> !!(rate & BGDM),
             bits = 8 + (mode_of(self) == MODE_I2C);
    if (is_uart(self)) {
        cycles = rate & ABCSE ? 6 : 32 >> (!!(rate & BGDM) + !!(rate & ABCS));
        bits =
            2 + data_bits[field(format, 8, 2)] + !!(get32(self, CCR1) & PARITY) + !!(format & TWO_STOP_BITS);
    }
    sci->clock_period = clock_period(self);
    sci->bit_ticks = sci->clock_period * cycles * (field(rate, 8, 8) + 1) << 2 * field(rate, 20, 2);
    if (rate & BRME && rate >> 24)
        sci->bit_ticks = sci->bit_ticks * 256 / (rate >> 24);
    sci->frame_ticks = sci->bit_ticks * bits;
}

static bool has_room_to_send(const struct peripheral *self)
{
    const struct sci *sci = self->state;
    return sci->to_send.count <= (has_fifo(self) ? field(get32(self, FCR), 8, 4) : 0);
}

static bool has_enough_received(const struct peripheral *self)
{
    const struct sci *sci = self->state;
    return sci->received.count && (!has_fifo(self) || sci->received.count >= field(get32(self, FCR), 16, 5));
}

static void offer_txi(struct peripheral *self)
{
    struct sci *sci = self->state;
    if (sci->wants_txi && has_room_to_send(self) && enabled(self, TE | TIE)) {
        sci->wants_txi = false;
        peripheral_raise(self, TXI);
    }
}

static void update_status(struct peripheral *self)
{
    const struct sci *sci = self->state;
    bool ended = !sci->sending.busy;
    put_bits(self, CSR, TDRE | TEND | RDRF,
             (has_room_to_send(self) ? TDRE : 0) | (ended ? TEND : 0) |
                 (has_enough_received(self) ? RDRF : 0));
    put32(self, FTSR, has_fifo(self) ? sci->to_send.count : 0);
    put_bits(self, FRSR, 0x3F00, has_fifo(self) ? sci->received.count << 8 : 0);
    bool tei = mode_of(self) == MODE_I2C ? get32(self, ISR) & CONDITION_DONE : ended && enabled(self, TE);
    peripheral_signal(self, TEI, tei && enabled(self, TEIE));
    peripheral_signal(self, ERI, get32(self, CSR) & ORER && enabled(self, RIE));
}

static void receive(struct peripheral *self, uint32_t data, uint64_t time)
{
    struct sci *sci = self->state;
    if (sci->received.count >= depth(self)) {
        put_flags(self, CSR, ORER, mode_of(self) != MODE_I2C);
        return;
    }
    fifo_push(&sci->received, data);
    sci->idling.busy = false;
    if (!has_enough_received(self))
        activity_begin(&sci->idling, time, IDLE_BITS * sci->bit_ticks);
    else if (enabled(self, RIE))
        peripheral_raise(self, RXI);
}

static void start_receiving(struct peripheral *self, uint64_t time)
{
    struct sci *sci = self->state;
    if (!sci->receiving.busy && enabled(self, RE) && is_uart(self) && sci->received.count < depth(self) &&
        serial_waiting(self->chip, self->unit))
        activity_begin(&sci->receiving, time, sci->frame_ticks);
}

static void start_sending(struct peripheral *self, uint64_t time)
{
    struct sci *sci = self->state;
    if (!sci->sending.busy && sci->to_send.count) {
        sci->shifting = fifo_pop(&sci->to_send);
        activity_begin(&sci->sending, time, sci->frame_ticks);
    }
}

static void finish_sending(struct peripheral *self, uint64_t time)
{
    struct sci *sci = self->state;
    bool loopback = get32(self, CCR1) & LOOPBACK;
    sci->sending.busy = false;
    if (enabled(self, RE) && (loopback || !is_uart(self)))
        receive(self, loopback ? sci->shifting : 0xFF, time);
    put_flags(self, ISR, NACK, mode_of(self) == MODE_I2C);
    start_sending(self, time);
    offer_txi(self);
}

static uint64_t next_send_change(const struct sci *sci)
{
    return earlier(activity_end(&sci->sending), activity_end(&sci->condition));
}

static uint64_t next_change(const struct sci *sci)
{
    return earlier(next_send_change(sci), earlier(activity_end(&sci->receiving), activity_end(&sci->idling)));
}

static void advance(struct peripheral *self)
{
    struct sci *sci = self->state;
    for (uint64_t time; (time = next_change(sci)) <= now(self);) {
        if (time == activity_end(&sci->sending)) {
            finish_sending(self, time);
        } else if (time == activity_end(&sci->receiving)) {
            sci->receiving.busy = false;
            receive(self, serial_take(self->chip, self->unit), time);
            start_receiving(self, time);
        } else if (time == activity_end(&sci->idling)) {
            sci->idling.busy = false;
            put_flags(self, FRSR, DATA_READY, sci->received.count);
            if (sci->received.count && enabled(self, RIE))
                peripheral_raise(self, get32(self, FCR) & BIT(0) ? ERI : RXI);
        } else {
            sci->condition.busy = false;
            put_flags(self, ICR, CONDITION_REQUESTS, false);
            put_flags(self, ISR, CONDITION_DONE, true);
        }
        update_status(self);
    }
}

static uint64_t plan(struct peripheral *self)
{
    struct sci *sci = self->state;
    if (sci->clock_period != clock_period(self)) {
        work_out_rate(self);
        struct activity *activities[] = {&sci->sending, &sci->receiving, &sci->idling, &sci->condition};
        for (size_t i = 0; i < COUNT_OF(activities); i++)
            if (activities[i]->busy && (!sci->frame_ticks || activities[i]->until == TICKS_NEVER))
                activity_begin(activities[i], now(self), sci->frame_ticks);
    }
    start_receiving(self, now(self));
    if (!(get32(self, CCR0) & (RIE | TIE | TEIE)))
        return TICKS_NEVER;
    bool sending_is_heard =
        get32(self, CCR0) & (TIE | TEIE) || !is_uart(self) || get32(self, CCR1) & LOOPBACK;
    if (sending_is_heard && enabled(self, RIE))
        return next_change(sci);
    return sending_is_heard ? next_send_change(sci)
                            : earlier(activity_end(&sci->receiving), activity_end(&sci->idling));
}

static void read(struct peripheral *self, struct bus_access *access)
{
    struct sci *sci = self->state;
    if (access->offset == RDR && sci->received.count) {
        put32(self, RDR, fifo_pop(&sci->received));
        access->side_effect = true;
        update_status(self);
    }
    access->steady_until = next_change(sci);
}

/* The console has a byte as soon as it is written, so that none is lost when the run ends. */
static void write_data(struct peripheral *self, uint16_t data)
{
    struct sci *sci = self->state;
    if (!enabled(self, TE))
        return;
    if (is_uart(self) && !(get32(self, CCR1) & LOOPBACK))
        serial_print(self->chip, self->unit, &(uint8_t){(uint8_t)data}, 1);
    if (sci->to_send.count < depth(self)) {
        fifo_push(&sci->to_send, data);
    } else if (!sci->overwrote) {
        sci->overwrote = true;
        chip_note(self->chip, "uart",
                  "%s was written while full; the chip would have lost some of its output.", self->name);
    }
    sci->wants_txi = true;
    start_sending(self, now(self));
    /* With a FIFO, the next request waits until the driver clears TDRE; in I2C mode, for the acknowledge bit.
     */
    if (!has_fifo(self) && mode_of(self) != MODE_I2C)
        offer_txi(self);
}

static void write_control(struct peripheral *self, uint32_t old_control)
{
    struct sci *sci = self->state;
    uint32_t control = get32(self, CCR0), raised = control & ~old_control;
    put8(self, CESR, control & (RE | TE));
    if (!(control & TE)) {
        sci->to_send.count = 0;
        sci->sending.busy = false;
    }
    if (!(control & RE))
        sci->receiving.busy = false;
    else if (is_uart(self))
        serial_listen(self->chip, self->unit);
    if (raised & (TE | TIE) && mode_of(self) != MODE_I2C) {
        sci->wants_txi = true;
        offer_txi(self);
    }
    if (raised & RIE && sci->received.count && !sci->idling.busy)
        peripheral_raise(self, RXI);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    struct sci *sci = self->state;
    switch (write->offset) {
    case TDR:
        if (writes(write, TDR))
            write_data(self, write->bits & (field(get32(self, CCR3), 8, 2) < 2 ? 0x1FF : 0xFF));
        break;
    case CCR0:
        write_control(self, write->before);
        break;
    case CCR1:
    case CCR2:
    case CCR3:
        work_out_rate(self);
        break;
    case ICR:
        if (write->bits & ~write->before & CONDITION_REQUESTS)
            activity_begin(&sci->condition, now(self), sci->bit_ticks);
        break;
    case FCR:
        sci->to_send.count = write->bits & TFRST ? 0 : sci->to_send.count;
        sci->received.count = write->bits & RFRST ? 0 : sci->received.count;
        break;
    case CFCLR:
        put_flags(self, CSR, write->bits & ORER, false);
        if (write->bits & RDRF && !has_fifo(self))
            sci->received.count = 0;
        if (write->bits & TDRE && has_fifo(self))
            offer_txi(self);
        break;
    case ICFCLR:
        put_flags(self, ISR, write->bits & CONDITION_DONE, false);
        break;
    case FFCLR:
        put_flags(self, FRSR, write->bits & DATA_READY, false);
        break;
    }
    update_status(self);
}

static void reset(struct peripheral *self)
{
    self->chip->sci[self->unit] = self;
}

const struct peripheral_type sci_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = registers,
    .events = "RXI TXI TEI ERI AED BFD AM",
    .state_size = sizeof(struct sci),
    .reset = reset,
    .advance = advance,
    .read = read,
    .write = write,
    .plan = plan,
};
