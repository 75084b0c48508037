/* Code flash or MRAM, and SRAM: as much of each as every RA8 has. */
MEMORY
{
    CODE (rx) : ORIGIN = 0x02000000, LENGTH = 1M
    DATA (rwx) : ORIGIN = 0x22000000, LENGTH = 384K
}

INCLUDE sections.ld
