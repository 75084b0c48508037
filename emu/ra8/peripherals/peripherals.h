/* Every kind of peripheral, and what they ask of each other. */
#pragma once

#include "emu/ra8/state.h"

extern const struct peripheral_type system_type, module_stop_type, security_type, attribution_type, sram_type,
    bus_control_type, flash_cache_type, flash_type, flash_command_type, mram_type, cpu_cache_type,
    cpu_control_type, ipc_type, icu_type, pin_control_type, elc_type, ports_type, pin_functions_type,
    pin_protection_type, sci_type, gpt_type, gpt_clock_type, agt_type, ulpt_type, rtc_type, wdt_type,
    iwdt_type, crc_type, dmac_type, dtc_type, adc_type, adc_b_type, cac_type, doc_type;
extern const struct peripheral_type spi_type, iic_type, i3c_type, ospi_type, sdhi_type, canfd_type, usb_type,
    edmac_type, etherc_type, forwarding_type, common_agent_type, ethernet_agent_type, rmac_type,
    cpu_agent_type, glcdc_type, drw_type, mipi_dsi_type, mipi_phy_type, ssi_type, ceu_type;

enum { EVENT_PIN_IRQ0 = 1 };

/* clocks.c */
void clocks_reset(struct peripheral *self);
void clocks_advance(struct peripheral *self);
/* When the oscillators' flags next change. */
uint64_t clocks_steady_until(const struct peripheral *self);
void clocks_written(struct peripheral *self, const struct register_write *write);
void clocks_update(struct chip *chip);
void clocks_report(struct chip *chip);

/* system.c */
void system_request_reset(struct chip *chip, enum reset_cause cause, const char *text);

/* standby.c */
enum power_mode standby_sleep(void *data, unsigned core, bool deep);
void standby_wake(void *data, unsigned core);
/* Whether an event may interrupt a core in the chip's present mode. */
bool standby_admits(const struct peripheral *icu, unsigned event);
void standby_route(struct chip *chip, struct routes *routes);
void standby_event(struct chip *chip, unsigned event);
enum { NMI_LINE = 32 };
void standby_pin(struct chip *chip, unsigned line, bool high);

/* module_stop.c */
void module_stop_report(struct chip *chip);

/* icu.c */
enum { ICU_WUPEN0 = 0x1A0, ICU_WUPEN1 = 0x1A4, ICU_DELSR = 0x280 };
enum nmi_source { NMI_IWDT = 0, NMI_WDT = 1, NMI_PIN = 7, NMI_IPC = 20 };
void icu_route(const struct peripheral *self, struct routes *routes);
void icu_request(struct peripheral *self, unsigned interrupt);
void icu_request_nmi(struct peripheral *self, enum nmi_source source);
bool icu_line(const struct peripheral *self, unsigned interrupt);
/* After a standby mode, passes on the requests that it held back. */
void icu_resume(struct peripheral *self);
/* The event last linked to an interrupt, even if it has been unlinked since. */
unsigned icu_last_event(const struct peripheral *self, unsigned interrupt);
/* Takes an interrupt's request for the DTC; false if it has been withdrawn. */
bool icu_take_for_dtc(struct peripheral *self, unsigned interrupt);
void icu_pass_to_cpu(struct peripheral *self, unsigned interrupt, bool dtc_finished);

/* pin_control.c. A line is an IRQ pin's number, or NMI_LINE. */
void pin_control_change(struct chip *chip, unsigned line, bool high);
bool pin_control_holds(const struct chip *chip, unsigned event);
bool icu_selects_second_core(const struct chip *chip, unsigned event);

/* ports.c */
void ports_drive(struct chip *chip, unsigned pin, bool high);
/* The pin whose input level is at a bit of the peripheral space, or -1. */
int ports_pin_at(const struct chip *chip, uint32_t address, unsigned bit);
void ports_link(struct chip *chip, unsigned port);

/* sci.c: its receiver is on and empty, and its transmitter is not what is awaited. */
bool sci_awaits_input(const struct peripheral *self);

/* elc.c */
void elc_route(const struct peripheral *self, struct routes *routes);
void elc_trigger(struct peripheral *self, unsigned event);

/* gpt.c: one of the ELC's eight links to the timers has fired. */
void gpt_link(struct peripheral *self, unsigned link);

/* adc.c and adc_b.c: a link to the converter, counted from its first, has fired. */
void adc_link(struct peripheral *self, unsigned link);
void adc_b_link(struct peripheral *self, unsigned link);
/* An input's voltage as a fraction of the reference, in `bits` bits. */
uint32_t adc_reading(uint32_t microvolts, unsigned bits);
enum { TEMPERATURE_SENSOR_MICROVOLTS = 1240000, INTERNAL_REFERENCE_MICROVOLTS = 1180000 };

/* dmac.c and dtc.c */
void dmac_route(const struct peripheral *self, struct routes *routes);
void dmac_trigger(struct peripheral *self, unsigned event);
void dtc_request(struct peripheral *self, unsigned interrupt);
/* Moves one unit. A bus error is noted, and gives false. */
bool dma_move(struct peripheral *self, uint32_t source, uint32_t destination, unsigned size);

/* mram.c: lets the cores program the MRAM by storing to it. */
void mram_attach(struct chip *chip, uint32_t base, uint32_t size);
