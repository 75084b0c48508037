/* Built with return-address signing and branch target marks. */
#include "system.h"

static NOINLINE uint32_t leaf(uint32_t value)
{
    return value * 3;
}

static uint32_t (*volatile chosen)(uint32_t) = leaf;

static NOINLINE uint32_t branch(uint32_t value)
{
    return chosen(value) + leaf(value + 1);
}

int main(void)
{
    enum { PAC_EN = 1 << 6, BTI_EN = 1 << 4 };
    __asm volatile("msr pac_key_p_1, %0" : : "r"(0x1234));
    MSR(control, PAC_EN | BTI_EN);
    SHOW("signed", branch(5), MRS(pac_key_p_1), MRS(control));
    return 0;
}
