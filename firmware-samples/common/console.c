/* Interrupt-driven output on SCI8. */
#include "board.h"
#include "registers.h"

#include <stdarg.h>
#include <stdio.h>

enum { TXI_IRQ = 0, EVENT_SCI8_TXI = 0x2FD, QUEUE_SIZE = 512 };

static char queue[QUEUE_SIZE];
static volatile uint32_t queued, sent;
static volatile bool sending;

void console_init(void)
{
    enum { STOP_SCI8 = 1 << 23, SIX_CLOCKS_A_BIT = 1 << 6, TRANSMIT = 1 << 4, TRANSMIT_INTERRUPT = 1 << 20 };
    MSTPCRB &= ~STOP_SCI8;
    SCI8_CCR2 = 0xFF000004 | (18 - 1) << 8 | SIX_CLOCKS_A_BIT; /* 100 MHz / 6 / 18 */
    IELSR(TXI_IRQ) = EVENT_SCI8_TXI;
    NVIC_ISER0 = 1U << TXI_IRQ;
    sending = true; /* until the interrupt that enabling raises */
    SCI8_CCR0 = TRANSMIT | TRANSMIT_INTERRUPT;
}

static void send_next(void)
{
    sending = sent != queued;
    if (sending)
        SCI8_TDR = queue[sent++ % QUEUE_SIZE];
}

void console_txi_handler(void)
{
    IELSR(TXI_IRQ) = EVENT_SCI8_TXI; /* clears the request flag */
    send_next();
}

static PHASE void console_write(const char *text)
{
    for (; *text; text++) {
        SLEEP_UNTIL(queued - sent < QUEUE_SIZE);
        __asm volatile("cpsid i" ::: "memory");
        queue[queued++ % QUEUE_SIZE] = *text;
        if (!sending)
            send_next();
        __asm volatile("cpsie i" ::: "memory");
    }
}

void console_printf(const char *format, ...)
{
    char line[128];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    console_write(line);
}

void console_flush(void)
{
    enum { TRANSMIT_ENDED = 1 << 30 };
    SLEEP_UNTIL(!sending);
    while (!(SCI8_CSR & TRANSMIT_ENDED))
        continue;
}
