/* Firmware that meets hardware with no model, and the board-file features that stand in for it. */
#include "ra8.h"

#define UNKNOWN 0x40500000

volatile uint8_t ready;

NOINLINE static void bit_set(void)
{
    WAIT_UNTIL(REG32(UNKNOWN + 4) & BIT(9));
}

NOINLINE static void sign_bit(void)
{
    WAIT_UNTIL((int8_t)REG8(UNKNOWN + 7) < 0);
}

NOINLINE static void bit_cleared(void)
{
    REG16(0x40235002) = 0x81;
    WAIT_UNTIL(!(REG16(0x40235002) & 1));
}

NOINLINE static void field_equals(void)
{
    WAIT_UNTIL((REG32(UNKNOWN + 8) >> 12 & 15) == 10);
}

NOINLINE static void word_equals(void)
{
    WAIT_UNTIL(REG32(UNKNOWN + 12) == 0xC0FFEE11);
}

NOINLINE static void two_bits(void)
{
    WAIT_UNTIL((REG32(UNKNOWN) & 0x10100) == 0x10100);
}

NOINLINE static void variable(void)
{
    WAIT_UNTIL(ready == 3);
}

NOINLINE static void set_then_clear(void)
{
    for (int i = 0; i < 3; i++) {
        REG32(UNKNOWN + 0x20) = 1;
        WAIT_UNTIL(REG32(UNKNOWN + 0x24) & 4);
        REG32(UNKNOWN + 0x20) = 0;
        WAIT_UNTIL(!(REG32(UNKNOWN + 0x24) & 4));
    }
}

static void other_generation(void)
{
    REG32(PICK(0x4013C004, 0x4001C104)) = PICK(0x1E0000FA, 1);
    WAIT_UNTIL(REG32(PICK(0x4013C004, 0x4001C104)) == PICK(250, 0));
}

static void silent_uart(void)
{
    REG32(0x40358008) = 1;
    WAIT_UNTIL(REG32(0x40358048) >> 31);
}

static void button(void)
{
    WAIT_UNTIL(!(REG32(0x40400144) & BIT(13)));
}

static volatile uint32_t head, tail;

/* Whatever it reads, it is soon waiting again. */
static void queue(void)
{
    for (;; tail = head)
        WAIT_UNTIL(tail != head);
}

NOINLINE int read_sensor(void)
{
    bit_set();
    return 1;
}

static void skipped(void)
{
    uint32_t start = CYCLES;
    CHECK_EQUAL(read_sensor(), -7);
    CHECK_NEAR(CYCLES - start, 2 * CYCLES_PER_MS, 50);
}

static volatile uint32_t nmis;

void NMI_Handler(void)
{
    nmis++;
}

static void timed_inputs(void)
{
    REG32(0xE000E100) = BIT(2);
    REG32(0x4000C100) = BIT(7);
    link_event(0, PICK(0x1BA, 0x36F));
    WAIT_UNTIL(ready);
    print_decimal(interrupts[2]);
    print_decimal(interrupts[0]);
    print_decimal(nmis);
}

CASES(CASE(bit_set), CASE(sign_bit), CASE(bit_cleared), CASE(field_equals), CASE(word_equals), CASE(two_bits),
      CASE(variable), CASE(set_then_clear), CASE(other_generation), CASE(silent_uart), CASE(button),
      CASE(queue), CASE(skipped), CASE(timed_inputs));
