"""Secure and Non-secure images together: against QEMU, and then in an RA8's own memory map."""

from comparison import ENGINES, Comparison
from harness import emulate, new_folder, qemu
from trustzone import QEMU_BOARD, QEMU_MEMORY, RA8_MEMORY, project

INVEP, INVIS, INVER, AUVIOL, INVTRAN = 1, 2, 4, 8, 16
SECURE_FAULTS = [AUVIOL, AUVIOL, INVEP, INVEP, INVTRAN, 0, AUVIOL, INVER, INVIS, 0, AUVIOL, 0, 0, 0, INVEP, 0]


def secure_faults(console):
    return [int(line.split()[2], 16) for line in console.splitlines() if line.startswith("fault")]


class TrustZone(Comparison):
    def compare(self, compiler):
        secure, non_secure = project(QEMU_MEMORY, compiler)
        reference = qemu(secure, "-device", f"loader,file={non_secure}")
        self.assertEqual(secure_faults(reference.console), SECURE_FAULTS)
        board = new_folder() / "board.ini"
        board.write_text(QEMU_BOARD)
        for engine in ENGINES:
            with self.subTest(engine):
                run = emulate(secure, non_secure, "--board", board, *engine)
                self.assert_same_lines(run.console.splitlines(), reference.console.splitlines())

    def test_armv8_0_code_from_gcc(self):
        """It saves the Non-secure floating-point state with VLSTM and clears registers one by one."""
        self.compare("gcc-m33")

    def test_armv8_1_code_from_gcc(self):
        self.compare("gcc-m55")

    def test_armv8_1_code_from_clang(self):
        self.compare("clang-m85")

    def test_stacks_read_through_the_veneers_on_an_ra8(self):
        run = emulate(*project(RA8_MEMORY, "gcc-m55"))
        self.assertEqual(secure_faults(run.console), SECURE_FAULTS)
        self.assertRegex(run.report, r"SecureFault AUVIOL\)\n.*accessing 0x22\w+ in factor")

        def entering(name):
            """The linker's long branch, the gateway, and the function itself."""
            return f"__{name}_veneer", name, f"__acle_se_{name}"

        stacks = {stack[stack.index("call_both_ways") + 1:] for stack in run.stacks() if "call_both_ways" in stack}
        deepest = (*entering("secure_apply"), "innermost", *entering("secure_add"), "add")
        whole = [deepest, (*entering("secure_add"), "add"), entering("secure_scale")]
        self.assertEqual(stacks, {stack[:depth] for stack in whole for depth in range(len(stack) + 1)})
