/* An RA8D2 with no TrustZone: code in MRAM, data and stack in SRAM. */
ENTRY(Reset_Handler)

MEMORY
{
    MRAM (rx) : ORIGIN = 0x02000000, LENGTH = 1M
    SRAM (rw) : ORIGIN = 0x22000000, LENGTH = 1664K
}

SECTIONS
{
    .text : { image_start = .; KEEP(*(.vectors)) *(.text*) } > MRAM
    .rodata : { *(.rodata*) } > MRAM
    .ARM.exidx : { *(.ARM.exidx*) } > MRAM

    /* The stack is lowest, so that an overflow meets MSPLIM and not the variables. */
    .stack (NOLOAD) : { stack_limit = .; . += 8K; stack_top = .; } > SRAM
    .data : ALIGN(4) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > SRAM AT > MRAM
    data_image = LOADADDR(.data);
    image_end = data_image + SIZEOF(.data);
    .bss (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) . = ALIGN(8); bss_end = .; } > SRAM
    .noinit (NOLOAD) : { *(.noinit*) . = ALIGN(8); end = .; } > SRAM
}
