/* Firmware that reads, copies and patches its own code, much of which is Armv8.1-M's. */
#include "system.h"

typedef uint32_t routine(uint32_t);
extern const uint16_t sum_loop[], select_and_shift[], patches_itself[], routines_end[];

__asm(
    ".text\n .balign 4\n"
    "sum_loop: push {lr}\n dls lr, r0\n 1: add r0, lr\n le lr, 1b\n pop {pc}\n .balign 4\n"
    "select_and_shift: movs r1, #7\n cmp r0, #50\n csinc r0, r0, r1, hi\n it ls\n lsllls r0, r1, #3\n"
    "  vdup.32 q0, r0\n vaddv.u32 r0, q0\n bx lr\n .balign 4\n"
    "patches_itself: adr r1, 1f\n uxtb r0, r0\n orr r0, r0, #0x2000\n strh r0, [r1]\n dsb\n isb\n .balign 4\n"
    "  1: movs r0, #0\n bx lr\n"
    "routines_end:");

static _Alignas(1024) uint16_t ram[1024];

static uint32_t checksum(void)
{
    extern const uint32_t __data_load[];
    uint32_t sum = 0;
    for (const volatile uint32_t *word = (const uint32_t *)4; word < __data_load; word++)
        sum = sum * 33 + *word;
    return sum;
}

/* Often enough for any engine to take it up. */
static uint32_t exercise(const void *code)
{
    uint32_t sum = 0;
    for (uint32_t i = 1; i < 100; i++)
        sum = sum * 33 + ((routine *)((uint32_t)code | 1))(i);
    return sum;
}

static uint32_t exercise_copy(const uint16_t *from, const uint16_t *end, unsigned at)
{
    for (volatile uint16_t *to = ram + at; from != end;)
        *to++ = *from++;
    BARRIER();
    return exercise(ram + at);
}

int main(void)
{
    uint32_t before = checksum(), loop = exercise(sum_loop), select = exercise(select_and_shift);
    /* Each copy lands on the last, and they creep across a page boundary. */
    for (unsigned at = 496; at <= 512; at++) {
        CHECK(exercise_copy(sum_loop, select_and_shift, at) == loop);
        CHECK(exercise_copy(select_and_shift, patches_itself, at) == select);
        CHECK(ram[at + 2] == select_and_shift[2]);
    }
    SHOW("patched", exercise_copy(patches_itself, routines_end, 510));
    CHECK(checksum() == before);
    SHOW("sums", before, loop, select);
    return 0;
}
