"""The sample firmware, built in each way that users build theirs."""

import functools
from pathlib import Path

from harness import COMPILERS, new_folder, tool
from inspection import FIRMWARE

SAMPLE = FIRMWARE / "sample.c"
OTHER = FIRMWARE / "other.c"


@functools.cache
def sample(*flags, compiler="gcc-m33", lld=False, origin=None, itcm=None):
    """Do not alter the file: it is shared."""
    folder = new_folder()
    places = [f"--defsym={name}={value}" for name, value in (("origin", origin), ("itcm", itcm)) if value]
    link = ["--gc-sections", "--no-check-sections", *places, "-T", FIRMWARE / "layout.ld"]
    command = [*COMPILERS[compiler].split(), "-O2", "-g", "-ffreestanding", "-ffunction-sections", *flags]
    tool(*command, "-c", SAMPLE, OTHER, cwd=folder)
    objects = ["sample.o", "other.o", "-o", "sample.elf"]
    if lld:
        tool("ld.lld-19", *link, *objects, cwd=folder)
    else:
        tool(*command, "-nostdlib", "-Wl," + ",".join(map(str, link)), *objects, cwd=folder)
    return Path(folder / "sample.elf")
