/* As FSP links: code in ITCM at 0, a RAM segment whose load address is in the code, a far option word. */
ENTRY(reset)
SECTIONS
{
    .vectors (DEFINED(origin) ? origin : 0x02000000) : { KEEP(*(.vectors)) }
    .text : { *(.text .text.* .rodata .rodata.*) }
    .ARM.exidx : { *(.ARM.exidx*) }
    flash_end = .;
    .itcm (DEFINED(itcm) ? itcm : 0) : AT(flash_end) { *(.itcm) }
    .bss 0x22000000 (NOLOAD) : AT(LOADADDR(.text)) { *(.bss .bss.* COMMON) }
    .options 0x0300A100 : AT(0x0300A100) { LONG(0xFFFFFFFD) }
}
