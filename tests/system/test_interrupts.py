"""Priorities, masks, nesting, tail-chaining and floating-point frames, against QEMU; timers and sleep, by hand."""

from comparison import ENGINES, SEED, Comparison, firmware
from harness import emulate, qemu


class Interrupts(Comparison):
    def test_a_storm_goes_as_on_qemu(self):
        image = firmware("interrupts.c", "storm.c", flags=[f"-DSEED={SEED}"])
        reference = qemu(image)
        entries = [line.split() for line in reference.console.splitlines() if line.startswith("enter")]
        self.assertLessEqual({"ffffffe1", "ffffffe9", "ffffffed", "fffffff1", "fffffff9", "fffffffd"},
                             {entry[2] for entry in entries})
        for engine in ENGINES:
            with self.subTest(engine):
                run = emulate(image, *engine)
                self.assert_same_lines(run.console.splitlines(), reference.console.splitlines())
                self.assertEqual(run.query("summary")["instructions"], reference.total)
                # All the handlers are one function, whose calls are the entries.
                self.assertEqual(run.functions()["handle"]["calls"], len(entries))

    def test_timers_counters_and_sleep(self):
        image = firmware("timers.c")
        for options in [*ENGINES, ("--step-waits",)]:
            with self.subTest(options):
                self.assertEqual(emulate(image, *options).console, "ITM\n")
