/* Every way into the C library's heap, each from a line of its own. */
#include "runtime.h"

#include <malloc.h>
#include <stdlib.h>

void *volatile kept[8];
volatile size_t too_much = 1 << 30;

NOINLINE static void churn(void)
{
    for (int i = 0; i < 5; i++) {
        kept[0] = malloc(100); /* churn */
        free(kept[0]);
    }
}

NOINLINE void second_half(void)
{
    kept[3] = realloc(kept[1], 400); /* grow */
    kept[4] = realloc(kept[3], too_much);
    CHECK(!kept[4]);
    kept[5] = realloc(kept[4], 7); /* from nothing */
    kept[6] = memalign(64, 50);    /* aligned */
    free(kept[3]);
    free(kept[4]);
    free(kept[6]);
}

int main(void)
{
    churn();
    kept[1] = calloc(3, 10); /* zeroed */
    kept[2] = malloc(24);    /* leak */
    second_half();
    return 0;
}
