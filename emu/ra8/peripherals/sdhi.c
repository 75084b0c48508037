/* The SD host with an empty slot: no card is detected, and a command that expects a response times out. */
#include "emu/ra8/peripherals/peripherals.h"
#include "emu/ra8/peripherals/shifting.h"

enum {
    SD_CMD = 0x00,
    SD_INFO1 = 0x38,
    SD_INFO2 = 0x3C,
    SD_INFO1_MASK = 0x40,
    SD_INFO2_MASK = 0x44,
    SD_CLK_CTRL = 0x48,
    SD_ERR_STS2 = 0x5C,
    SOFT_RST = 0x1C0
};

enum { RESPONSE_END = BIT(0), INFO1_FLAGS = 0x31D, WRITABLE = BIT(7) };
enum {
    RESPONSE_TIMEOUT = BIT(6),
    INFO2_FLAGS = 0x837F,
    DATA0_HIGH = BIT(7),
    CLOCK_MAY_CHANGE = BIT(13),
    BUSY = BIT(14)
};
enum { NO_RESPONSE = 3, COMMAND_CYCLES = 48, TIMEOUT_CYCLES = 640, ACCESS_EVENT = 0 };

static const struct register_spec registers[] = {
    WORD("SD_CMD", SD_CMD),
    WORD("SD_INFO1", SD_INFO1, .reset = WRITABLE, .fixed = ~(uint32_t)INFO1_FLAGS,
         .clear_by_zero = INFO1_FLAGS),
    WORD("SD_INFO2", SD_INFO2, .reset = DATA0_HIGH | CLOCK_MAY_CHANGE, .fixed = ~(uint32_t)INFO2_FLAGS,
         .clear_by_zero = INFO2_FLAGS),
    WORD("SD_INFO1_MASK", SD_INFO1_MASK, .reset = INFO1_FLAGS),
    WORD("SD_INFO2_MASK", SD_INFO2_MASK, .reset = 0x8B7F),
    WORD("SD_CLK_CTRL", SD_CLK_CTRL, .reset = 0x20),
    WORD("SD_OPTION", 0x50, .reset = 0x40EE),
    WORD("SD_ERR_STS2", SD_ERR_STS2, .fixed = ALL_BITS),
    WORD("SOFT_RST", SOFT_RST, .reset = 7),
    END_OF_REGISTERS,
};

static bool expects_response(const struct peripheral *self)
{
    unsigned type = field(get32(self, SD_CMD), 8, 3);
    return type ? type != NO_RESPONSE : field(get32(self, SD_CMD), 0, 6);
}

static void advance(struct peripheral *self)
{
    struct activity *command = self->state;
    if (activity_finish(command, now(self))) {
        put_flags(self, SD_INFO1, RESPONSE_END, true);
        put_flags(self, SD_INFO2, RESPONSE_TIMEOUT, expects_response(self));
        put32(self, SD_ERR_STS2, expects_response(self));
    }
    put_bits(self, SD_INFO2, BUSY | CLOCK_MAY_CHANGE, command->busy ? BUSY : CLOCK_MAY_CHANGE);
    peripheral_signal(self, ACCESS_EVENT,
                      (get32(self, SD_INFO1) & ~get32(self, SD_INFO1_MASK) & INFO1_FLAGS) ||
                          (get32(self, SD_INFO2) & ~get32(self, SD_INFO2_MASK) & INFO2_FLAGS));
}

static void write(struct peripheral *self, const struct register_write *write)
{
    struct activity *command = self->state;
    unsigned code = get8(self, SD_CLK_CTRL), divisor = code == 0xFF ? 1 : code ? 4 * code : 2;
    if (write->offset == SD_CMD)
        activity_begin(command, now(self),
                       peripheral_period(self, CLOCK_PCLKB) * divisor *
                           (COMMAND_CYCLES + (expects_response(self) ? TIMEOUT_CYCLES : 0)));
    if (write->offset == SOFT_RST && !(write->bits & 1))
        command->busy = false;
    advance(self);
}

static uint64_t plan(struct peripheral *self)
{
    return activity_end(self->state);
}

const struct peripheral_type sdhi_type = {
    .fidelity = FIDELITY_OPENS,
    .size = 0x400,
    .registers = registers,
    .events = "ACCS SDIO CARD DMA_REQ",
    .state_size = sizeof(struct activity),
    .advance = advance,
    .write = write,
    .plan = plan,
};
