"""Source lines, inlined calls, structs and libraries, from each kind of build."""

import functools
import json
import re
import shutil
import unittest

from harness import Text, build, functions, new_folder, symbols, tool
from harness.marks import line_of
from inspection import ask, inspect, locate, objcopy
from samples import SAMPLE, sample

BUILDS = {
    "gcc, DWARF 5": ((), {}),
    "gcc, DWARF 4": (("-gdwarf-4",), {}),
    "gcc, DWARF 2": (("-gdwarf-2",), {}),
    "gcc -O0": (("-O0",), {}),
    "gcc, LTO": (("-flto",), {}),
    "gcc, lld": ((), {"lld": True}),
    "clang, DWARF 5": ((), {"compiler": "clang-m85", "lld": True}),
    "clang, DWARF 4": (("-gdwarf-4",), {"compiler": "clang-m85", "lld": True}),
    "clang, LTO": (("-flto",), {"compiler": "clang-m85", "lld": True}),
}
FAR = 0x10008000


def in_each_build(test):
    """Runs test(self, built) for each way of building; built(**places) gives the image."""
    @functools.wraps(test)
    def run(self):
        for name, (flags, options) in BUILDS.items():
            with self.subTest(name):
                test(self, functools.partial(sample, *flags, **options))
    return run


def source_by_address(image):
    """{address: (file, line, [(inlined function, line of its call), ...])} for each halfword that has a line."""
    answers = inspect(image, "lines", "inlines")
    assert not answers["warning"], answers["warning"]
    chains = {at: list(zip(rest[::2], rest[1::2]))
              for start, size, *rest in answers["inlines"] for at in range(start, start + size, 2)}
    return {at: (path, line, chains.get(at, []))
            for start, size, path, line in answers["lines"] for at in range(start, start + size, 2)}


def symbolized(image):
    """The same, from LLVM's reader."""
    addresses = [at for span in functions(image).values() for at in span[::2]]
    result = {}
    for row in json.loads(tool("llvm-symbolizer-19", "--output-style=JSON", "-e", image, *map(hex, addresses))):
        frames = row["Symbol"]
        chain = [(frame["FunctionName"], caller["Line"]) for frame, caller in zip(frames, frames[1:])]
        if frames[0]["Line"]:
            result[int(row["Address"], 16)] = (frames[0]["FileName"], frames[0]["Line"], chain)
    return result


class Lines(unittest.TestCase):
    @in_each_build
    def test_lines_and_inlined_calls_agree_with_llvm(self, built):
        image = built(itcm=FAR)
        ours, theirs = source_by_address(image), symbolized(image)
        self.assertTrue(any(chain for _, _, chain in theirs.values()))
        self.assertEqual({at: ours.get(at) for at in theirs}, theirs)

    @in_each_build
    def test_code_at_address_zero_is_not_mixed_up_with_discarded_code(self, built):
        image, moved = built(), built(itcm=FAR)
        expected = {at - FAR: source for at, source in source_by_address(moved).items() if at >= FAR}
        self.assertGreater(len(expected), 5)
        self.assertEqual({at: source for at, source in source_by_address(image).items() if at < 0x1000}, expected)
        self.assertEqual(ask(image, "functions")[0][4:], [str(SAMPLE), line_of(SAMPLE, "void fast(void)")])

    @in_each_build
    def test_a_line_is_found_once_in_each_copy(self, built):
        image = built()
        inner, by_name, body = locate(image, f"sample.c:{line_of(SAMPLE, 'in inner')}", "inner",
                                      f"firmware\\SAMPLE.C:{line_of(SAMPLE, 'in fast')}")
        self.assertEqual((len(inner), len(by_name), len(body)), (3, 3, 1))
        self.assertIn(body[0], functions(image)["fast"])

    @in_each_build
    def test_struct_members(self, built):
        expected = {"task.priority": [3, 1, 1, 0], "task_t.label": [4, 4, 0, 1], "task.stacks.size": [12, 4, 0, 0],
                    "task.name": [24, 12, 0, 0], "task.flag": None, "task.prio": None, "tusk.name": None}
        image = built()
        answers = inspect(image, *(f"member={path}" for path in expected))
        self.assertEqual({path: (answers[f"member={path}"] or [None])[0] for path in expected}, expected)

    def test_windows_paths(self):
        image = sample(f"-fdebug-prefix-map={SAMPLE.parent}=C:\\Users\\dev\\app\\Debug\\..\\src", "-gdwarf-4")
        self.assertIn("C:/Users/dev/app/src/sample.c", [row[0] for row in ask(image, "files")])
        line = line_of(SAMPLE, "in fast")
        short, whole = locate(image, f"sample.c:{line}", f"c:\\users\\dev\\app\\src\\sample.c:{line}")
        self.assertEqual(short, whole)
        self.assertIn(short[0], functions(image)["fast"])


class Packaging(unittest.TestCase):
    def same_as_plain(self, images):
        self.assertEqual(source_by_address(images), source_by_address(sample()))
        self.assertEqual(ask(images, "functions"), ask(sample(), "functions"))

    def test_what_would_expand_past_the_limit_is_left_out(self):
        # Each form's header, up to the highest byte of a 32-bit size.
        for form, header in ("zlib-gabi", rb"\x01\0{3}..\0(?=\0\x01\0{3}x)"), ("zlib-gnu", rb"ZLIB\0{4}"):
            image = objcopy(sample(), "bomb.elf", f"--compress-debug-sections={form}")
            image.write_bytes(re.sub(b"(?s)(" + header + rb")\0", b"\\1\x7f", image.read_bytes(), count=1))
            self.assertIn("more than the limit of 1024 MiB", str(inspect(image, "lines")["warning"]), form)

    def test_compressed(self):
        for form in ("zlib-gabi", "zlib-gnu"):
            self.same_as_plain(objcopy(sample(), "small.elf", f"--compress-debug-sections={form}"))

    def test_zstd_is_read_or_named(self):
        image = new_folder() / "zstd.elf"
        tool("llvm-objcopy-19", "--compress-debug-sections=zstd", sample(), image)
        answers = inspect(image, "lines")
        if answers["warning"]:
            self.assertIn("cannot expand zstd", answers["warning"][0][0])
        else:
            self.same_as_plain(image)

    def test_split_dwarf(self):
        self.same_as_plain(sample("-gsplit-dwarf"))

    def test_a_debug_file_given_by_path(self):
        debug, stripped = objcopy(sample(), "app.debug", "--only-keep-debug"), objcopy(sample(), "app.elf", "-S")
        for images in ([stripped, debug], [debug, stripped], [objcopy(sample(), "app.hex", "-O", "ihex"), debug]):
            self.same_as_plain(images)
        self.assertIn("another build", inspect([sample("-O0"), debug])["error"][0][0])

    def test_a_debug_link(self):
        debug = objcopy(sample(), "app.debug", "--only-keep-debug")
        image = objcopy(sample(), "app.elf", "-S", f"--add-gnu-debuglink={debug}")
        self.assertIn("app.debug is not beside it", inspect(image)["warning"][0][0])
        shutil.copy(objcopy(sample("-O0"), "app.debug", "--only-keep-debug"), image.parent)
        self.assertIn("another build", inspect(image)["warning"][0][0])
        (image.parent / ".debug").mkdir()
        shutil.copy(debug, image.parent / ".debug")
        self.same_as_plain(image)

    def test_an_image_rewritten_during_the_run_keeps_its_names(self):
        image = objcopy(sample(), "app.elf")
        answers = inspect(image, f"rewrite={image}", "functions")
        self.assertEqual(answers["functions"][0][:2], ["fast", 0])
        self.assertIn("changed during the run", answers["warning"][0][0])


class Origins(unittest.TestCase):
    def test_the_device_header(self):
        text = '#line 1 "C:/fsp/Include/{}.h"\nint registers;\n#line 3 "main.c"\nint main(void) {{ return 0; }}\n'
        for name, flag, compiler in (("R7FA8D1BH", "-gdwarf-4", "gcc-m33"), ("R7KA8P1KF_core0", "-g", "clang-m33")):
            image = build(Text("main.c", text.format(name)), flags=[flag], compiler=compiler, libc=None)
            self.assertEqual(ask(image, "header"), [[name]])
            self.assertEqual(ask(objcopy(image, "z.elf", "--compress-debug-sections"), "header"), [[name]])
        self.assertEqual(ask(sample(), "header"), [[""]])

    def test_libraries_by_path(self):
        expected = {
            "/p/ra/fsp/src/r_ioport/r_ioport.c": "FSP", "/p/ra/aws/FreeRTOS/FreeRTOS/Source/list.c": "FreeRTOS",
            "/p/ra/microsoft/azure-rtos/threadx/common/src/a.c": "ThreadX", "/w/zephyr/kernel/sched.c": "Zephyr",
            "/p/ra/arm/CMSIS_6/CMSIS/Core/Include/core_cm85.h": "CMSIS", "/b/rt-thread/src/ipc.c": "RT-Thread",
            "/w/zephyr/samples/blinky/src/main.c": "application", "/home/freertos/src/app.c": "application",
        }
        text = "".join(f'#line 1 "{path}"\nint f{i}(void) {{ return {i}; }}\n' for i, path in enumerate(expected))
        text += '#line 1 "/p/os/tasks.c"\nvoid vTaskSwitchContext(void) {}\n#line 1 "m.c"\nint main(void) { return 9; }'
        rows = {row[0]: row for row in ask(build(Text("main.c", text), libc=None), "files")}
        expected["/p/os/tasks.c"] = "FreeRTOS"
        self.assertEqual({path: rows[path][1] for path in expected}, expected)
        self.assertRegex(rows["/p/os/tasks.c"][2], r"^GNU C.* -O2")

    def test_a_replacement_for_a_library_function_is_the_applications(self):
        text = "#include <stdlib.h>\nint atoi(const char *text) { return *text; }\nint main(void) { return 0; }"
        (row,) = (row for row in ask(build(Text("mine.c", text)), "functions") if row[0] == "atoi")
        self.assertEqual((row[3], row[4].rpartition("/")[2], row[5]), ("application", "mine.c", 2))

    def test_toolchain_libraries_with_and_without_debug_information(self):
        source = Text("main.c", "#include <stdlib.h>\nvolatile unsigned long long n = 7; void *volatile kept;\n"
                                "void mine(void) {}\nint main(void) { kept = mine; kept = malloc(n / n); }")

        def libraries(image):
            found = {row[1]: row[3] for row in ask(image, "functions")}
            return [found[symbols(image)[name]] for name in ("malloc", "__aeabi_uldivmod", "main", "mine")]

        image = build(source)
        self.assertEqual(libraries(image), ["newlib", "libgcc", "application", "application"])
        self.assertEqual(libraries(objcopy(image, "a.elf", "-g")), ["newlib", "libgcc", "application", "unknown"])
        image = build(source, libc="picolibc")
        self.assertEqual(libraries(image)[0], "picolibc")
