#include "support/alloc.h"
#include "support/quantity.h"
#include "support/ticks.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void durations_are_exact(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint64_t ns;
    } cases[] = {
        {"250ms", 250000000},
        {" 1.5 S\r\n", 1500000000},
        {"7", 7000000},
        {".001us", 1},
        {"0", 0},
        {"2min", 120000000000},
        {"0.1000000000000000000000000001s", 100000000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        uint64_t ticks = 1;
        assert_true(quantity_parse_ticks(cases[i].text, TICKS_PER_MS, &ticks, &error));
        assert_int_equal(ticks, cases[i].ns * TICKS_PER_NS);
    }
}

static void bad_durations_are_quoted(void **state)
{
    (void)state;
    static const char *const cases[] = {"",
                                        "ms",
                                        "-1s",
                                        "1.2.3s",
                                        "1s 2",
                                        "1e3s",
                                        "5",
                                        "200h",
                                        "0x10s",
                                        "0.000001 ns",
                                        "99999999999999999999999ns"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        uint64_t ticks = 0;
        assert_false(quantity_parse_ticks(cases[i], 0, &ticks, &error));
        assert_non_null(strstr(error.text, cases[i]));
    }
}

static void counts_are_whole_and_in_range(void **state)
{
    (void)state;
    struct error error;
    uint64_t count = 0;
    assert_true(quantity_parse_count(" 10 ", 1, 10, &count, &error));
    assert_int_equal(count, 10);
    static const char *const cases[] = {"0", "11", "2.0", "3x", "", "18446744073709551617"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_false(quantity_parse_count(cases[i], 1, 10, &count, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_are_exact),
        cmocka_unit_test(bad_durations_are_quoted),
        cmocka_unit_test(counts_are_whole_and_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
