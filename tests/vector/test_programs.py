"""Whole programs: tail-predicated loops, exceptions inside them, and what compilers make of plain C."""

import unittest

from harness import build, emulate, qemu
from trials import FIRMWARE


def loops(disturbance):
    return build(FIRMWARE / "loops.c", FIRMWARE / "loops.S", compiler="clang-m85",
                 flags=[f"-DDISTURBANCE={disturbance}", "-fno-vectorize", "-fno-slp-vectorize"])


class Programs(unittest.TestCase):
    def assert_like_qemu(self, image):
        run, reference = emulate(image), qemu(image)
        self.assertEqual(run.console, reference.console)
        self.assertEqual(run.query("summary")["instructions"], reference.total)

    def test_loops_with_every_remainder(self):
        self.assert_like_qemu(loops("QUIET"))

    def test_interrupts_inside_loops(self):
        image = loops("INTERRUPTS")
        self.assertEqual(qemu(image, "-icount", "shift=4").console, "0\n")
        run = emulate(image)
        self.assertEqual(run.console, "0\n")
        self.assertGreaterEqual(run.functions()["SysTick_Handler"]["calls"], 300)

    def test_faults_inside_loops_and_vpt_blocks(self):
        # One fault for each count that reaches the guarded bytes: 64, 32 and 16 for three loops, and 8 more.
        image = loops("FAULTS")
        self.assertEqual(qemu(image).console, "344\n")
        self.assertEqual(emulate(image).console, "344\n")

    def test_compiled_kernels(self):
        for compiler, flags in (("clang-m85", []), ("clang-m85", ["-ffast-math"]), ("gcc-m85", ["-mfp16-format=ieee"])):
            with self.subTest(compiler=compiler, flags=flags):
                self.assert_like_qemu(build(FIRMWARE / "kernels.c", compiler=compiler, opt="-O3", flags=flags))
