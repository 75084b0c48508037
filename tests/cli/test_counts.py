"""Counts against QEMU, and what must hold of any profile."""

import json
import unittest
from collections import Counter

from harness import BIN, emulate, functions, qemu, tool
from images import workload

BUILDS = [("gcc-m0", "-Os"), ("gcc-m33", "-O2"), ("gcc-m85", "-O0"), ("gcc-m85", "-O3"), ("clang-m85", "-O2")]


def whole_run(run):
    document = json.loads(run.output("speedscope.json").read_text())
    return document["profiles"][document["activeProfileIndex"]]


class AgainstQemu(unittest.TestCase):
    def test_console_and_every_function_agree(self):
        for compiler, opt in BUILDS:
            image = workload(compiler=compiler, opt=opt)
            reference = qemu(image)
            expected = {name: reference.count_in(span) for name, span in functions(image).items()}
            for arguments in (["--profile", "full"], ["--profile", "insn"], ["--engine", "unicorn"],
                              ["--engine", "host"]):
                with self.subTest(compiler=compiler, opt=opt, arguments=arguments):
                    run = emulate(image, *arguments)
                    rows = run.functions()
                    self.assertEqual(run.console, reference.console)
                    self.assertEqual(sum(row["self"] for row in rows.values()), reference.total)
                    self.assertEqual({name: rows.get(name, {"self": 0})["self"] for name in expected}, expected)

    def test_the_second_ra8emu_really_has_the_other_unicorn(self):
        if BIN.name != "bin-system-unicorn":
            self.skipTest("this is the first ra8emu")
        self.assertIn(tool("pkg-config", "--modversion", "unicorn").strip(), emulate("--version").console)

    def test_the_total_is_reported_without_a_profile(self):
        image = workload()
        self.assertIn(f" {qemu(image).total} instructions", emulate(image, PROFILE=None).report)


class Properties(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.image = workload(40, compiler="clang-m85")
        cls.full = emulate(cls.image)
        cls.total = cls.full.query("summary")["instructions"]

    def test_self_sums_to_the_total_and_inclusive_stays_within_it(self):
        summary = self.full.query("summary")
        for metric in ("instructions", "cycles"):
            rows = self.full.functions("--metric", metric).values()
            self.assertEqual(sum(row["self"] for row in rows), summary[metric])
            self.assertTrue(all(row["self"] <= row["inclusive"] <= summary[metric] for row in rows))

    def test_the_table_follows_from_the_stacks(self):
        own, inclusive = Counter(), Counter()
        for stack, count in self.full.stacks().items():
            own[stack[-1]] += count
            inclusive.update(dict.fromkeys(stack[1:], count))
        for name, row in self.full.functions().items():
            self.assertEqual((row["self"], row["inclusive"]), (own[name], inclusive[name]), name)

    def test_calls_are_as_the_source_makes_them(self):
        rows = self.full.functions()
        self.assertEqual([rows[name]["calls"] for name in ("main", "median_reading", "recover")], [1, 40, 40])

    def test_decimation_keeps_the_weight(self):
        for limit in (16, 100, 1000, 16384):
            profile = whole_run(emulate(self.image, "--samples", limit))
            self.assertEqual((profile["type"], sum(profile["weights"])), ("sampled", self.total))
            self.assertLessEqual(len(profile["samples"]), limit)
            self.assertGreater(len(profile["samples"]), limit // 8)

    def test_a_capped_tree_keeps_each_function_exact(self):
        capped = emulate(self.image, "--max-nodes", 16).functions()
        self.assertEqual({name: (row["self"], row["calls"]) for name, row in capped.items()},
                         {name: (row["self"], row["calls"]) for name, row in self.full.functions().items()})

    def test_every_way_of_running_writes_the_same_speedscope_file(self):
        expected = self.full.output("speedscope.json").read_bytes()
        for arguments in ([], ["--profile", "insn"], ["--engine", "unicorn"], ["--engine", "host"], ["--step-waits"]):
            with self.subTest(arguments=arguments):
                run = emulate(self.image, *arguments)
                self.assertEqual(run.stacks(), self.full.stacks())
                self.assertTrue(run.output("speedscope.json").read_bytes() == expected)
