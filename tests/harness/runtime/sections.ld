/* Included by a layout that defines the regions CODE and DATA. The heap grows up to meet the stack. */
ENTRY(Reset_Handler)

SECTIONS
{
    .vectors : { KEEP(*(.vectors)) } > CODE
    .text : { *(.text .text.*) } > CODE
    .rodata : ALIGN(4)
    {
        *(.rodata .rodata.*)
        . = ALIGN(4);
        __init_array_start = .;
        KEEP(*(SORT(.init_array.*) .init_array))
        __init_array_end = .;
    } > CODE
    .ARM.extab : { *(.ARM.extab* .gcc_except_table*) } > CODE
    .ARM.exidx : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; } > CODE

    .data : ALIGN(16)
    {
        __data_start = .;
        *(.data .data.* .ramfunc*)
        . = ALIGN(4);
        __data_end = .;
    } > DATA AT > CODE
    __data_load = LOADADDR(.data);
    .bss (NOLOAD) : ALIGN(4) { __bss_start__ = .; *(.bss .bss.* COMMON) . = ALIGN(4); __bss_end__ = .; } > DATA
    .noinit (NOLOAD) : { *(.noinit*) . = ALIGN(8); } > DATA

    PROVIDE(__arm32_tls_tcb_offset = 8); /* for picolibc's _set_tls */
    PROVIDE(end = .);
    PROVIDE(__end__ = .);
    PROVIDE(__heap_start = .);
    __StackTop = ORIGIN(DATA) + LENGTH(DATA);
    PROVIDE(__heap_end = __StackTop - 4K);
}
