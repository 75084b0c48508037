/* The audio interface and the camera interface. Each leaves reset and shows itself idle, but moves no data.
 */
#include "emu/ra8/peripherals/peripherals.h"

static const struct register_spec ssi_registers[] = {
    WORD("SSISR", 0x04, .reset = BIT(25), .fixed = ALL_BITS),
    WORD("SSIFSR", 0x14, .reset = BIT(16), .fixed = ALL_BITS),
    END_OF_REGISTERS,
};

const struct peripheral_type ssi_type = {
    .fidelity = FIDELITY_OPENS, .size = 0x100, .registers = ssi_registers, .events = "TXI RXI - INT"};

static const struct register_spec ceu_registers[] = {
    WORD("CAPSR", 0x00, .fixed = BIT(16)),
    WORD("CETCR", 0x74, .fixed = ALL_BITS),
    WORD("CSTSR", 0x7C, .fixed = ALL_BITS),
    END_OF_REGISTERS,
};

const struct peripheral_type ceu_type = {
    .fidelity = FIDELITY_OPENS, .size = 0x2100, .registers = ceu_registers, .events = "CEUI"};
