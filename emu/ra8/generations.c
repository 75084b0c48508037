/* Where each generation has its peripherals. They are reset in this order, and where two overlap the later
 * one answers. Addresses and event numbers are those of FSP's headers. */
#include "emu/ra8/peripherals/peripherals.h"

#define ROW(text, model, at, ...) {.name = text, .type = model, .base = at, __VA_ARGS__}
#define UNITS(mask, apart) .units = mask, .stride = apart
#define EVENTS(first, apart) .event = first, .event_stride = apart
#define STOP(letter, bit) .stop = STOP_BIT(letter, bit)

/* The blocks that both have in one place. `n` picks a generation's event number. */
#define COMMON(n)                                                                                            \
    ROW("SYSTEM", &system_type, 0x4001E000), ROW("MSTP", &module_stop_type, 0x40203000),                     \
        ROW("SRAM", &sram_type, 0x40002000), ROW("BUS", &bus_control_type, 0x40003000),                      \
        ROW("CPSCU", &security_type, 0x40008000), ROW("PSCU", &attribution_type, 0x40204000),                \
        ROW("ICU_COMMON", &pin_control_type, 0x40006000),                                                    \
        ROW("ICU", &icu_type, 0x4000C000, .per_core = n(false, true)),                                       \
        ROW("DMAC", &dmac_type, 0x4000A000, .event = n(0x011, 0x040), STOP('A', 22),                         \
            .per_core = n(false, true)),                                                                     \
        ROW("DTC", &dtc_type, 0x4000AC00, .event = n(0x021, 0x052), STOP('A', 22),                           \
            .per_core = n(false, true)),                                                                     \
        ROW("ELC", &elc_type, 0x40201000, .event = n(0x083, 0x0CC), STOP('C', 14),                           \
            .events = n("SOFTWARE_EVENT_0 SOFTWARE_EVENT_1",                                                 \
                        "SOFTWARE_EVENT_0 SOFTWARE_EVENT_1 SOFTWARE_EVENT_2 SOFTWARE_EVENT_3")),             \
        ROW("PORT", &ports_type, 0x40400000, .event = n(0x088, 0x0D0)),                                      \
        ROW("PFS", &pin_functions_type, 0x40400800), ROW("PMISC", &pin_protection_type, 0x40400D00),         \
        ROW("SCI", &sci_type, 0x40358000, UNITS(n(0x21F, 0x3FF), 0x100), EVENTS(n(0x124, 0x2C4), 7),         \
            STOP('B', 31)),                                                                                  \
        ROW("GPT", &gpt_type, 0x40322000, UNITS(n(0x3C3F, 0x3C0F), 0x100), EVENTS(n(0x0A1, 0x181), 9),       \
            STOP('E', 31)),                                                                                  \
        ROW("AGT", &agt_type, 0x40221000, UNITS(3, 0x100), EVENTS(n(0x046, 0x086), 3), STOP('D', 5)),        \
        ROW("ULPT", &ulpt_type, 0x40220000, UNITS(3, 0x100), EVENTS(n(0x040, 0x080), 3), STOP('E', 9)),      \
        ROW("RTC", &rtc_type, 0x40202000, .event = n(0x055, 0x095), .needs = HAS_RTC),                       \
        ROW("IWDT", &iwdt_type, 0x40202200, .event = n(0x052, 0x092)),                                       \
        ROW("WDT", &wdt_type, 0x40202600, UNITS(n(1, 3), 0x100), EVENTS(n(0x053, 0x093), 1)),                \
        ROW("CRC", &crc_type, 0x40310000, STOP('C', 1))

#define FIRST(one, two) one
#define SECOND(one, two) two

static const struct peripheral_row first_rows[] = {
    COMMON(FIRST),
    ROW("GPT", &gpt_type, 0x40322000, UNITS(0x3C0, 0x100), EVENTS(0x0A1, 9), STOP('E', 31),
        .needs = HAS_GPT_6_TO_9),
    ROW("FCACHE", &flash_cache_type, 0x4001C100),
    ROW("FCU", &flash_type, 0x4011E000, .event = 0x030),
    ROW("FCU_CMD", &flash_command_type, 0x40100000),
    {.name = NULL},
};

static const struct peripheral_row second_rows[] = {
    COMMON(SECOND),
    ROW("GPT", &gpt_type, 0x40322000, UNITS(0x3F0, 0x100), EVENTS(0x181, 9), STOP('E', 27),
        .shares_stop = true),
    ROW("GPT_GTCLK", &gpt_clock_type, 0x40323F00),
    ROW("MRAM", &mram_type, 0x4013C000),
    ROW("MACI", &flash_type, 0x4013E000, .event = 0x06C, .events = "=MRAM_MREPR =MRAM_ENDOFPE"),
    ROW("MACI_CMD", &flash_command_type, 0x40120000),
    ROW("CPU_CTRL", &cpu_control_type, 0x4000F000),
    ROW("CACHE", &cpu_cache_type, 0x4001C000),
    ROW("IPC", &ipc_type, 0x40020000, .event = 0x05B),
    {.name = NULL},
};

const struct peripheral_row *device_peripherals(const struct device *device)
{
    static const struct peripheral_row none = {.name = NULL};
    return device->generation == 1 ? first_rows : device->generation == 2 ? second_rows : &none;
}
