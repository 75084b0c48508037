"""Cost per instruction, per line and per inlined call."""

import re
import unittest

from harness import build, emulate, functions, qemu, tool
from harness.marks import line_of
from saved import FIRMWARE, at_each_level, rows

SOURCE = FIRMWARE / "lines.c"


def line(run, mark):
    return rows(run, "SELECT runs, instructions FROM (SELECT file, line, runs, instructions FROM lines UNION ALL "
                     "SELECT file, line, 'unrun', NULL FROM unrun_lines) JOIN files ON file = files.id "
                     "WHERE path = ? AND line = ?", str(SOURCE), line_of(SOURCE, mark))


class Source(unittest.TestCase):
    @at_each_level
    def test_lines_and_inlined_calls(self, opt):
        run = emulate(build(SOURCE, opt=opt))
        self.assertEqual([line(run, f"/* {mark} */") for mark in ("three", "never")],
                         [[(14, 42)], [("unrun", None)]])
        self.assertEqual(
            rows(run, "SELECT name, call_line, sum(instructions) FROM instructions "
                      "JOIN inlines ON inlined = inlines.id WHERE name = 'mix' AND instructions.line = ?",
                 line_of(SOURCE, "/* three */")),
            [("mix", line_of(SOURCE, "inlined here"), 42)])
        self.assertEqual(rows(run, "SELECT self_instructions, self_ticks FROM inlines WHERE name = 'mix'"),
                         rows(run, "SELECT sum(instructions), sum(ticks) FROM instructions "
                                   "JOIN inlines ON inlined = inlines.id WHERE name = 'mix'"))
        self.assertEqual(rows(run, "SELECT path, files.library, line FROM functions JOIN files ON file = files.id "
                                   "WHERE name = 'never'"),
                         [(str(SOURCE), "application", line_of(SOURCE, "void never"))])

    @at_each_level
    def test_the_listing_has_objdumps_instructions_and_qemus_counts(self, opt):
        image = build(SOURCE, opt=opt)
        listing = tool("arm-none-eabi-objdump", "--disassemble=work", "--no-show-raw-insn", image)
        self.assertIn(".word", listing)
        addresses = [int(text, 16) for text in re.findall(r"^ +([0-9a-f]+):\t[^.]", listing, re.MULTILINE)]
        work, counts = functions(image)["work"], qemu(image).counts
        self.assertEqual(rows(emulate(image), "SELECT address, instructions FROM instructions "
                                              "WHERE address BETWEEN ? AND ?", work[0], work[-1]),
                         [(address, counts.get(address, 0)) for address in addresses])

    def test_a_stripped_image_lists_what_ran(self):
        image = build(SOURCE)
        tool("arm-none-eabi-strip", image)
        run = emulate(image)
        self.assertEqual(dict(rows(run, "SELECT address, instructions FROM instructions WHERE function IS NOT NULL")),
                         dict(qemu(image).counts))
