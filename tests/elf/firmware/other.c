/* Start-up code, and a function that shares its name with one in sample.c. */
#include <stdint.h>

extern volatile uint32_t sink;
int main(void);

__attribute__((noinline)) static void helper(void)
{
    sink = 0x12345678;
}

__attribute__((noinline)) void other(void)
{
    helper();
    sink++;
}

void reset(void)
{
    main();
    for (;;)
        continue;
}

__attribute__((section(".vectors"), used)) void *const start_table[16] = {(void *)0x22010000, reset};
