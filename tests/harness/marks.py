"""Finds places in a firmware source by the comments that mark them."""


def line_of(path, mark):
    """The number of the one line that holds `mark`."""
    (number,) = (number for number, line in enumerate(path.read_text().splitlines(), 1) if mark in line)
    return number
