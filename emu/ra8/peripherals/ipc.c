/* Communication between the cores: semaphores, an NMI each way, and two channels each way with FIFOs. */
#include "emu/ra8/peripherals/peripherals.h"

enum { SEMAPHORES = 16, NMISTA = 0x80, NMISET = 0x84, NMICLR = 0x88, NMI_STRIDE = 0x10 };

/* The first two channels lead to the first core. */
enum {
    CHANNELS = 4,
    FIRST_CHANNEL = 0xC0,
    STRIDE = 0x20,
    STA = 0x00,
    ISET = 0x04,
    TXD = 0x08,
    RXD = 0x0C,
    CLR = 0x10
};

enum {
    REQUESTS = 0xFF,
    READY = BIT(16),
    FULL = BIT(17),
    READ_ERROR = BIT(24),
    WRITE_ERROR = BIT(25),
    DEPTH = 4
};

struct ipc {
    uint32_t fifos[CHANNELS][DEPTH];
    uint8_t first[CHANNELS], count[CHANNELS];
    uint16_t locked;
};

#define EACH .count = CHANNELS, .stride = STRIDE, .fixed = ALL_BITS
#define EACH_NMI .count = MACHINE_MAX_CORES, .stride = NMI_STRIDE, .fixed = ALL_BITS

static const struct register_spec registers[] = {
    WORD("IPCSEM", 0, .count = SEMAPHORES, .fixed = ALL_BITS),
    WORD("NMISTA", NMISTA, EACH_NMI),
    WORD("NMISET", NMISET, EACH_NMI),
    WORD("NMICLR", NMICLR, EACH_NMI),
    WORD("STA", FIRST_CHANNEL + STA, EACH),
    WORD("ISET", FIRST_CHANNEL + ISET, EACH),
    WORD("TXD", FIRST_CHANNEL + TXD, EACH),
    WORD("RXD", FIRST_CHANNEL + RXD, EACH),
    WORD("CLR", FIRST_CHANNEL + CLR, EACH),
    END_OF_REGISTERS,
};

static void update(struct peripheral *self, unsigned channel, uint32_t raised)
{
    const struct ipc *ipc = self->state;
    uint32_t status = FIRST_CHANNEL + channel * STRIDE + STA;
    put_flags(self, status, raised, true);
    put_bits(self, status, READY | FULL,
             (ipc->count[channel] ? READY : 0) | (ipc->count[channel] == DEPTH ? FULL : 0));
    if (raised)
        events_raise_on(self->chip, channel / 2, self->event + channel % 2);
}

static void read(struct peripheral *self, struct bus_access *access)
{
    struct ipc *ipc = self->state;
    unsigned semaphore = access->offset / 4, channel = (access->offset - FIRST_CHANNEL) / STRIDE;
    if (semaphore < SEMAPHORES) { /* reading one takes it */
        put32(self, access->offset, field(ipc->locked, semaphore, 1));
        access->side_effect = !(ipc->locked & BIT(semaphore));
        ipc->locked |= BIT(semaphore);
    } else if (channel < CHANNELS && access->offset % STRIDE == RXD) {
        bool empty = !ipc->count[channel];
        access->side_effect = true;
        put32(self, access->offset, empty ? 0 : ipc->fifos[channel][ipc->first[channel]++ % DEPTH]);
        ipc->count[channel] -= !empty;
        update(self, channel, empty ? READ_ERROR : 0);
    }
}

static void write_channel(struct peripheral *self, unsigned channel, const struct register_write *write)
{
    struct ipc *ipc = self->state;
    uint32_t within = write->offset % STRIDE, raised = 0;
    if (within == ISET) {
        raised = write->bits & REQUESTS;
    } else if (within == TXD) {
        raised = ipc->count[channel] == DEPTH ? WRITE_ERROR : READY;
        if (raised == READY)
            ipc->fifos[channel][(ipc->first[channel] + ipc->count[channel]++) % DEPTH] = write->bits;
    } else if (within == CLR) {
        put_flags(self, write->offset - CLR + STA, write->bits, false);
        ipc->count[channel] = write->bits & READY ? 0 : ipc->count[channel];
    }
    update(self, channel, raised);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    struct ipc *ipc = self->state;
    unsigned channel = (write->offset - FIRST_CHANNEL) / STRIDE, core = (write->offset - NMISTA) / NMI_STRIDE;
    if (channel < CHANNELS) {
        write_channel(self, channel, write);
    } else if (write->offset < 4 * SEMAPHORES) {
        ipc->locked &= ~((write->bits & 1) << write->offset / 4);
    } else if (core < MACHINE_MAX_CORES && write->bits & 1) {
        uint32_t which = write->offset - core * NMI_STRIDE;
        if (which == NMISET || which == NMICLR)
            put32(self, NMISTA + core * NMI_STRIDE, which == NMISET);
        if (which == NMISET)
            icu_request_nmi(self->chip->icu[core], NMI_IPC);
    }
}

const struct peripheral_type ipc_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x200,
    .registers = registers,
    .events = "IRQ0 IRQ1",
    .state_size = sizeof(struct ipc),
    .read = read,
    .write = write,
};
