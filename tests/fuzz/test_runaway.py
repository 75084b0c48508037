"""Firmware that wants ever more cannot outlast --timeout, take the host's memory, or lose its profile."""

import os
import subprocess
import unittest
from pathlib import Path

from harness import BIN, Run, build, clean_environment, emulate, new_folder

TIMED_OUT = 124
MOST_MIB = 600  # several times what any of them takes, with room for a sanitizer's shadow and quarantine


def image():
    return build(Path(__file__).resolve().parent / "firmware/runaway.c", layout="ra8", flags=["-mgeneral-regs-only"])


class Runaway(unittest.TestCase):
    def test_the_time_limit_ends_each_with_a_profile(self):
        for way in "recursion calls stacks threads functions rewriting faults resets lines registers dma".split():
            with self.subTest(way):
                folder = new_folder()
                command = [BIN / "ra8emu", "-p", "full", "--timeout", "0.1", "--max-time", "0", "--semihost-args", way]
                with subprocess.Popen([*command, image()], cwd=folder, env=clean_environment(),
                                      stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
                    _, status, usage = os.wait4(process.pid, 0)
                    process.returncode = os.waitstatus_to_exitcode(status)
                self.assertEqual(process.returncode, TIMED_OUT)
                self.assertLess(usage.ru_maxrss, MOST_MIB * 1024)
                self.assertIn("host time limit", Run(folder, TIMED_OUT, b"", "").query("summary")["stop_reason"])

    def test_addresses_are_capped(self):
        run = emulate(image(), "--max-time", "200ms", "--semihost-args", "code", "--save", "/dev/null",
                      "--html", "/dev/null")
        self.assertIn("more than 1048576 addresses", " ".join(run.report.split()))
