"""The files of a run: their names, and what happens when they cannot be written."""

import ctypes
import json
import os
import resource
import shutil
import sqlite3
import subprocess
import threading
import unittest
from contextlib import closing

from harness import Run, clean_environment, emulate, new_folder, tool
from images import BEFORE_DONE, SUFFIXES, default_names, names_in, program, start, steps, workload


def contents(folder):
    return {name: (folder / name).read_bytes() for name in default_names()}


def obey_permissions():
    """Makes the next program that this process runs an ordinary user's, even under root."""
    set_securebits, no_root = 28, 1
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(set_securebits, ctypes.c_ulong(no_root)) != 0:
        raise PermissionError("cannot give up root's privileges")


class Names(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.image = steps()

    def test_an_option_beats_the_prefix_which_beats_the_variables(self):
        variables = {"PROFILE_OUT": "v.json", "PROFILE_HTML": "v.html", "PROFILE_DB": "v.db"}
        self.assertEqual(names_in(emulate(self.image, **variables).folder), sorted(variables.values()))
        run = emulate(self.image, "--html", "page one.html", "-o", "boot", **variables)
        self.assertEqual(names_in(run.folder), ["boot.ra8prof", "boot.speedscope.json", "page one.html"])
        self.assertIn(str(run.folder.resolve() / "page one.html"), run.report)

    def test_a_prefix_may_be_a_folder(self):
        folder = new_folder()
        emulate(self.image, "-o", f"{folder}/")
        self.assertEqual(names_in(folder), default_names())

    def test_devices_and_pipes_are_written_in_place(self):
        pipe, received = new_folder() / "pipe", []
        os.mkfifo(pipe)
        reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
        reader.start()
        run = emulate(self.image, "--speedscope", "/dev/stdout", "--html", "/dev/null", "--save", pipe)
        reader.join()
        self.assertIn("profiles", json.loads(run.console.removeprefix("tick\n" * 5)))
        self.assertTrue(received[0].startswith(b"SQLite format 3"))
        self.assertEqual(names_in(run.folder), [])

    def test_a_link_and_the_permissions_survive(self):
        folder = new_folder()
        (folder / "real").touch(0o640)
        (folder / "link").symlink_to("real")
        emulate(self.image, "--html", folder / "link")
        self.assertTrue((folder / "link").is_symlink())
        self.assertEqual((folder / "real").stat().st_mode & 0o777, 0o640)
        self.assertIn(b"<html", (folder / "real").read_bytes())

    def test_bad_paths_are_refused_before_the_run(self):
        before = self.image.read_bytes()
        for arguments in (["--save", "absent/a"], ["--html", "."], ["--speedscope", self.image / "a"],
                          ["--save", self.image], ["--html", "same", "--save", "./same"]):
            with self.subTest(arguments):
                run = emulate(self.image, *arguments, status=2)
                self.assertIn(f"cannot write {arguments[1]}", run.report)
                self.assertEqual((run.console, names_in(run.folder)), ("", []))
        self.assertEqual(self.image.read_bytes(), before)

    def test_names_stay_text(self):
        image, name = workload(), "x</script><b onclick=\"go('\\')\">;\033[31mü"
        tool("arm-none-eabi-objcopy", "--redefine-sym", f"median_reading={name}", image)
        run = emulate(image)
        self.assertIn(name, [frame["name"] for frame in json.loads(run.output("speedscope.json").read_bytes())
                             ["shared"]["frames"]])
        self.assertNotIn(b"</script><b", run.output("html").read_bytes())
        self.assertIn("x</script>", run.report)
        self.assertNotIn("\033", run.report)

    def test_console_lines_are_markers_at_their_first_character(self):
        run = emulate(program(r"""void SysTick_Handler(void) {}
            int main(void) {
                REG32(0xE000E014) = 7999; REG32(0xE000E010) = 7; /* 1 ms */
                print("\033[1;32mfir"); __asm volatile("wfi"); print("st\033[0m\r\n\n$ ");
                return 0;
            }"""))
        with closing(sqlite3.connect(run.profile)) as saved:
            markers = saved.execute("SELECT start_ticks / 14400000000, text FROM markers WHERE kind = 0").fetchall()
        self.assertEqual(markers, [(0, "first"), (1, "$ ")])

    def test_a_report_starts_on_a_line_of_its_own_in_a_shared_log(self):
        image = program('int main(void) { print("$ "); return 0; }')
        with start(image, new_folder(), "--profile", "off", stderr=subprocess.STDOUT) as process:
            self.assertTrue(process.stdout.read().startswith(b"$ \nra8emu: "))

    def test_no_source(self):
        image = workload()
        with_source, without = (emulate(image, *more).output("html").stat().st_size for more in ([], ["--no-source"]))
        self.assertLess(without, with_source - 500)

    def test_open_hands_the_page_to_the_desktop(self):
        folder, tools = new_folder(), new_folder()
        os.mkfifo(tools / "opened")
        (tools / "xdg-open").write_text(f'#!/bin/sh\nprintf %s "$1" > "{tools}/opened"\n')
        (tools / "xdg-open").chmod(0o755)
        with start(self.image, folder, "--open", env=clean_environment() | {"PATH": str(tools)}) as process:
            process.communicate()
        self.assertEqual(process.returncode, 0)
        self.assertEqual((tools / "opened").read_text(), str(folder.resolve() / "ra8_emulator_profile.html"))


class Failures(unittest.TestCase):
    def test_a_disk_that_fills_leaves_earlier_profiles(self):
        folder = emulate(steps()).folder
        before = contents(folder)
        with start(workload(), folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))) as run:
            report = run.communicate()[1].decode()
        self.assertEqual(run.returncode, 2)
        for suffix in SUFFIXES:
            self.assertIn(f"cannot write ra8_emulator_profile.{suffix}", report)
        self.assertEqual(names_in(folder), default_names())
        self.assertTrue(contents(folder) == before)

    def test_one_failure_does_not_lose_the_other_files(self):
        run = emulate(steps(), "--speedscope", "/dev/full", status=2)
        self.assertIn("/dev/full: No space left", run.report)
        self.assertEqual(run.query("summary")["instructions"], BEFORE_DONE + 3)
        self.assertTrue(run.output("html").exists())

    def test_a_folder_that_goes_away_during_the_run(self):
        folder = new_folder()
        with start(steps("WORK"), new_folder(), "-o", folder / "p", "--max-time", "0") as process:
            process.stdout.readline()
            shutil.rmtree(folder)
            process.terminate()
            self.assertIn(f"cannot write {folder}/p.html", process.communicate()[1].decode())
        self.assertEqual(process.returncode, 2)

    def test_a_closed_console_ends_the_run_and_keeps_the_profile(self):
        folder = new_folder()
        with start(steps("CHATTER"), folder, "--max-time", "0") as process:
            process.stdout.readline()
            process.stdout.close()
            self.assertIn(b"standard output: Broken pipe", process.stderr.read())
        self.assertEqual(process.returncode, 2)
        self.assertGreater(Run(folder, 2, b"", "").query("summary")["instructions"], BEFORE_DONE)

    def test_closed_streams_do_not_end_up_in_the_files(self):
        folder = new_folder()
        with start(steps(), folder, preexec_fn=lambda: os.closerange(0, 3)) as process:
            self.assertEqual(process.wait(), 2)
        self.assertEqual(Run(folder, 2, b"", "").query("summary")["instructions"], BEFORE_DONE + 3)

    def test_an_unwritable_folder_or_file_is_refused_before_the_run(self):
        for locked in (".", "ra8_emulator_profile.html"):
            with self.subTest(locked):
                folder = emulate(steps()).folder
                before = contents(folder)
                (folder / locked).chmod(0o555)
                with start(workload(), folder, preexec_fn=obey_permissions) as process:
                    console, report = process.communicate()
                self.assertEqual((process.returncode, console), (2, b""))
                self.assertRegex(report.decode(), r"cannot write ra8_emulator_profile\.\w+: Permission denied")
                self.assertEqual(names_in(folder), default_names())
                self.assertTrue(contents(folder) == before)

    def test_a_folder_that_is_locked_during_the_run_keeps_earlier_profiles(self):
        folder = emulate(steps()).folder
        before = contents(folder)
        with start(steps("WORK"), folder, "--max-time", "0", preexec_fn=obey_permissions) as process:
            process.stdout.readline()
            folder.chmod(0o555)
            process.terminate()
            self.assertEqual(process.communicate()[1].count(b"Permission denied"), len(SUFFIXES))
        self.assertEqual(process.returncode, 2)
        self.assertTrue(contents(folder) == before)

    def test_parallel_runs_in_one_folder(self):
        image, folder = workload(), new_folder()
        processes = [start(image, folder, "--quiet") for _ in range(4)]
        self.assertEqual([(process.communicate()[1], process.returncode) for process in processes], [(b"", 0)] * 4)
        self.assertEqual(names_in(folder), default_names())
        self.assertEqual(Run(folder, 0, b"", "").stacks(), emulate(image).stacks())
