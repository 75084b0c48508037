#include "support/sort.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

enum { MOST_ITEMS = 70 };

struct item {
    int key, place;
};

static int by_key(const void *left, const void *right)
{
    return ((const struct item *)left)->key - ((const struct item *)right)->key;
}

static int by_key_and_place(const void *left, const void *right)
{
    int order = by_key(left, right);
    return order ? order : ((const struct item *)left)->place - ((const struct item *)right)->place;
}

static void the_order_is_qsorts_with_ties_left_in_place(void **state)
{
    (void)state;
    sort_stable(NULL, 0, sizeof(struct item), by_key);
    for (int count = 1; count <= MOST_ITEMS; count++) {
        for (int shape = 0; shape < 4; shape++) {
            struct item ours[MOST_ITEMS], theirs[MOST_ITEMS];
            for (int i = 0; i < count; i++) {
                int keys[] = {i, -i, (i + 1) % count, (i * i * 31 + count) % 11};
                ours[i] = theirs[i] = (struct item){keys[shape], i};
            }
            sort_stable(ours, (size_t)count, sizeof *ours, by_key);
            qsort(theirs, (size_t)count, sizeof *theirs, by_key_and_place);
            assert_memory_equal(ours, theirs, (size_t)count * sizeof *ours);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_order_is_qsorts_with_ties_left_in_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
