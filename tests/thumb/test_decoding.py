"""Nothing runs as another instruction: what we accept, and its text, agree with llvm-mc."""

import os
import random
import re
import subprocess
import unittest
from typing import NamedTuple

from harness import BIN, tool
from patterns import ALL, fill

LLVM_MC = ["llvm-mc-19", "-triple=thumbv8.1m.main-none-eabi", "-mcpu=cortex-m85"]
ADDRESS = 0x1000000
ALIASES = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12", "r13": "sp", "r14": "lr", "r15": "pc"}
RELATIVE = re.compile(r"(b|bl|cbn?z|le|letp|wls|wlstp\.\d+|bfl?x?|bfcsel|b(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le))")
# What LLVM allows and Armv8-M does not: PC as a plain operand, one register for two results, and CPS of the A bit.
UNPREDICTABLE = re.compile(r"\bpc\b|[su]m\w+l\w*\s(\w+), \1,|cpsi.\sa")
# Aliases, and options and registers with no name.
SPELLED_OTHERWISE = re.compile(r"__brkdiv0|\s(adr|cinc|cinv|cneg)\b|d[sm]b\s#|msr\s\d|mrs.*, \d|(pacg|aut).*pc")


class Row(NamedTuple):
    word: int
    ours: str | None
    theirs: str | None
    unpredictable: bool


def is_integer_word(word):
    """Floating point and Helium have tests of their own. An IT would change how llvm-mc reads what follows."""
    if word <= 0xFFFF:
        return word < 0xE800 and not (word >> 8 == 0xBF and word & 15)
    if word & 0xFFFFF0F0 == 0xEA5F8030:
        return False  # llvm-mc assembles CSEL Rd, ZR, Rm, LO to this, but reads it back as RRXS
    return word >> 16 >= 0xE800 and word & 0xEC000000 != 0xEC000000


def sample_words(generator):
    """Every 16-bit word; each pattern with any registers, and with one bit flipped; and words at random."""
    words = set(range(0x10000))
    for bits in (bits for _, bits in ALL if len(bits) == 32):
        words |= {fill(bits, {}, generator) for _ in range(20)}
        words |= {fill(bits, {}, generator) ^ 1 << bit for bit in range(29)}
    words |= {generator.getrandbits(32) | 0xE0000000 for _ in range(20000)}
    for fixed, free in [(0xF000C001, 0x007F2FFE), (0xF00FC001, 0x00300FFE), (0xF000E001, 0x007F0000),
                        (0xF3EF8000, 0x0FFF), (0xF3808000, 0xF0CFF), (0xF3AF8000, 0xFF), (0xF3BF8F00, 0xFF),
                        (0xE840F000, 0xF0FC0), (0xE8C00F00, 0x1FF0FF), (0xE8D0F000, 0xF001F), (0xFB500F00, 0xFF01F),
                        (0xFB60F000, 0xF0F0F), (0xE97FE97F, 0)]:
        words |= {fixed | generator.getrandbits(32) & free for _ in range(400)}
    return sorted(filter(is_integer_word, words))


def as_bytes(word):
    halfwords = [word >> 16, word & 0xFFFF] if word > 0xFFFF else [word]
    return tuple(byte for half in halfwords for byte in (half & 255, half >> 8))


def ask_llvm(words):
    """For each word, its text or None, and whether the architecture leaves it unpredictable."""
    done = subprocess.run([*LLVM_MC, "--disassemble"], input="\n".join(str(list(as_bytes(word))) for word in words),
                          capture_output=True, text=True)
    warnings = dict(re.findall(r"^<stdin>:(\d+):\d+: warning: (\w+)", done.stderr, re.MULTILINE))
    lines = (line for line in done.stdout.splitlines() if line.strip() != ".text")
    kinds = [warnings.get(str(number + 1)) for number in range(len(words))]
    return [(None if kind == "invalid" else next(lines), kind == "potentially") for kind in kinds]


def assembles_to_itself(rows):
    """llvm-mc's disassembler passes over many unpredictable forms that its assembler refuses or spells otherwise."""
    done = subprocess.run([*LLVM_MC, "--show-encoding"], input="\n".join(row.theirs for row in rows),
                          capture_output=True, text=True)
    encodings = {tuple(int(byte, 16) for byte in found.split(","))
                 for found in re.findall(r"encoding: \[([0-9a-fx,]+)]", done.stdout)}
    return [row for row in rows if as_bytes(row.word) in encodings]


def normalised(text, relative):
    """A mnemonic and operands, free of each printer's habits."""
    mnemonic, *operands = re.findall(r"-?[\w.]+|[\[\]{}!]", text.partition("@")[0].lower())
    mnemonic = re.sub(r"\.[nw]$", "", mnemonic)
    for index, operand in enumerate(operands):
        if re.fullmatch(r"-?(0x[0-9a-f]+|\d+)", operand):
            number = int(operand, 0) + (ADDRESS + 4 if relative and RELATIVE.fullmatch(mnemonic) else 0)
            operands[index] = number & 0xFFFFFFFF
    return [mnemonic, *(ALIASES.get(operand, operand) for operand in operands)]


class Decoding(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        words = sample_words(random.Random(int(os.environ.get("RA8_TEST_SEED", "1"))))
        ours = tool(BIN.parent / "tests/thumb/thumb_listing", input="".join(f"{word:x}\n" for word in words))
        cls.rows = [Row(word, None if text.startswith(".inst") else text, *theirs)
                    for word, text, theirs in zip(words, ours.splitlines(), ask_llvm(words), strict=True)]

    def assert_none(self, rows):
        examples = {(row.ours or row.theirs).split()[0]: row for row in rows}
        listing = "".join(f"\n{row.word:x}: {row.ours} | {row.theirs}" for row in examples.values())
        self.assertEqual(len(rows), 0, listing)

    def test_what_llvm_refuses_is_refused(self):
        """Preloads and branch futures do nothing, whatever their spare bits hold."""
        hints = ("pldw", "bfcsel", "bfx", "bflx")
        self.assert_none([row for row in self.rows if row.ours and not row.theirs and not row.ours.startswith(hints)])

    def test_what_llvm_accepts_is_accepted(self):
        refused = [row for row in self.rows if row.theirs and not row.ours and not row.unpredictable]
        self.assert_none([row for row in assembles_to_itself(refused) if not UNPREDICTABLE.search(row.theirs)])

    def test_the_text_agrees(self):
        differing = [row for row in self.rows if row.ours and row.theirs and row.ours.split() != row.theirs.split()]
        self.assert_none([row for row in differing if not SPELLED_OTHERWISE.search(row.theirs)
                          and normalised(row.ours, False) != normalised(row.theirs, True)])
