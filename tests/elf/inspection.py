"""Asks elf/ about images through elf_inspect."""

from collections import defaultdict
from pathlib import Path

from harness import BIN, new_folder, tool

FIRMWARE = Path(__file__).resolve().parent / "firmware"


def inspect(images, *queries):
    """{query: rows of fields}, with "error" and "warning" too. Fields that are numbers become ints."""
    images = images if isinstance(images, list) else [images]
    answers = defaultdict(list)
    for line in tool(BIN.parent / "tests/elf/elf_inspect", *images, "--", *queries, timeout=60).split("\n")[:-1]:
        query, *fields = line.split("\t")
        answers[query].append([int(field) if field.isascii() and field.isdigit() else field for field in fields])
    return answers


def ask(images, query):
    """The rows of one query, which must bring no error or warning."""
    answers = inspect(images, query)
    if answers["error"] or answers["warning"]:
        raise AssertionError(answers["error"] + answers["warning"])
    return answers[query]


def locate(images, *locations):
    """For each location, its addresses, or else the message that refuses it."""
    answers = inspect(images, *(f"locate={location}" for location in dict.fromkeys(locations)))
    rows = [answers[f"locate={location}"][0] for location in locations]
    return [row[0] if isinstance(row[0], str) else row for row in rows]


def objcopy(image, name, *options):
    path = new_folder() / name
    tool("arm-none-eabi-objcopy", *options, image, path)
    return path


def write(name, content):
    path = new_folder() / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
