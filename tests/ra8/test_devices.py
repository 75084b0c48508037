"""Choosing the device, its memory map, and what a board file may say of both."""

import sqlite3
import unittest
from contextlib import closing

from cases import board_file
from harness import Text, build, emulate

MAIN = "int main(void) { %s; return 0; }"


def image(body="", before="", **keywords):
    source = Text("main.c", f'#include "runtime.h"\n{before}\n' + MAIN % body)
    return build(source, **{"layout": "ra8", **keywords})


def linked_at(code, data, size="64K"):
    return Text("layout.ld", f"""MEMORY {{ CODE (rx) : ORIGIN = {code}, LENGTH = 64K
                                           DATA (rwx) : ORIGIN = {data}, LENGTH = {size} }}
                                 INCLUDE sections.ld""")


def placed_at(address):
    return image(before='const int word __attribute__((used, section(".placed"))) = -1;',
                 link_flags=[f"-Wl,--section-start=.placed={address:#x}"])


def device_of(*arguments):
    return emulate(*arguments).query("summary")["device"]


class Devices(unittest.TestCase):
    def test_names_and_part_numbers(self):
        plain = image(layout=linked_at("0x02000000", "0x22060000"))
        for name, device in [("ra8m1", "RA8M1"), ("R7FA8D1BHECBD", "RA8D1"), ("Ra8T1", "RA8T1"), ("ra8e1", "RA8E1"),
                             ("r7fa8e2afdcbd", "RA8E2"), ("R7KA8M2JFLCAC", "RA8M2"), ("RA8D2", "RA8D2"),
                             ("R7JA8P1KSLSAJ", "RA8P1"), ("ra8t2", "RA8T2")]:
            self.assertEqual(device_of(plain, "--device", name), device)
        self.assertIn("RA8M1, RA8D1", emulate(plain, "--device", "ra6m5", status=2).report)

    def test_detection(self):
        for built, device in [
            (image(), "RA8D2"),
            (placed_at(0x0300A100), "RA8D1"),
            (placed_at(0x27000000), "RA8D1"),
            (image("REG16(0x4001C104) = 1"), "RA8D1"),
            (image("REG16(0x4001C104) = 1", compiler="clang-m85"), "RA8D1"),
            (image(before="int datum = 1;", layout=linked_at("0x02000000", "0x22060000")), "RA8E1"),
            (image(link_flags=["-Wl,--defsym=CONFIG_SOC_SERIES_RA8T2=1"]), "RA8T2"),
        ]:
            with self.subTest(device):
                self.assertEqual(device_of(built), device)

    def test_the_option_wins_over_the_board_file(self):
        board = board_file("[board]\ndevice = ra8m1")
        self.assertEqual(device_of(image(), "--board", board), "RA8M1")
        self.assertEqual(device_of(image(), "--board", board, "--device", "ra8p1"), "RA8P1")

    def test_an_address_outside_memory_is_refused(self):
        run = emulate(placed_at(0x27000000), "--device", "ra8d2", status=2)
        self.assertRegex(run.report, "image.elf.*RA8D2.*no memory at 0x27000000")

    def test_an_image_for_another_board_gets_wider_tcms(self):
        run = emulate(image('print("ran")', layout=linked_at("0", "0x20000000", "512K")))
        self.assertEqual(run.console, "ran")
        self.assertIn("given 512 KiB", " ".join(run.report.split()))

    def test_a_module_that_was_never_started_is_reported(self):
        report = " ".join(emulate(image("REG32(0x40310008) = 1")).report.split())
        self.assertIn("CRC was used with bit 1 of MSTPCRC still set", report)

    def test_an_option_word_starts_the_watchdog(self):
        # 128 counts at 16,384 Hz, and a reset.
        built = image("while (!REG32(0x4001E0C0)) {} print_hex(REG32(0x4001E0C0))",
                      'const unsigned ofs0 __attribute__((used, section(".placed"))) = 0xFFFFFF01;',
                      link_flags=["-Wl,--section-start=.placed=0x02C9F040"])
        run = emulate(built)
        self.assertEqual(run.console, "00000001\n")
        self.assertAlmostEqual(run.query("summary")["time_ns"], 7812500, delta=1e5)

    def test_another_chip(self):
        built = image("""REG8(0x40011004) = '!'; REG32(0x50011000) = 5; CHECK(REG32(0x40011000) == 0);
                         REG32(0xE000E014) = 167999; REG32(0xE000E010) = 5; while (!(REG32(0xE000E010) >> 16)) {}""",
                      layout=linked_at("0x08000000", "0x24000000"))
        run = emulate(built, "--board", board_file("""
            [board]
            core = Cortex-M33
            clock = 168 MHz
            console = 0x40011004
            [memory]
            flash = 0x0800_0000, 64K, rom
            sram = 0x24000000, 0x10000"""))
        summary = run.query("summary")
        self.assertEqual((run.console, summary["device"]), ("!", "custom"))
        self.assertAlmostEqual(summary["time_ns"], 1e6, delta=1e4)

    def test_a_board_adds_memory_to_an_ra8(self):
        built = image("REG32(0x60000000) = 9; CHECK(REG32(0x60000000) == 9 && REG8(0x4001E026) == 1)")
        emulate(built, "--board", board_file("[memory]\nexternal = 0x60000000, 1M"))

    def test_inputs_come_by_time_and_then_by_line(self):
        lines = [(time, f"analog 1 {number}mV") for number, time in enumerate([3, 1, 2, 1, 3, 2, 1] * 5)]
        board = board_file("[inputs]\n" + "".join(f"{time}ns = {what}\n" for time, what in lines))
        with closing(sqlite3.connect(emulate(image(), "--board", board).profile)) as saved:
            marked = [text for text, in saved.execute("SELECT text FROM markers WHERE text LIKE 'analog%' ORDER BY id")]
        self.assertEqual(marked, [what for _, what in sorted(lines, key=lambda line: line[0])])

    def test_names_that_the_image_or_the_chip_lacks_are_refused_by_line(self):
        for text, cause in [
            ("[registers]\nSCI8.NONE = 1", "not a register"),
            ("[registers]\nSYSTEM.OSCSF = 0x100", "does not fit in the 8 bits"),
            ("[registers]\n0x60000000 = 1", "neither memory nor"),
            ("[skip]\nmian = 0", "main"),
            ("[regions]\nboot = Reset_Handler..mian", "main"),
            ("[inputs]\n1ms = event GPT99_PC", "no event"),
            ("[inputs]\n1ms = interrupt 96", "0 to 95"),
            ('[inputs]\n1ms = rtt "x"', "_SEGGER_RTT"),
            ("[board]\nconsole = 0x40358004", "no model"),
        ]:
            with self.subTest(text):
                self.assertRegex(emulate(image(), "--board", board_file(text), status=2).report,
                                 f"board.ini:2: .*{cause}")
