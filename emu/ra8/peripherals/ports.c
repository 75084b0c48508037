/* I/O ports and their pin function registers, which show the same pins in two ways. An input that nothing
 * drives reads high, as a button or a bus at rest does. */
#include "emu/ra8/peripherals/peripherals.h"

enum { PORTS = 15, PORT_STRIDE = 0x20, PCNTR1 = 0x00, PCNTR2 = 0x04, PCNTR3 = 0x08, PCNTR4 = 0x0C };

enum {
    PFS_OUTPUT = BIT(0),
    PFS_INPUT = BIT(1),
    PFS_DIRECTION = BIT(2),
    PFS_RISING_EVENT = BIT(12),
    PFS_FALLING_EVENT = BIT(13),
    PFS_IRQ = BIT(14)
};

enum { PIN_P200 = 2 * 16, FIRST_EVENT_PORT = 1, EVENT_PORTS = 4 };

/* Each pin's IRQ line. The first generation has a subset, with the same numbers. */
static const int8_t irq_lines[PORTS][16] = {
    {6, 7, 8, 29, 9, 10, 11, 28, 12, 13, 14, 16, 15, 14, 27, 13},
    {2, 1, 17, 16, 1, 0, 16, 31, 24, 23, 20, 19, 27, 28, 30, 31},
    {-1, 4, 3, 2, 26, 1, 0, 25, 3, 25, 24, 23, 3, 2, 21, 20},
    {4, 6, 5, 29, 9, 8, 28, 27, 26, 25, 24, 23, 22, 27, 28, 29},
    {0, 5, 4, 14, 15, 30, 31, 22, 7, 6, 5, 4, 20, 18, 9, 8},
    {24, 25, 26, 6, 7, 8, 9, 10, 1, 2, 3, 15, 14, 31, 13, 12},
    {30, 29, 28, 27, 26, 25, 24, 23, 22, 29, 16, 17, 18, 19, 20, 7},
    {16, 17, 18, 19, 26, 19, 7, 8, 11, 10, 17, 3, 2, 14, 13, 12},
    {11, 12, 18, 19, 14, 30, 0, 11, 15, 20, 21, 22, 23, 15, 16, 15},
    {30, 31, 0, 1, 2, 8, 9, 10, 11, 21, 7, 6, 5, 3, 9, 8},
    {22, 21, 31, 20, 19, 18, 17, 16, 6, 5, 4, 10, 11, 12, 13, 14},
    {10, 12, 11, 13, 9, 15, 0, 1, -1, -1, -1, -1, -1, -1, -1, -1},
    {28, 27, 26, 25, 24, 23, 22, 21, 29, 5, 4, 3, 2, 1, 0, 30},
    {23, 22, 21, 21, 20, 19, 18, 17, -1, -1, -1, -1, -1, -1, -1, -1},
    {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1},
};

static const struct register_spec port_registers[] = {
    WORD("PCNTR1_", PCNTR1, .count = PORTS, .stride = PORT_STRIDE),
    WORD("PCNTR2_", PCNTR2, .count = PORTS, .stride = PORT_STRIDE, .fixed = ALL_BITS),
    WORD("PCNTR3_", PCNTR3, .count = PORTS, .stride = PORT_STRIDE, .fixed = ALL_BITS),
    WORD("PCNTR4_", PCNTR4, .count = PORTS, .stride = PORT_STRIDE),
    END_OF_REGISTERS,
};

static const struct register_spec function_registers[] = {
    WORD("P", 0, .count = 16 * PORTS, .by_pin = true, .fixed = PFS_INPUT),
    END_OF_REGISTERS,
};

static const struct register_spec protection_registers[] = {
    BYTE("PFENET", 0x00),
    BYTE("PWPR", 0x0C, .reset = 0x80),
    BYTE("PWPRS", 0x14, .reset = 0x80),
    HALF("PMSAR", 0x30, .count = PORT_COUNT, .stride = 4),
    END_OF_REGISTERS,
};

static void pin_changed(struct chip *chip, unsigned pin, bool high)
{
    uint32_t function = get32(chip->pin_functions, 4 * pin);
    unsigned port = pin / 16;
    int line = (int)irq_lines[port][pin % 16];
    if (pin == PIN_P200)
        pin_control_change(chip, NMI_LINE, high);
    if (function & PFS_IRQ && line >= 0 && line < 16 * (int)chip->device->generation)
        pin_control_change(chip, (unsigned)line, high);
    if (function & (high ? PFS_RISING_EVENT : PFS_FALLING_EVENT) && port - FIRST_EVENT_PORT < EVENT_PORTS)
        peripheral_raise(chip->ports, port - FIRST_EVENT_PORT);
}

static uint16_t levels_of(const struct chip *chip, unsigned port)
{
    uint32_t control = get32(chip->ports, port * PORT_STRIDE + PCNTR1), outputs = control & 0xFFFF;
    return (uint16_t)((control >> 16 & outputs) | (~chip->pins_low[port] & ~outputs));
}

static void settle(struct chip *chip, unsigned port)
{
    uint32_t input = port * PORT_STRIDE + PCNTR2, levels = levels_of(chip, port);
    uint32_t changed = levels ^ get16(chip->ports, input);
    put16(chip->ports, input, levels);
    for (; changed; changed &= changed - 1) {
        unsigned bit = (unsigned)__builtin_ctz(changed);
        pin_changed(chip, 16 * port + bit, levels & BIT(bit));
    }
}

/* The low half sets outputs, and the high half clears them. */
static void set_and_clear(struct chip *chip, unsigned port, uint32_t bits)
{
    put_flags(chip->ports, port * PORT_STRIDE + PCNTR1, bits << 16, true);
    put_flags(chip->ports, port * PORT_STRIDE + PCNTR1, bits & 0xFFFF0000, false);
}

void ports_drive(struct chip *chip, unsigned pin, bool high)
{
    uint16_t *low = &chip->pins_low[pin / 16];
    *low = (uint16_t)(high ? *low & ~BIT(pin % 16) : *low | BIT(pin % 16));
    settle(chip, pin / 16);
}

int ports_pin_at(const struct chip *chip, uint32_t address, unsigned bit)
{
    uint32_t in_ports = address - chip->ports->base, in_functions = address - chip->pin_functions->base;
    bit += address % 4 * 8;
    if (in_ports < PORTS * PORT_STRIDE && (in_ports & ~3U) % PORT_STRIDE == PCNTR2 && bit < 16)
        return (int)(in_ports / PORT_STRIDE * 16 + bit);
    return in_functions < PORTS * 16 * 4 && BIT(bit) == PFS_INPUT ? (int)(in_functions / 4) : -1;
}

void ports_link(struct chip *chip, unsigned port)
{
    put16(chip->ports, port * PORT_STRIDE + PCNTR2 + 2, levels_of(chip, port));
    set_and_clear(chip, port, get32(chip->ports, port * PORT_STRIDE + PCNTR4));
    settle(chip, port);
}

static void reset_ports(struct peripheral *self)
{
    self->chip->ports = self;
    for (unsigned port = 0; port < PORTS; port++)
        put16(self, port * PORT_STRIDE + PCNTR2, levels_of(self->chip, port));
}

static void write_port(struct peripheral *self, const struct register_write *write)
{
    unsigned port = write->offset / PORT_STRIDE;
    if (port >= PORTS)
        return;
    if (write->offset % PORT_STRIDE == PCNTR3)
        set_and_clear(self->chip, port, write->bits);
    settle(self->chip, port);
}

static void reset_functions(struct peripheral *self)
{
    self->chip->pin_functions = self;
}

static void read_function(struct peripheral *self, struct bus_access *access)
{
    unsigned pin = access->offset / 4, bit = pin % 16;
    uint32_t control = get32(self->chip->ports, pin / 16 * PORT_STRIDE + PCNTR1);
    uint32_t levels = get32(self->chip->ports, pin / 16 * PORT_STRIDE + PCNTR2);
    put_bits(self, 4 * pin, PFS_OUTPUT | PFS_INPUT | PFS_DIRECTION,
             field(control, 16 + bit, 1) | field(levels, bit, 1) << 1 | field(control, bit, 1) << 2);
}

static void write_function(struct peripheral *self, const struct register_write *write)
{
    unsigned pin = write->offset / 4, port = pin / 16;
    if (port >= PORTS || !writes(write, write->offset))
        return;
    put_flags(self->chip->ports, port * PORT_STRIDE + PCNTR1, BIT(pin % 16), write->bits & PFS_DIRECTION);
    put_flags(self->chip->ports, port * PORT_STRIDE + PCNTR1, BIT(16 + pin % 16), write->bits & PFS_OUTPUT);
    settle(self->chip, port);
}

const struct peripheral_type ports_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x200,
    .registers = port_registers,
    .events = "=IOPORT_EVENT_1 =IOPORT_EVENT_2 =IOPORT_EVENT_3 =IOPORT_EVENT_4",
    .reset = reset_ports,
    .write = write_port,
};

const struct peripheral_type pin_functions_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x400,
    .registers = function_registers,
    .reset = reset_functions,
    .read = read_function,
    .write = write_function,
};

/* The lock is not enforced. */
const struct peripheral_type pin_protection_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x100,
    .registers = protection_registers,
};
