"""Runs the tutorial's commands in one shell, and holds the page to what they print."""

import re
import shutil
import subprocess
import unittest

from harness import BIN, ROOT, clean_environment, new_folder


def shape(text):
    """Figures depend on the compiler's version, so only the words around them are compared."""
    return " ".join(re.sub(r"[-+]?\d[\d,.]*( [nmu]?s\b)?", "0", text).split())


class Tutorial(unittest.TestCase):
    def test_the_whole_loop(self):
        checkout = new_folder()
        (checkout / "build").mkdir()
        (checkout / "build/bin").symlink_to(BIN)
        shutil.copytree(ROOT / "firmware-samples", checkout / "firmware-samples")
        blocks = re.findall(r"(?ms)^```(sh|text)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text())
        script = "".join(f"{text}echo @@@\n" for language, text in blocks if language == "sh")
        done = subprocess.run(
            ["bash", "-ec", script], cwd=checkout, env=clean_environment(), capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

        outputs = iter(done.stdout.split("@@@\n"))
        for language, text in blocks:
            if language == "sh":
                printed = next(outputs)
                continue
            for line in text.splitlines():
                self.assertIn(shape(line), shape(printed))

        before, after = re.findall(r"(?m)^400 records, checksum (\w+)", done.stdout)
        self.assertEqual(before, after)
        self.assertEqual(
            sorted(re.findall(r"Rule +(\S+)", done.stdout)),
            ["allocation-churn", "busy-wait", "bytewise", "division-64"],
        )
        self.assertIn("exit status 1", done.stdout)
        self.assertIn("passed", (checkout / "build/tutorial/comment.md").read_text())
