"""Reads a saved profile through its documented schema."""

import sqlite3
from contextlib import closing

TICKS_PER_NS = 14400


def rows(run, sql, *values):
    with closing(sqlite3.connect(run.profile)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(sql, values)]


def function(run, name):
    """Its row, with its costs per call."""
    (row,) = rows(run, "SELECT * FROM functions LEFT JOIN per_call ON function = functions.id WHERE name = ?", name)
    return row


def tracks(run):
    return {row["name"]: row for row in rows(run, "SELECT * FROM tracks")}


def paths(run):
    """{node: (track, outermost, ..., innermost)}"""
    result = {}
    for row in rows(run, "SELECT n.id, parent, coalesce(f.name, t.name) AS name FROM nodes n "
                         "LEFT JOIN functions f ON f.id = function JOIN tracks t ON t.id = track ORDER BY n.id"):
        result[row["id"]] = result.get(row["parent"], ()) + (row["name"],)
    return result


def calls(run):
    """{(track, outermost, ..., innermost): calls}"""
    names = paths(run)
    return {names[row["id"]]: row["calls"] for row in rows(run, "SELECT id, calls FROM nodes")}


def differences(run, other):
    """The tables in which two runs differ, but for the name of the mode."""
    found = []
    with closing(sqlite3.connect(run.profile)) as database:
        database.execute("ATTACH ? AS other", (str(other.profile),))
        for (table,) in database.execute("SELECT name FROM main.sqlite_master").fetchall():
            columns = ", ".join(row[1] for row in database.execute(f"PRAGMA table_info({table})") if row[1] != "mode"
                                or table != "run")
            sides = [f"SELECT {columns} FROM {side}.{table}" for side in ("main", "other")]
            if any(database.execute(" EXCEPT ".join(order)).fetchone() for order in (sides, sides[::-1])):
                found.append(table)
    return found
