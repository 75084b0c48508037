"""Runs ra8emu and ra8prof as a user would."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .places import BIN, new_folder

TIMEOUT_SECONDS = 300


def clean_environment(**variables):
    """The environment without the caller's RA8_EMU_ variables, and with the given ones."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("RA8_EMU_")}
    return kept | {f"RA8_EMU_{name}": str(value) for name, value in variables.items() if value is not None}


def _run(program, arguments, status, environment, folder=None, stdin=b""):
    command = [str(word) for word in (BIN / program, *arguments)]
    done = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True,
                          timeout=TIMEOUT_SECONDS)
    errors = done.stderr.decode(errors="replace")
    # A sanitizer's exit status may be the very one that the test expects.
    broken = done.returncode < 0 or "Sanitizer" in errors or "runtime error:" in errors
    if broken or status not in (None, done.returncode):
        raise AssertionError(f"{' '.join(command)} exited {done.returncode}, not {status}:\n"
                             f"{done.stdout[-1000:].decode(errors='replace')}\n{errors[:4000]}")
    return done


def ra8prof(*arguments, status=0, folder=None, stdin=b""):
    """Returns the finished process, with `stdout` and `stderr` as text. status=None accepts any."""
    done = _run("ra8prof", arguments, status, clean_environment(), folder, stdin)
    done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    return done


@dataclass
class Run:
    """A finished run of ra8emu."""

    folder: Path
    status: int
    console_bytes: bytes
    report: str

    @property
    def console(self):
        return self.console_bytes.decode(errors="replace")

    def output(self, suffix):
        """The file with the default name and this suffix: "ra8prof", "html" or "speedscope.json"."""
        return self.folder / f"ra8_emulator_profile.{suffix}"

    @property
    def profile(self):
        return self.output("ra8prof")

    def query(self, command, *arguments):
        """ra8prof's JSON answer."""
        return json.loads(ra8prof(command, self.profile, *arguments, "--json").stdout)

    def functions(self, *arguments):
        """{name: {"self", "inclusive", "calls", ...}}"""
        return {row["name"]: row for row in self.query("hotspots", "--top", "0", *arguments)["functions"]}

    def stacks(self, *arguments):
        """{("[track]", outermost, ..., innermost): instructions}"""
        lines = ra8prof("export", self.profile, "--format", "folded", *arguments).stdout.splitlines()
        return {tuple(stack.split(";")): int(count) for stack, _, count in (line.rpartition(" ") for line in lines)}


def emulate(image, *arguments, status=0, folder=None, stdin=b"", **variables):
    """Runs ra8emu in a new folder and checks its exit status (None accepts any).

    Other keywords are RA8_EMU_ variables. PROFILE is "full" unless given; None unsets it.
    """
    folder = folder or new_folder()
    environment = clean_environment(**{"PROFILE": "full", **variables})
    done = _run("ra8emu", [image, *arguments], status, environment, folder, stdin)
    return Run(folder, done.returncode, done.stdout, done.stderr.decode(errors="replace"))
