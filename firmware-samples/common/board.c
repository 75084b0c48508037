/* Pins and the tick. */
#include "board.h"
#include "registers.h"

enum { LED_PORT = 6, LED_PIN = 0, TXD_PORT = 13, TXD_PIN = 2 };

static volatile uint32_t milliseconds;

static PHASE void pins_init(void)
{
    enum { OUTPUT = 1 << 2, PERIPHERAL = 1 << 16, FUNCTION_SCI = 4 << 24, WRITE_ENABLE = 0x40, LOCK = 0x80 };
    PWPR = 0;
    PWPR = WRITE_ENABLE;
    PFS(LED_PORT, LED_PIN) = OUTPUT;
    PFS(TXD_PORT, TXD_PIN) = FUNCTION_SCI | PERIPHERAL;
    PWPR = 0;
    PWPR = LOCK;
}

void board_init(void)
{
    pins_init();
    console_init();
    SYST_RVR = CPU_HZ / 1000 - 1;
    SYST_CVR = 0;
    SYST_CSR = 7; /* on, interrupting, from the CPU's clock */
}

void board_halt(void)
{
    console_flush();
    SYST_CSR = 0;
    for (;;)
        __asm volatile("wfi");
}

void led_set(bool on)
{
    PORT_SET_CLEAR(LED_PORT) = 1U << (on ? LED_PIN : 16 + LED_PIN);
}

void SysTick_Handler(void)
{
    milliseconds++;
}

uint32_t uptime_ms(void)
{
    return milliseconds;
}

void sleep_until_ms(uint32_t when)
{
    SLEEP_UNTIL((int32_t)(milliseconds - when) >= 0);
}
