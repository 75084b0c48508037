"""Every integer encoding gives QEMU's results and counts, on each engine. RA8_TEST_SEED chooses other cases."""

import os
import unittest
from pathlib import Path

from cases import Maker, assembly, make_cases
from harness import Text, build, emulate, qemu

RUNNER = Path(__file__).resolve().parent / "firmware" / "runner.c"
LAYOUT = Text("large.ld", """
MEMORY { CODE (rx) : ORIGIN = 0, LENGTH = 512K  DATA (rwx) : ORIGIN = 0x20000000, LENGTH = 64K }
INCLUDE sections.ld
""")


class Results(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        maker = Maker(int(os.environ.get("RA8_TEST_SEED", "1")))
        cls.cases = make_cases(maker)
        cls.image = build(RUNNER, Text("cases.s", assembly(maker, cls.cases)), compiler="clang-m85", layout=LAYOUT,
                          flags=["-fno-vectorize", "-g0", "-Wno-unused-command-line-argument"])
        cls.reference = qemu(cls.image)

    def compare(self, engine):
        run = emulate(self.image, "--engine", engine, status=None)
        ours, theirs = run.console.splitlines(), self.reference.console.splitlines()
        self.assertEqual(len(theirs), len(self.cases))
        wrong = [f"{case.name}: {case.text}" for case, a, b in zip(self.cases, ours, theirs) if a != b]
        self.assertEqual(len(wrong), 0, "\n" + "\n".join(wrong[:30]))
        self.assertEqual((run.status, len(ours)), (0, len(theirs)), run.report)
        self.assertEqual(run.query("summary")["instructions"], self.reference.total)

    def test_on_the_host(self):
        self.compare("host")

    def test_on_unicorn(self):
        self.compare("unicorn")


class WhereQemuDiffers(unittest.TestCase):
    def test_a_shift_that_saturates_to_48_bits_takes_64(self):
        """QEMU 7.2 gives 0 for a shift right by 48 or more, as if the input had only 48 bits."""
        source = """
            #include "runtime.h"
            #include <arm_mve.h>
            volatile int fifty = 50;
            int main(void)
            {
                CHECK(sqrshrl_sat48(5LL << 58, fifty) == 5 << 8);
                CHECK(sqrshrl_sat48(-(7LL << 49), fifty) == -3);
                CHECK(uqrshll_sat48(~0ULL, -fifty) == 1 << 14);
                CHECK(uqrshll_sat48(1, fifty) == (1ULL << 48) - 1);
                return 0;
            }"""
        emulate(build(Text("wide.c", source), compiler="clang-m85"))
