"""Semihosting: the C libraries that use it, its clocks, and the bounds on what firmware can reach."""

import os
import unittest

from harness import build, emulate, new_folder
from images import FIRMWARE, names_in, program

CALLS = r"""
#include <string.h>
#define CALL(operation, ...) ((int)semihost(operation, (uint32_t[]){__VA_ARGS__}))
#define TEXT(text) (uint32_t)(text), strlen(text)
enum { READ = 0, UPDATE = 2, WRITE = 4, APPEND = 8 };
static int open(const char *name, int mode) { return CALL(0x01, (uint32_t)name, mode, strlen(name)); }
static int last_error(void) { return semihost(0x13, 0); }
static char command[200];
static const char *argument(void) { CALL(0x15, (uint32_t)command, sizeof command); return strchr(command, ' ') + 1; }
"""


def calls(body):
    return program(f"{CALLS}\nint main(void) {{ {body}\n return 0; }}")


class Libraries(unittest.TestCase):
    def test_streams_files_and_exit(self):
        for libc in ("rdimon", "picolibc"):
            with self.subTest(libc):
                image, folder = build(FIRMWARE / "stdio_user.c", libc=libc), new_folder()
                self.assertEqual(emulate(image, stdin=b"one\ntwo\n", status=42).console, "read one\nto stderr\n")
                (folder / "in").mkdir()
                (folder / "in/given.txt").write_text("hello world\n")
                emulate(image, "--semihost-dir", folder, stdin=b"files\n", status=42)
                self.assertEqual((folder / "made.txt").read_text(), "got world\nmore")
                self.assertEqual(names_in(folder / "in"), [])


class Operations(unittest.TestCase):
    def test_the_console_passes_every_byte_unchanged(self):
        image = calls("""static uint8_t bytes[10000];
            for (int i = 0; i < 10000; i++) bytes[i] = i;
            CHECK(CALL(0x05, open(":tt", WRITE), (uint32_t)bytes, 10000) == 0);
            semihost(0x03, bytes);""")
        self.assertEqual(emulate(image).console_bytes, bytes(i % 256 for i in range(10000)) + b"\0")

    def test_clocks_read_virtual_time(self):
        # Two periods of 10,000,000 cycles at the 8 MHz reset clock are 2.5 s.
        image = program("""void SysTick_Handler(void) {}
            int main(void) {
                uint64_t elapsed;
                REG32(0xE000E014) = 9999999; REG32(0xE000E010) = 7;
                __asm volatile("wfi; wfi");
                semihost(0x30, &elapsed);
                print_decimal(semihost(0x11, 0)); print_decimal(semihost(0x10, 0));
                print_decimal(elapsed / (semihost(0x31, 0) / 1000));
                return 0;
            }""")
        self.assertEqual(emulate(image).console.split(), ["2", "250", "2500"])

    def test_the_command_line(self):
        image = calls("argument(); print(command); CHECK(CALL(0x15, (uint32_t)command, 4) == -1);")
        self.assertEqual(emulate(image, "--semihost-args", "-n 3").console, "image.elf -n 3")

    def test_an_abnormal_stop_is_a_failure(self):
        self.assertIn("0x20023", emulate(calls("semihost(0x18, (void *)0x20023);"), status=1).report)

    def test_seek_length_and_rename(self):
        image, folder = calls("""int file = open("a", WRITE + UPDATE); char two[3] = "";
            CHECK(CALL(0x05, file, TEXT("12345")) == 0 && CALL(0x0C, file) == 5 && CALL(0x09, file) == 0);
            CHECK(CALL(0x0A, file, 3) == 0 && CALL(0x06, file, (uint32_t)two, 3) == 1 && !strcmp(two, "45"));
            CHECK(CALL(0x02, file) == 0 && CALL(0x02, file) == -1 && last_error() == 9);
            CHECK(CALL(0x0F, TEXT("a"), TEXT("./b")) == 0);"""), new_folder()
        emulate(image, "--semihost-dir", folder)
        self.assertEqual({path.name: path.read_text() for path in folder.iterdir()}, {"b": "12345"})

    def test_nonsense_is_refused_and_survived(self):
        run = emulate(calls("""int console = open(":tt", WRITE);
            CHECK((int)semihost(0x99, 0) == -1 && (int)semihost(0x01, (void *)0xF0000000) == -1);
            CHECK(CALL(0x01, 0, 0, 0xFFFFFFFF) == -1 && open(":tt", 12) == -1);
            CHECK(CALL(0x05, console, 0xF0000000, 0xFFFFFFF0) == (int)0xFFFFFFF0 && CALL(0x05, 77, TEXT("abc")) == 3);
            semihost(0x04, (void *)0xFFFFFFFF);
            int count = 1;
            while (open(":tt", READ) > 0) count++;
            print_decimal(count);"""))
        self.assertEqual(run.console, "64\n")
        self.assertIn("no operation 0x99", run.report)
        self.assertIn("further refusals", run.report)


class Bounds(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.image = calls("""const char *name = argument();
            CHECK(open(name, READ) == -1 && open(name, WRITE) == -1 && last_error() == 13);
            CHECK(open(name, APPEND) == -1 && open(name, UPDATE) == -1 && CALL(0x0E, TEXT(name)) == -1);
            CHECK(CALL(0x0F, TEXT(name), TEXT("moved")) == -1 && CALL(0x0F, TEXT("mine"), TEXT(name)) == -1);""")

    def setUp(self):
        self.outside = new_folder()
        self.inside = self.outside / "given"
        (self.inside / "sub").mkdir(parents=True)
        (self.inside / "mine").write_text("mine")
        (self.outside / "kept").write_text("kept")

    def tearDown(self):
        self.assertEqual(names_in(self.outside), ["given", "kept"])
        self.assertEqual((self.outside / "kept").read_text(), "kept")

    def test_nothing_outside_the_folder(self):
        (self.inside / "to-file").symlink_to("../kept")
        (self.inside / "to-folder").symlink_to("..")
        (self.inside / "to-nothing").symlink_to("../new")
        os.mkfifo(self.inside / "pipe")
        for name in ("../kept", "sub/../../kept", "../new", self.outside / "kept", "to-file", "to-folder/kept",
                     "to-nothing", "pipe", "sub"):
            with self.subTest(name):
                run = emulate(self.image, "--semihost-dir", self.inside, "--semihost-args", name, PROFILE=None)
                self.assertIn("not a plain file beneath", run.report)

    def test_no_files_without_a_folder(self):
        run = emulate(self.image, "--semihost-args", "kept", folder=self.outside, PROFILE=None)
        self.assertIn("'kept'; --semihost-dir", run.report)

    def test_a_hard_link_is_not_written_through(self):
        os.link(self.outside / "kept", self.inside / "hard")
        emulate(calls('CHECK(open("hard", WRITE) == -1 && open("hard", APPEND) == -1);'), "--semihost-dir", self.inside)

    def test_the_host_time_limit_cuts_one_long_write_short(self):
        size = 128 << 20  # all of SDRAM
        run = emulate(calls(f'CALL(0x05, open(":tt", WRITE), 0x68000000, {size});'), WALL_S="1ms", status=124)
        self.assertLess(len(run.console_bytes), size)

    def test_no_host_command(self):
        run = emulate(calls('CHECK(CALL(0x12, TEXT("touch ran")) == -1);'), "--semihost-dir", self.outside,
                      folder=self.outside, PROFILE=None)
        self.assertIn("host command", run.report)
