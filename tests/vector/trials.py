"""Runs short sequences of instructions on random registers, on ra8emu and on QEMU, and compares the outcome."""

import random
import re
import struct
from pathlib import Path

from harness import Text, build, emulate, qemu
from table import SEED

FIRMWARE = Path(__file__).resolve().parent / "firmware"
POOL_BYTES = 2048
# Float formats as (bits, fraction bits). Each has a pool of ordinary numbers and one of awkward ones.
FORMATS = {"f16": (16, 10), "f32": (32, 23), "f64": (64, 52)}
STATE = [*(f"s{n}" for n in range(32)), "fpscr", "vpr", "apsr", *(f"r{n}" for n in range(13)), "lr"]


def _integer(rng, bits):
    top = 1 << bits - 1
    edges = [0, 1, -1, top, top, top - 1, top + 1, top >> 1, rng.randint(-34, 34), rng.randint(-34, 34)]
    return rng.choice([*edges, rng.getrandbits(bits) >> rng.randrange(bits), rng.getrandbits(bits)])


def _float(rng, bits, fraction_bits, awkward):
    """Short fractions make ties and exact results; awkward exponents overflow and underflow in every format."""
    bias = (1 << bits - fraction_bits - 2) - 1
    dropped = rng.choice([0, 0, fraction_bits, fraction_bits // 2, rng.randrange(fraction_bits)])
    fraction = rng.choice([rng.getrandbits(fraction_bits), -1]) >> dropped << dropped | (rng.random() < 0.15)
    exponent = bias + rng.choice([rng.randint(-2, 3), rng.randint(-6, 7), rng.randint(0, fraction_bits + 3)])
    if awkward and rng.random() < 0.7:
        limits = [-bias, -bias, 1 - bias, bias, bias + 1, bias // 2, -bias // 2, -126, -149, 127, -14, -24, 15, 31]
        exponent = min(max(bias + rng.choice(limits) + rng.choice([0, 0, 0, 1, -1]), 0), 2 * bias + 1)
    magnitude = exponent << fraction_bits | fraction & (1 << fraction_bits) - 1
    return rng.getrandbits(1) << bits - 1 | (magnitude if rng.random() < 0.95 else 0)


def _pool(bits, make):
    return b"".join((make() % (1 << bits)).to_bytes(bits // 8, "little") for _ in range(POOL_BYTES * 8 // bits))


def _pools():
    """{type: its pools}"""
    rng = random.Random(SEED)
    pools = {str(bits): [_pool(bits, lambda: _integer(rng, bits))] for bits in (8, 16, 32)}
    for name, (bits, fraction_bits) in FORMATS.items():
        pools[name] = [_pool(bits, lambda: _float(rng, bits, fraction_bits, awkward)) for awkward in (False, True)]
    return pools | {"any": [rng.randbytes(POOL_BYTES)]}


def _addressing(text):
    """The fields of `struct sequence` that say which registers must point into the firmware's window."""
    match = re.search(r"\[(r\d+|lr|q\d)(?:, q(\d))?|^[vf](?:ld|st)m\w+ (r\d+|lr)", text)
    if not match:
        return 0xFF, 0xFF, 0, 0
    base = match[1] or match[3]
    sized = re.match(r"v(?:ld|st)(?:r([bhwd])|\d\d)\.[su]?(\d+)", text)
    lane = int(sized[2]) // 8 if sized else 4
    element = {"b": 1, "h": 2, "w": 4, "d": 4}.get(sized and sized[1], lane)
    if base[0] == "q":
        return 0xFF, int(base[1]), lane, element
    return 13 if base == "lr" else int(base[1:]), int(match[2] or 0xFF), lane, element


def _source(sequences):
    pools = _pools()
    kinds = [kind for kind, group in pools.items() for _ in group]
    data = b"".join(pool for group in pools.values() for pool in group)
    lines = [".syntax unified", ".thumb", ".text"]
    for number, sequence in enumerate(sequences):
        lines += [f"code{number}:", *(f".inst.w {instruction.word:#x}" for instruction in sequence), "b.w leave_trial"]
    lines += [".section .rodata", ".balign 8", ".global pools, sequences", "pools:"]
    lines += [f".word {word}" for word, in struct.iter_unpack("<I", data)] + ["sequences:"]
    for number, sequence in enumerate(sequences):
        types = re.findall(r"\.(f\d+)|\.[isup]?(\d+)", " ".join(instruction.mnemonic for instruction in sequence))
        wanted = {"any", *(name for pair in types for name in pair)} | (set() if types else {"8", "32"})
        pool_mask = sum(1 << index for index, kind in enumerate(kinds) if kind in wanted)
        addressing = min(_addressing(instruction.text) for instruction in sequence[:2])
        seed = sum(instruction.word for instruction in sequence) * SEED % (1 << 32)
        lines += [f".word code{number} + 1, {seed}, {pool_mask}", ".byte " + ", ".join(map(str, addressing))]
    return Text("sequences.S", "\n".join([*lines, ".word 0", ""]))


def _outputs(sequences, trials, verbose):
    image = build(FIRMWARE / "trials.c", FIRMWARE / "trial_entry.S", _source(sequences), compiler="gcc-m85",
                  flags=[f"-DTRIALS={trials}", f"-DVERBOSE={int(verbose)}", "-fno-tree-vectorize"])
    return emulate(image, PROFILE=None).console.splitlines(), qemu(image).console.splitlines()


def _explain(sequence, trials):
    """The first trial that differs: the registers that went in, and those that came out differently."""
    ours, theirs = ([line.split() for line in lines] for lines in _outputs([sequence], trials, True))
    used = 0
    for instruction in sequence:
        used |= instruction.fp_reads | instruction.fp_writes | 7 << 32 | (instruction.reads & 0x1FFF | 1 << 13) << 35
    for before, our, their in zip(theirs[::2], ours[1::2], theirs[1::2]):
        if our != their:
            given = " ".join(f"{name}={value}" for n, (name, value) in enumerate(zip(STATE, before)) if used >> n & 1)
            return f"from {given}: " + ", ".join(f"{name}={a} (QEMU {b})" for name, a, b in zip(STATE, our, their)
                                                 if a != b)
    return "memory differs"


def differences(sequences, trials):
    """A description of how ra8emu and QEMU differ, or "" if they do not."""
    ours, theirs = _outputs(sequences, trials, False)
    assert len(ours) == len(theirs) == len(sequences), (len(ours), len(theirs), len(sequences))
    wrong = {"; ".join(each.text for each in sequence): sequence
             for sequence, our, their in zip(sequences, ours, theirs) if our != their}
    by_row = {sequence[-1].row: text for text, sequence in wrong.items()}
    details = [f"{text}\n  {_explain(wrong[text], trials)}" for text in list(by_row.values())[:12]]
    return "\n".join([f"{len(wrong)} of {len(sequences)} differ:", *details, *list(wrong)[:40]]) if wrong else ""
