"""The decode table's instructions, and LLVM's opinion of the same words."""

import os
import re
import subprocess
from typing import NamedTuple

from harness import BIN, tool

SEED = int(os.environ.get("RA8_TEST_SEED", 1))


class Instruction(NamedTuple):
    row: int
    word: int
    armv81: int
    reads: int
    writes: int
    fp_reads: int
    fp_writes: int
    text: str

    @property
    def mnemonic(self):
        return self.text.split()[0]


def _parse(listing):
    rows = (line.split(" ", 7) for line in listing.splitlines())
    return [Instruction(*map(int, fields[:7]), fields[7]) for fields in rows]


def sample(per_row):
    """Random instructions of every row but those of the absent coprocessors."""
    found = dict.fromkeys(_parse(tool(BIN / "vector_table", SEED, per_row)))
    return [instruction for instruction in found if instruction.mnemonic != "coprocessor"]


def decode(words):
    """{word: Instruction} for the words that are defined."""
    listing = tool(BIN / "vector_table", input="".join(f"{word:x}\n" for word in words))
    return {instruction.word: instruction for instruction in _parse(listing)}


def llvm_text(words, cpu="cortex-m85"):
    """{word: text} for the words that LLVM disassembles without a warning."""
    def encoded(word):
        return "[" + " ".join(hex(word >> shift & 0xFF) for shift in (16, 24, 0, 8)) + "]"

    # Four NOPs end any VPT block that a word opens.
    words = list(words)
    ending = " ".join(["[0x00 0xbf]"] * 4)
    lines = (encoded(word) + (ending if word & 0xEF810F00 == 0xEE010F00 else "") for word in words)
    triple = "thumbv8m.main" if cpu == "cortex-m33" else "thumbv8.1m.main"
    done = subprocess.run(["llvm-mc-19", f"--triple={triple}", f"--mcpu={cpu}", "--disassemble", "--show-encoding"],
                          input="\n".join(lines), capture_output=True, text=True)
    warnings = re.findall(r"<stdin>:(\d+):2: warning: (invalid|potentially)", done.stderr)
    verdicts = {int(line) - 1: kind for line, kind in warnings}
    texts = iter(re.findall(r"^\s*(.*?)\s*@ encoding: \[\S{19}\]", done.stdout, re.M))
    result = {}
    for line, word in enumerate(words):
        text = None if verdicts.get(line) == "invalid" else next(texts)
        if line not in verdicts:
            result[word] = " ".join(text.split())
    return result
