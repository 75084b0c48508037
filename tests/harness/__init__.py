"""What the end-to-end tests share: building firmware, and running it on ra8emu and on QEMU.

    image = build(Text("main.c", SOURCE), compiler="gcc-m55")
    run = emulate(image, "--stop-pc", "main")
    run.console, run.report, run.query("summary"), run.functions(), run.stacks()
    reference = qemu(image)
    reference.console, reference.total, reference.count_in(functions(image)["main"])

CTest sets PYTHONPATH and RA8_BIN. By hand: PYTHONPATH=tests python3 -m unittest tests/AREA/test_NAME.py
"""

from .firmware import COMPILERS, RUNTIME, Text, build, functions, symbols
from .places import BIN, ROOT, new_folder, tool
from .product import Run, clean_environment, emulate, ra8prof
from .reference import Reference, qemu, qemu_command

__all__ = [
    "BIN", "COMPILERS", "ROOT", "RUNTIME", "Reference", "Run", "Text", "build", "clean_environment", "emulate",
    "functions", "new_folder", "qemu", "qemu_command", "ra8prof", "symbols", "tool",
]
