/* Recurses DEPTH calls deep, ROUNDS times. */
#include "sizes.h"

static NOINLINE uint32_t descend(uint32_t depth)
{
    uint32_t below = depth ? descend(depth - 1) : 1;
    return below ^ below << 3 ^ depth;
}

int main(void)
{
    uint32_t sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        sum += descend(DEPTH);
    print_hex(sum);
    return 0;
}
