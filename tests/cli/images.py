"""The firmware that several of these tests run."""

import subprocess
from pathlib import Path

from harness import BIN, Text, build, clean_environment

FIRMWARE = Path(__file__).resolve().parent / "firmware"
SUFFIXES = ("ra8prof", "speedscope.json", "html")

# steps.S runs one instruction, then five passes of seven (BL, the four of `step`, SUBS and BNE), then a BL.
BEFORE_DONE = 1 + 5 * 7 + 1


def steps(ending="EXIT"):
    """After its five steps it does one of EXIT, SLEEP, WORK (for ever) and CHATTER (for ever)."""
    return build(FIRMWARE / "steps.S", runtime=False, libc=None, flags=[f"-D{ending}"])


def workload(rounds=3, **options):
    return build(FIRMWARE / "workload.c", flags=[f"-DROUNDS={rounds}"], **options)


def program(text, **options):
    return build(Text("main.c", f'#include "runtime.h"\n{text}'), **options)


def start(image, folder, *arguments, **options):
    """A profiling ra8emu that is still running."""
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
               "env": clean_environment(), **options}
    return subprocess.Popen([BIN / "ra8emu", "--profile", "full", *arguments, image], cwd=folder, **options)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def default_names():
    return sorted(f"ra8_emulator_profile.{suffix}" for suffix in SUFFIXES)
