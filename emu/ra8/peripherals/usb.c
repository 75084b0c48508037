/* Either USB controller with no cable: no VBUS as a device, and no device as a host. */
#include "emu/ra8/peripherals/peripherals.h"

enum { FIFO_READY = BIT(13), PIPE_COMMANDS_AND_STATUS = 0xF9E0 };

static const struct register_spec registers[] = {
    HALF("SYSCFG", 0x00),
    HALF("SYSSTS0", 0x04, .fixed = ALL_BITS),
    HALF("PLLSTA", 0x06, .reset = 1, .fixed = ALL_BITS),
    HALF("DVSTCTR0", 0x08, .fixed = 7),
    HALF("CFIFOCTR", 0x22, .reset = FIFO_READY, .fixed = ALL_BITS),
    HALF("D0FIFOCTR", 0x2A, .reset = FIFO_READY, .fixed = ALL_BITS),
    HALF("D1FIFOCTR", 0x2E, .reset = FIFO_READY, .fixed = ALL_BITS),
    HALF("INTSTS0", 0x40, .fixed = ALL_BITS),
    HALF("INTSTS1", 0x42, .fixed = ALL_BITS),
    HALF("BRDYSTS", 0x46, .fixed = ALL_BITS),
    HALF("NRDYSTS", 0x48, .fixed = ALL_BITS),
    HALF("BEMPSTS", 0x4A, .fixed = ALL_BITS),
    HALF("DCPCTR", 0x60, .reset = 0x40, .fixed = PIPE_COMMANDS_AND_STATUS),
    HALF("PIPE_CTR", 0x70, .count = 9, .fixed = PIPE_COMMANDS_AND_STATUS),
    END_OF_REGISTERS,
};

const struct peripheral_type usb_type = {
    .fidelity = FIDELITY_OPENS,
    .size = 0x500,
    .registers = registers,
    .events = "FIFO_0 FIFO_1 USB_INT_RESUME",
};
