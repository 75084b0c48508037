/* An SPI master at its bit rate. With nothing attached it receives all ones, or its own data in loopback. It
 * pauses rather than overrun its receive FIFO. */
#include "emu/ra8/peripherals/peripherals.h"
#include "emu/ra8/peripherals/shifting.h"

enum {
    SPDR = 0x00,
    SPCR = 0x08,
    SPCR2 = 0x0C,
    SPCR3 = 0x10,
    SPCMD0 = 0x14,
    SPDCR2 = 0x44,
    SPSR = 0x50,
    SPTFSR = 0x58,
    SPRFSR = 0x5C,
    SPPSR = 0x60,
    SPSRC = 0x68,
    SPFCR = 0x6C
};

enum {
    SPE = BIT(0),
    SPRIE = BIT(17),
    SPIIE = BIT(18),
    SPTIE = BIT(20),
    CENDIE = BIT(21),
    MASTER = BIT(30),
    BUS_CLOCK_BIT = 31
};
enum { INVERTED_LOOPBACK = BIT(16), LOOPBACK = BIT(17), TRANSMIT_ONLY = 1, DEPTH = 4 };
enum { BUSY = BIT(25), SPTEF = BIT(29), CENDF = BIT(30), SPRF_BIT = 31 };
enum { RXI, TXI, IDLE, ERI, TEI };

struct spi {
    struct fifo to_send, received;
    struct activity frame;
    uint32_t shifting;
    bool wants_txi;
};

static const struct register_spec registers[] = {
    WORD("SPDR", SPDR, .fixed = ALL_BITS),
    WORD("SPCR", SPCR),
    WORD("SPCR2", SPCR2),
    WORD("SPCR3", SPCR3, .reset = 0xFF00),
    WORD("SPCMD", SPCMD0, .count = 8, .reset = 0x70000),
    WORD("SPDCR2", SPDCR2),
    WORD("SPSR", SPSR, .reset = SPTEF, .fixed = ALL_BITS),
    WORD("SPTFSR", SPTFSR, .reset = DEPTH, .fixed = ALL_BITS),
    WORD("SPRFSR", SPRFSR, .fixed = ALL_BITS),
    WORD("SPPSR", SPPSR, .fixed = ALL_BITS),
    WORD("SPSRC", SPSRC, .fixed = ALL_BITS),
    WORD("SPFCR", SPFCR, .fixed = ALL_BITS),
    END_OF_REGISTERS,
};

static bool enabled(const struct peripheral *self, uint32_t bits)
{
    return (get32(self, SPCR) & bits) == bits;
}

static unsigned frame_bits(const struct peripheral *self)
{
    return field(get32(self, SPCMD0), 16, 5) + 1;
}

static bool has_received(const struct peripheral *self)
{
    const struct spi *spi = self->state;
    return spi->received.count > field(get32(self, SPDCR2), 0, 2);
}

static void update(struct peripheral *self, uint64_t time)
{
    struct spi *spi = self->state;
    if (enabled(self, SPE | MASTER) && !spi->frame.busy && spi->to_send.count &&
        spi->received.count < DEPTH) {
        uint64_t period =
            peripheral_period(self, enabled(self, BIT(BUS_CLOCK_BIT)) ? CLOCK_PCLKA : CLOCK_SPI);
        uint64_t bit = 2 * period * (field(get32(self, SPCR3), 8, 8) + 1) << field(get32(self, SPCMD0), 2, 2);
        spi->shifting = fifo_pop(&spi->to_send);
        activity_begin(&spi->frame, time, bit * frame_bits(self));
    }
    bool has_room = DEPTH - spi->to_send.count > (int)field(get32(self, SPDCR2), 8, 2);
    put_flags(self, SPSR, SPTEF, has_room);
    put_flags(self, SPSR, BIT(SPRF_BIT), has_received(self));
    put_flags(self, SPSR, BUSY, spi->frame.busy || spi->to_send.count);
    put32(self, SPTFSR, DEPTH - spi->to_send.count);
    put32(self, SPRFSR, spi->received.count);
    put32(self, SPPSR, enabled(self, SPE));
    if (spi->wants_txi && has_room && enabled(self, SPE | SPTIE)) {
        spi->wants_txi = false;
        peripheral_raise(self, TXI);
    }
    peripheral_signal(self, RXI, has_received(self) && enabled(self, SPRIE));
    peripheral_signal(self, IDLE, !(get32(self, SPSR) & BUSY) && enabled(self, SPE | SPIIE));
    peripheral_signal(self, TEI, get32(self, SPSR) & CENDF && enabled(self, CENDIE));
}

static void advance(struct peripheral *self)
{
    struct spi *spi = self->state;
    while (activity_finish(&spi->frame, now(self))) {
        uint32_t mode = get32(self, SPCR2);
        uint32_t data = mode & LOOPBACK            ? spi->shifting
                        : mode & INVERTED_LOOPBACK ? ~spi->shifting
                                                   : UINT32_MAX;
        if (field(get32(self, SPCR), 28, 2) != TRANSMIT_ONLY)
            fifo_push(&spi->received, field(data, 0, frame_bits(self)));
        put_flags(self, SPSR, CENDF, !spi->to_send.count);
        update(self, spi->frame.until);
    }
}

static uint64_t plan(struct peripheral *self)
{
    struct spi *spi = self->state;
    return get32(self, SPCR) & (SPRIE | SPIIE | SPTIE | CENDIE) ? activity_end(&spi->frame) : TICKS_NEVER;
}

static void read(struct peripheral *self, struct bus_access *access)
{
    struct spi *spi = self->state;
    if (access->offset == SPDR && spi->received.count) {
        put32(self, SPDR, fifo_pop(&spi->received));
        access->side_effect = true;
        peripheral_signal(self, RXI, false); /* so that each frame has a request of its own */
        update(self, now(self));
    }
    access->steady_until = activity_end(&spi->frame);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    struct spi *spi = self->state;
    bool switched_off = write->offset == SPCR && write->before & SPE && !enabled(self, SPE);
    if (write->offset == SPDR && spi->to_send.count < DEPTH) {
        fifo_push(&spi->to_send, write->bits);
        spi->wants_txi = true;
    }
    if (write->offset == SPDR || switched_off || written(write, SPSRC) & CENDF)
        put_flags(self, SPSR, CENDF, false);
    if (write->offset == SPCR && write->bits & ~write->before & (SPE | SPTIE))
        spi->wants_txi = true;
    if (switched_off) {
        spi->frame.busy = false;
        spi->to_send.count = 0;
    }
    if (written(write, SPFCR) & 1)
        spi->to_send.count = spi->received.count = 0;
    update(self, now(self));
}

const struct peripheral_type spi_type = {
    .fidelity = FIDELITY_OPENS,
    .size = 0x100,
    .registers = registers,
    .events = "RXI TXI IDLE ERI TEI",
    .state_size = sizeof(struct spi),
    .advance = advance,
    .read = read,
    .write = write,
    .plan = plan,
};
