/* Runs each case from many register states, and prints one hash of all that it left behind. */
#include "runtime.h"

enum { STATES = 16, VALUES = 1024 };
/* The cases' stack starts at 0x20007808, and their pointers are near 0x20008400. */
enum { SCRATCH = 0x20007400, SCRATCH_END = 0x20009500 };

struct state {
    uint32_t r[13], lr, apsr, sp;
};

extern const uint32_t values[VALUES], case_count;
extern const struct {
    uint32_t code, stores;
} cases[];

void run_case(uint32_t code, struct state *state);
__attribute__((used)) static uint32_t saved[2];

__asm(".text\n .global case_done\n .type run_case, %function\n"
      "run_case: push {r4-r11, lr}\n"
      "  ldr r2, =saved\n mov r3, sp\n strd r1, r3, [r2]\n"
      "  ldr r2, =0x20007808\n mov sp, r2\n push {r0}\n clrex\n"
      "  ldr r2, [r1, #56]\n msr apsr_nzcvqg, r2\n ldm r1, {r0-r12, lr}\n pop {pc}\n"
      "case_done: str r0, [sp, #-128]\n"
      "  ldr r0, =saved\n ldr r0, [r0]\n add r0, r0, #4\n stm r0!, {r1-r12, lr}\n"
      "  mrs r1, apsr\n mov r2, sp\n strd r1, r2, [r0]\n ldr r1, [sp, #-128]\n str r1, [r0, #-56]\n"
      "  ldr r0, =saved\n ldr r0, [r0, #4]\n mov sp, r0\n pop {r4-r11, pc}\n"
      ".ltorg\n .size run_case, . - run_case");

static uint32_t mix(uint32_t hash, const uint32_t *words, const uint32_t *end)
{
    while (words != end)
        hash = (hash << 13 | hash >> 19) * 0x9E3779B1 + *words++;
    return hash;
}

int main(void)
{
    for (uint32_t address = SCRATCH; address < SCRATCH_END; address += 4)
        REG32(address) = address * 0x9E3779B1;
    uint32_t next = 0;
    for (uint32_t i = 0; i < case_count; i++) {
        uint32_t hash = 0;
        for (int pass = 0; pass < STATES; pass++) {
            next = (next + 37) % (VALUES - 17);
            struct state state = *(const struct state *)&values[next];
            state.apsr = (state.apsr + next) * 0x9E3779B1;
            run_case(cases[i].code, &state);
            hash = mix(hash, state.r, (const uint32_t *)(&state + 1));
        }
        if (cases[i].stores)
            hash = mix(hash, (const uint32_t *)SCRATCH, (const uint32_t *)SCRATCH_END);
        print_hex(hash);
    }
    return 0;
}
