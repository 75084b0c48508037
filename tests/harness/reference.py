"""Runs firmware on QEMU's Cortex-M55 board, the independent reference for results and counts."""

import json
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .places import cached, digest, new_folder, tool

_PLUGIN = Path(__file__).resolve().parent / "qemu_counter.c"


@dataclass
class Reference:
    """What QEMU made of an image. QEMU also counts an instruction that faults, which ra8emu does not."""

    status: int
    console: str
    counts: Counter  # {address: times run}

    @property
    def total(self):
        return sum(self.counts.values())

    def count_in(self, addresses):
        return sum(count for address, count in self.counts.items() if address in addresses)


def qemu_command(image):
    """Runs an image with the "tcm" layout, unprofiled, with its console on standard output."""
    return ["qemu-system-arm", "-machine", "mps3-an547", "-nodefaults", "-display", "none",
            "-chardev", "stdio,id=console", "-semihosting-config", "enable=on,target=native,chardev=console",
            "-kernel", str(image)]


def qemu(image, *arguments, status=0):
    """Runs an image to its exit and checks the status (None accepts any). The answer is cached."""
    def build_plugin(path):
        tool("cc", "-O2", "-shared", "-fPIC", _PLUGIN, "-o", path)

    def run(path):
        plugin, folder = cached(digest(_PLUGIN), "counter.so", build_plugin), new_folder()
        done = subprocess.run([*qemu_command(image), *arguments, "-plugin", f"{plugin},output=counts"], cwd=folder,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=300)
        if done.returncode < 0 or not (folder / "counts").exists():
            raise AssertionError(f"QEMU failed on {image}:\n{done.stderr.decode(errors='replace')}")
        path.write_text(json.dumps([done.returncode, done.stdout.decode(errors="replace"),
                                    (folder / "counts").read_text()]))

    key = digest(Path(image), _PLUGIN, qemu_command(""), arguments)
    exited, console, lines = json.loads(cached(key, "qemu.json", run).read_text())
    if status not in (None, exited):
        raise AssertionError(f"QEMU exited {exited}, not {status}:\n{console[-1000:]}")
    counts = Counter()
    for address, count in map(str.split, lines.splitlines()):
        counts[int(address, 16)] += int(count)
    return Reference(exited, console, counts)
