// An exception that passes a destructor and is caught in the middle of a recursion, and then a longjmp.
#include "runtime.h"

#include <setjmp.h>

static volatile int sink;
static jmp_buf place;

extern "C" {

NOINLINE void note(void)
{
    sink = sink + 1;
}

struct guard {
    __attribute__((always_inline)) ~guard()
    {
        note();
        sink = 0;
    }
};

NOINLINE void thrower(int jumps)
{
    if (jumps)
        longjmp(place, 1);
    throw 7;
}

NOINLINE void guarded(void)
{
    guard held;
    thrower(0);
}

NOINLINE void nest(int depth)
{
    if (depth == 2) {
        try {
            nest(depth + 1);
        } catch (int) {
            note();
        }
    } else if (depth == 4) {
        guarded();
    } else {
        nest(depth + 1);
    }
    sink = depth;
}
}

int main()
{
    for (int i = 0; i < 3; i++)
        nest(1);
    if (!setjmp(place))
        thrower(1);
    note();
    return 0;
}
