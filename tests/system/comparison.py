"""What the tests of the system share."""

import os
import unittest
from itertools import zip_longest
from pathlib import Path

from harness import build

FIRMWARE = Path(__file__).resolve().parent / "firmware"
SEED = int(os.environ.get("RA8_TEST_SEED", "1"))
ENGINES = [("--engine", "host"), ("--engine", "unicorn")]


def firmware(*names, flags=(), compiler="gcc-m55", **options):
    """Builds files of the firmware folder, with no vector code of the compiler's own."""
    return build(*(FIRMWARE / name for name in names), compiler=compiler, opt="-O1", flags=flags, **options)


class Comparison(unittest.TestCase):
    def assert_same_lines(self, ours, theirs, most=1):
        pairs = list(zip_longest(ours, theirs))
        wrong = [number for number, (a, b) in enumerate(pairs) if a != b]
        if wrong:
            before = [f"        {line}" for line in ours[max(wrong[0] - 5, 0):wrong[0]]]
            shown = [f"ra8emu  {pairs[number][0]}\nQEMU    {pairs[number][1]}" for number in wrong[:most]]
            self.fail("\n".join([f"{len(wrong)} of {len(pairs)} lines differ", *before, *shown]))
