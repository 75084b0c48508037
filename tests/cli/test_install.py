"""What `cmake --install` leaves, which is also what the packages hold; and ./dev without the right to install."""

import os
import shutil
import subprocess
import unittest

from harness import BIN, ROOT, clean_environment, new_folder, tool
from images import steps


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        first = new_folder() / "first"
        tool("cmake", "--install", BIN.parent, "--prefix", first)
        cls.prefix = first.rename(first.with_name("moved here"))

    def test_both_programs_work_from_anywhere(self):
        folder, programs = new_folder(), self.prefix / "bin"
        tool(programs / "ra8emu", "-p", "full", "-o", "p", steps(), cwd=folder, env=clean_environment())
        self.assertIn("step", tool(programs / "ra8prof", "hotspots", folder / "p.ra8prof"))
        for program in ("ra8emu", "ra8prof"):
            self.assertNotIn(str(ROOT), tool("readelf", "--dynamic", programs / program))

    def test_the_man_pages_render(self):
        for program, phrase in (("ra8emu", "--stop-pc LOCATION"), ("ra8prof", "--fail-above")):
            done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", f"share/man/man1/{program}.1"],
                                  cwd=self.prefix, capture_output=True, text=True)
            self.assertEqual(done.stderr, "")
            self.assertIn(phrase, done.stdout)
            self.assertIn("EXAMPLES", done.stdout)

    def complete(self, *words):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _ra8_complete "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
        completion = self.prefix / "share/bash-completion/completions" / words[0]
        return tool("bash", "-c", script, completion, self.prefix / "bin" / words[0], *words[1:]).split()

    def test_completion(self):
        self.assertEqual(self.complete("ra8emu", "--stop"), ["--stop-on", "--stop-pc"])
        self.assertEqual(self.complete("ra8emu", "--profile", "w"), ["wall"])
        self.assertEqual(self.complete("ra8prof", "hot"), ["hotspots"])
        self.assertEqual(self.complete("ra8prof", "diff", "--fail"), ["--fail-above"])


class Dev(unittest.TestCase):
    def run_as_user(self, sudo):
        """./dev build for an ordinary user on a system that lacks libinih-dev, and whose apt-get fails."""
        folder = new_folder() / "with space"
        (folder / "bin").mkdir(parents=True)
        shutil.copy(ROOT / "dev", folder)
        mocks = {"id": "echo 1000", "sudo": sudo, "apt-get": 'echo "apt-get $*" >&2; exit 1',
                 "dpkg-query": 'case $* in *libinih-dev) exit 1;; *) echo " installed";; esac'}
        for name, text in mocks.items():
            (folder / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")
            (folder / "bin" / name).chmod(0o755)
        done = subprocess.run([folder / "dev", "build"], capture_output=True, text=True, stdin=subprocess.DEVNULL,
                              env=os.environ | {"PATH": f"{folder}/bin:{os.environ['PATH']}"})
        self.assertEqual(done.returncode, 2)
        return done.stderr

    def test_without_rights_it_prints_the_packages(self):
        self.assertTrue(self.run_as_user("exit 1").endswith("apt-get install --no-install-recommends libinih-dev\n"))

    def test_with_sudo_it_asks_for_only_what_is_missing(self):
        self.assertRegex(self.run_as_user('[ "$1" = -n ] || { echo -n "sudo " >&2; exec "$@"; }'),
                         r"sudo apt-get .* install --yes --no-install-recommends libinih-dev\n")
