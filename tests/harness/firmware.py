"""Builds firmware images, and reads their symbols with binutils."""

import functools
import shutil
from pathlib import Path
from typing import NamedTuple

from .places import cached, digest, new_folder, tool

RUNTIME = Path(__file__).resolve().parent / "runtime"

_GCC = "arm-none-eabi-gcc -mthumb"
_CLANG = "clang-19 --target=arm-none-eabi -fshort-enums"
# GCC 12 does not know the Cortex-M85; its Cortex-M55 has the same instructions but for PACBTI.
COMPILERS = {
    "gcc-m0": f"{_GCC} -mcpu=cortex-m0plus",
    "gcc-m33": f"{_GCC} -mcpu=cortex-m33 -mfloat-abi=hard",
    "gcc-m55": f"{_GCC} -mcpu=cortex-m55 -mfloat-abi=hard",
    "gcc-m85": f"{_GCC} -march=armv8.1-m.main+mve.fp+fp.dp -mfloat-abi=hard",
    "clang-m0": f"{_CLANG} -mcpu=cortex-m0plus",
    "clang-m33": f"{_CLANG} -mcpu=cortex-m33 -mfloat-abi=hard",
    "clang-m55": f"{_CLANG} -mcpu=cortex-m55 -mfloat-abi=hard",
    "clang-m85": f"{_CLANG} -mcpu=cortex-m85 -mfloat-abi=hard",
}
_LIBRARIES = {
    "nano": "--specs=nano.specs --specs=nosys.specs",
    "newlib": "--specs=nosys.specs",
    "rdimon": "--specs=rdimon.specs",
    "picolibc": "--specs=picolibc.specs --oslib=semihost",
    None: "-nostdlib -lgcc",
}


class Text(NamedTuple):
    """A file given by its contents. The name's suffix chooses the language: .c, .cpp, .S or .ld."""

    name: str
    text: str


def _as_path(source):
    if isinstance(source, Text):
        return cached(digest(source), source.name, lambda path: path.write_text(source.text))
    return Path(source).resolve()


@functools.cache
def _version(program):
    return tool(program, "--version")


def _headers(source, flags):
    """Every header that a source may include, short of the toolchain's."""
    folders = [source.parent, *(Path(flag[2:]) for flag in flags if flag.startswith("-I") and flag[2:])]
    folders += [Path(after) for flag, after in zip(flags, flags[1:]) if flag == "-I"]
    return [path for folder in folders for pattern in ("*.h", "*.inc") for path in sorted(folder.rglob(pattern))]


def _compile(source, command):
    if source.suffix in (".o", ".a"):
        return source
    key = digest(_version(command[0]), command, str(source), source, *_headers(source, command))
    return cached(key, f"{source.stem}.o", lambda path: tool(*command, "-c", source, "-o", path))


def build(*sources, compiler="gcc-m33", opt="-O2", flags=(), link_flags=(), layout="tcm", runtime=True,
          libc="nano", name="image.elf"):
    """Compiles and links paths and Texts, and returns the path of a copy that the caller may alter.

    layout:  "tcm" (also runs on QEMU), "ra8" (flash and SRAM), or a linker script as a path or Text.
    runtime: link runtime/runtime.c, which has the vector table, calls main and exits with its result.
    libc:    "nano", "newlib", "rdimon" (newlib over semihosting), "picolibc" (the same) or None.
    flags:   for compiling `sources`; link_flags are for linking, which GCC does.
    """
    base = [*COMPILERS[compiler].split(), "-g", f"-I{RUNTIME}"]
    if libc == "picolibc":
        base += ["-isystem", "/usr/lib/picolibc/arm-none-eabi/include", "-ftls-model=local-exec"]
    elif compiler.startswith("clang"):
        base += ["-isystem", "/usr/lib/arm-none-eabi/include"]
    paths = [_as_path(source) for source in sources]
    objects = [_compile(path, [*base, opt, *map(str, flags)]) for path in paths]
    if runtime:
        objects.append(_compile(RUNTIME / "runtime.c", [*base, "-O2"]))

    script = RUNTIME / f"{layout}.ld" if isinstance(layout, str) else _as_path(layout)
    linker = COMPILERS[compiler.replace("clang", "gcc")].split()
    if any(path.suffix in (".cpp", ".cc") for path in paths):
        linker[0] = "arm-none-eabi-g++"
    options = ["-nostartfiles", "-L", str(RUNTIME), "-Wl,--no-warn-rwx-segments", "-Wl,-z,noexecstack",
               *map(str, link_flags), *_LIBRARIES[libc].split(), *(["-lm"] if libc else [])]
    key = digest(_version(linker[0]), linker, options, script, RUNTIME / "sections.ld", *objects)
    image = cached(key, "image.elf", lambda path: tool(*linker, "-T", script, *objects, *options, "-o", path))
    return Path(shutil.copy(image, new_folder() / name))


def _symbol_rows(image):
    for line in tool("arm-none-eabi-readelf", "--syms", "--wide", image).splitlines():
        fields = line.split(None, 7)
        if len(fields) == 8 and fields[0][:-1].isdigit():
            is_function = fields[3] == "FUNC"
            yield fields[7], int(fields[1], 16) & ~is_function, int(fields[2], 0), is_function


def symbols(image):
    """{name: address} of every symbol, without the Thumb bit."""
    return {name: address for name, address, _, _ in _symbol_rows(image)}


def functions(image):
    """{name: range of addresses} of the functions that have a size, and share neither name nor code."""
    rows = sorted((address, size, name) for name, address, size, is_function in _symbol_rows(image) if is_function)
    names = [name for _, _, name in rows]
    result, covered_to = {}, 0
    for (address, size, name), following in zip(rows, [*rows[1:], (1 << 32,)]):
        if size and covered_to <= address and address + size <= following[0] and names.count(name) == 1:
            result[name] = range(address, address + size)
        covered_to = max(covered_to, address + max(size, 1))
    return result
