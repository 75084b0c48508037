/* The tightly coupled memories, which QEMU's mps3-an547 has at the same addresses as an RA8.
 * Code above 64 KiB needs a second-generation RA8, such as the default device. */
MEMORY
{
    CODE (rx) : ORIGIN = 0x00000000, LENGTH = 128K
    DATA (rwx) : ORIGIN = 0x20000000, LENGTH = 64K
}

INCLUDE sections.ld
