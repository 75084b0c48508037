/* From reset to main. */
#include "board.h"
#include "registers.h"

#include <string.h>

extern char image_start[], stack_limit[], stack_top[], data_image[], data_start[], data_end[], bss_start[],
    bss_end[];
int main(void);

/* The compiler may use Helium anywhere, so this runs first. */
static PHASE void core_init(void)
{
    SCB_CPACR = 0xFU << 20;
    SCB_CCR = 0x000E0201; /* instruction cache, branch prediction and loop cache */
    SCB_VTOR = (uint32_t)image_start;
    __asm volatile("msr msplim, %0\n dsb\n isb" ::"r"(stack_limit) : "memory");
}

static PHASE void memory_init(void)
{
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
}

void Reset_Handler(void)
{
    core_init();
    clock_init();
    memory_init();
    main();
    board_halt();
}

void Default_Handler(void)
{
    for (;;)
        continue;
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    (void (*)(void))stack_top, Reset_Handler,       [2 ... 14] = Default_Handler,
    SysTick_Handler,           console_txi_handler,
};
