"""Reads a run's saved profile, and builds firmware at each optimisation level."""

import contextlib
import functools
import sqlite3
from pathlib import Path

FIRMWARE = Path(__file__).resolve().parent / "firmware"
LEVELS = ("-O0", "-O2", "-Os")


def rows(run, query, *values):
    with contextlib.closing(sqlite3.connect(run.profile)) as database:
        return database.execute(query, values).fetchall()


def notes(run, topic):
    return "\n".join(text for text, in rows(run, "SELECT text FROM notes WHERE topic = ?", topic))


def at_each_level(test):
    """Runs test(self, opt) for each level."""
    @functools.wraps(test)
    def run(self):
        for opt in LEVELS:
            with self.subTest(opt=opt):
                test(self, opt)
    return run
