"""Firmware sees its own bytes, runs what it writes, and may be built with PACBTI."""

from comparison import ENGINES, Comparison, firmware
from harness import emulate, qemu


class Code(Comparison):
    def test_code_is_read_copied_and_patched_as_on_qemu(self):
        image = firmware("own_code.c")
        reference = qemu(image)
        for engine in ENGINES:
            with self.subTest(engine):
                run = emulate(image, *engine)
                self.assertEqual(run.console, reference.console)
                self.assertEqual(run.query("summary")["instructions"], reference.total)

    def test_a_pacbti_build_runs_with_its_stacks_intact(self):
        image = firmware("signed_returns.c", compiler="clang-m85", flags=["-mbranch-protection=standard"])
        for engine in ENGINES:
            with self.subTest(engine):
                run = emulate(image, *engine)
                self.assertEqual(run.console, f"signed {5 * 3 + 6 * 3:x} 1234 50\n")
                self.assertIn(("[start-up]", "Reset_Handler", "main", "branch", "leaf"), run.stacks())
                texts = [row["text"] for row in run.query("source", "branch", "--asm")["instructions"]]
                self.assertLessEqual({"aut r12, lr, sp"}, set(texts))
