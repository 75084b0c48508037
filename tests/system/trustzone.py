"""Builds the Secure and Non-secure images of firmware/secure.c and firmware/non_secure.c."""

from pathlib import Path
from typing import NamedTuple

from comparison import SEED, firmware
from harness import Text
from harness.places import cached, digest


class Memory(NamedTuple):
    """Each of the four is 32 KiB. The veneers follow the Secure code."""

    secure_code: int
    secure_data: int
    code: int
    data: int


# QEMU's IDAU leaves addresses with bit 28 clear to the SAU. On an RA8 those are Secure, and the others are not.
QEMU_MEMORY = Memory(0x00000000, 0x20000000, 0x00010000, 0x20008000)
RA8_MEMORY = Memory(0x02000000, 0x22000000, 0x12010000, 0x32008000)
QEMU_BOARD = "[memory]\nITCM = 0x00000000, 0x80000\nDTCM = 0x20000000, 0x80000\n"


def _layout(code, data, more=""):
    return Text("half.ld", f"""
        MEMORY {{ CODE (rx) : ORIGIN = {code}, LENGTH = 64K  DATA (rwx) : ORIGIN = {data}, LENGTH = 32K }}
        INCLUDE sections.ld
        {more}""")


def project(memory, compiler):
    """The Secure image and the Non-secure one, which is linked with the first's import library."""
    flags = [f"-DSEED={SEED}", "-DTRUSTZONE=1", f"-DNS_CODE={memory.code}", f"-DNS_DATA={memory.data}"]
    veneers = memory.secure_code + 0x8000

    def secure(*link_flags):
        return firmware("secure.c", "storm.c", flags=[*flags, "-mcmse"], compiler=compiler, name="secure.elf",
                        layout=_layout(memory.secure_code, memory.secure_data, f"veneers = {veneers};"),
                        link_flags=["-mcmse", f"-Wl,--section-start=.gnu.sgstubs={veneers:#x}", *link_flags])

    first = secure()
    library = cached(digest(Path(first)), "veneers.o", lambda path: secure(f"-Wl,--cmse-implib,--out-implib={path}"))
    return first, firmware("non_secure.c", "storm.c", library, flags=flags, compiler=compiler, name="non_secure.elf",
                           layout=_layout(memory.code, memory.data))
