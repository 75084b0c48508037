"""Compares ra8emu's cycles for one pass of each loop kernel with llvm-mca's, and prints the table.

    PYTHONPATH=tests python3 tests/bench/cycles.py
"""

import re
import statistics
from pathlib import Path
from typing import NamedTuple

from harness import Run, build, emulate, tool

KERNELS = Path(__file__).resolve().parent / "firmware" / "cycle_kernels.c"
PREFIX = "kernel_"


class Comparison(NamedTuple):
    name: str
    instructions: int
    ours: float
    theirs: float

    @property
    def error(self) -> float:
        return self.ours / self.theirs - 1


def disassembly(image: Path) -> dict[int, str]:
    """LLVM's own text for each address, with every branch aimed at the label `loop`."""
    listing = tool("llvm-objdump-19", "-d", "--no-show-raw-insn", "--mcpu=cortex-m85", image)
    rows = re.findall(r"^ *([0-9a-f]+):\s+([^@\n]+)", listing, re.MULTILINE)
    return {int(address, 16): re.sub(r"0x[0-9a-f]+ <.*>", "loop", text) for address, text in rows}


def mca_cycles(body: list[str]) -> float:
    """The difference between two lengths of run leaves out the filling and draining of the pipeline."""
    # LLVM's model gives LE and LETP no issue slot and a negative latency, which llvm-mca takes for 100 cycles.
    source = "\n".join(["loop:", *(line for line in body if line.split()[0] not in ("le", "letp"))])

    def total(passes: int) -> int:
        report = tool("llvm-mca-19", "-mtriple=thumbv8.1m.main-none-eabi", "-mcpu=cortex-m85", f"-iterations={passes}",
                      "-skip-unsupported-instructions=lack-sched", input=source)  # it has no figures for IT
        return int(report.partition("Total Cycles:")[2].split()[0])

    return (total(200) - total(100)) / 100


def compare(run: Run, text: dict[int, str], function: str) -> Comparison:
    rows = run.query("source", function, "--asm", "--metric", "cycles")["instructions"]
    passes = max(row["runs"] for row in rows)
    loop = [row for row in rows if row["runs"] == passes]
    return Comparison(function.removeprefix(PREFIX), len(loop), sum(row["self"] for row in loop) / passes,
                      mca_cycles([text[row["address"]] for row in loop]))


def compare_all() -> list[Comparison]:
    image = build(KERNELS, compiler="clang-m85")
    run, text = emulate(image), disassembly(image)
    return [compare(run, text, PREFIX + name) for name in re.findall(r"^    X\((\w+),", KERNELS.read_text(), re.M)]


def main() -> None:
    rows = compare_all()
    print("| Kernel | Instructions | ra8emu | llvm-mca | Difference |\n|---|--:|--:|--:|--:|")
    for row in rows:
        print(f"| {row.name} | {row.instructions} | {row.ours:.1f} | {row.theirs:.1f} | {round(row.error * 100):+}% |")
    errors = [abs(row.error) for row in rows]
    print(f"\nMedian difference {statistics.median(errors):.0%}, mean {statistics.mean(errors):.0%}, "
          f"over {len(rows)} kernels.")


if __name__ == "__main__":
    main()
