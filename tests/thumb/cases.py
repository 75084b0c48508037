"""Makes seeded test cases: short pieces of assembly that firmware/runner.c runs from random registers."""

import random
from typing import NamedTuple

from patterns import ALIGNED_TRANSFERS, COMPUTING, PAIRED, TRANSFERS, UNCONDITIONAL, fill

REGISTERS = [*range(13), 14]
CONDITIONS = "eq ne cs cc mi pl vs vc hi ls ge lt gt le".split()
EDGES = [0, 1, 2, 31, 32, 33, 63, 64, 0x7F, 0x80, 0xFF, 0x100, 0x7FFF, 0x8000, 0xFFFF, 0x7FFFFFFF, 0x80000000,
         0x80008000, 0x7FFF7FFF, 0x80808080, 0x7F7F7F7F, 0xFFFF8000, 0xFFFFFFFE, 0xFFFFFFFF]

# In these, {a}, {b} and {c} are different low registers, {cc} and {not} are opposite conditions, {n} is 0 to 7,
# {pointer} aims {b} at the scratch memory, and the label 9 is the end.
FLOWS = """
b{cc}.n 9f; adds {a}, #1
b{cc}.w 9f; adds {a}, #1
b.n 2f; 1: adds {a}, #1; b.w 9f; 2: b{cc}.w 1b; b{not}.n 1b
and {a}, #1; cbz {a}, 9f; adds {b}, #1
and {a}, #1; cbnz {a}, 9f; .rept 40; adds {b}, #1; .endr
it {cc}; b{cc} 9f; adds {a}, #1
itt {cc}; add{cc} {b}, #3; b{cc}.w 9f; adds {a}, #1
bl 1f; b 9f; 1: adds {a}, #1; bx lr
it {cc}; bl{cc} 1f; b 9f; 1: ite {cc}; add{cc} {a}, #1; bx{not} lr; bx lr
adr.w {a}, 1f + 1; blx {a}; b 9f; 1: mov pc, lr
adr.w lr, 1f + 1; blx lr; adds {a}, #1; 1: adds {b}, #1
adr.w {a}, 9f + 1; it {cc}; bx{cc} {a}; adds {b}, #1
adr.w {a}, 9f; mov pc, {a}; adds {b}, #1
and {a}, #6; add pc, {a}; nop; adds {b}, #1; adds {b}, #2; adds {b}, #4
and {a}, #3; 1: tbb [pc, {a}]; .byte 2, 4, 3, 5; adds {b}, #1; adds {b}, #2; adds {b}, #4
and {a}, #1; 1: tbh [pc, {a}, lsl #1]; .short 3, 2; adds {b}, #1
and {a}, #1; adr.w {c}, 1f; tbb [{c}, {a}]; adds {b}, #1; b.n 9f; 1: .byte 1, 0
and {a}, #1; it {cc}; tbb{cc} [pc, {a}]; .inst.n 0x0102; adds {b}, #1; adds {b}, #2
adr.w {a}, 9f + 1; push {{{a}}}; push {{{b}}}; pop {{{c}, pc}}
adr.w {a}, 9f + 1; push {{{a}}}; push {{{b}}}; it {cc}; pop{cc}.w {{r9, pc}}; adds {b}, #1
adr.w {a}, 9f + 1; push {{{a}}}; ldr pc, [sp], #4
{pointer}; adr.w {a}, 9f + 1; str {a}, [{b}, #8]; ldr pc, [{b}, #8]!
{pointer}; adr.w {a}, 9f + 1; str {a}, [{b}, #4]; ldm {b}!, {{{c}, pc}}
{pointer}; adr.w {a}, 9f + 1; str {a}, [{b}, #4]; movs {c}, #1; ldr pc, [{b}, {c}, lsl #2]
ldr.w pc, 1f; .balign 4; 1: .word 9f + 1
add sp, #4 * {n}; sub sp, #16; sub.w sp, sp, #256; addw sp, sp, #4 * {n}
and {a}, #28; sub.w sp, sp, {a}, lsl #2; add sp, {a}; add {b}, sp, {b}
mov {a}, sp; subs {a}, #8 * {n}; mov sp, {a}; cmp sp, {a}
{pointer}; ldrex {a}, [{b}]; strex {a}, {c}, [{b}]; strex r8, r9, [{b}]
{pointer}; ldrex {a}, [{b}, #4 * {n}]; clrex; strex {a}, {c}, [{b}, #4 * {n}]
{pointer}; ldrexb {a}, [{b}]; strexb {a}, {c}, [{b}]; ldrexh r8, [{b}]; strexh r9, r10, [{b}]
{pointer}; ldaex {a}, [{b}]; it {cc}; stlex{cc} {a}, {c}, [{b}]; stlex r8, r9, [{b}]
{pointer}; ldaexb {a}, [{b}]; stlexb {a}, {c}, [{b}]; ldaexh r8, [{b}]; stlexh r9, r10, [{b}]
{pointer}; ldr {b}, [{b}]
{pointer}; ldrd {b}, {a}, [{b}]
{pointer}; ldm {b}, {{r0-r7}}
{pointer}; str {b}, [{b}]; strd {a}, {a}, [{b}, #4]
and {a}, #7; dls lr, {a}; 1: adds {b}, #3; le lr, 1b
and {a}, #3; wls lr, {a}, 9f; 1: adds {b}, #3; it {cc}; eor{cc} {c}, {b}; le lr, 1b
and lr, #3; wls lr, lr, 9f; 1: le lr, 1b
and {a}, #3; dls lr, {a}; 1: bl 2f; mov lr, {c}; le lr, 1b; b 9f; 2: and {c}, #1; bx lr
and {a}, #7; 1: subs {a}, #1; bmi 9f; le 1b
bf 1f, 9f; adds {a}, #1; 1: b 9f; adds {b}, #1
bfl 1f, 2f; adds {a}, #1; 1: bl 2f; b 9f; 2: bx lr
adr.w {c}, 9f + 1; bfx 1f, {c}; adds {a}, #1; 1: bx {c}; adds {b}, #1
adr.w {c}, 9f + 1; bflx 1f, {c}; adds {a}, #1; 1: blx {c}; adds {b}, #1
bfcsel 1f, 9f, 2f, {cc}; mov r8, {a}; 1: b{cc}.n 9f; 2: adds {b}, #1
""".strip().splitlines()


class Case(NamedTuple):
    name: str
    text: str
    stores: bool


def _pointer(register, aligned):
    """Addresses on both sides of a page boundary."""
    return (f"and r{register}, #{0xFC if aligned else 0xFF}; orr r{register}, #0x20000000; "
            f"add r{register}, #0x8300; add r{register}, #0x80")


class Maker:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def value(self):
        pick = self.random
        return pick.choice([pick.getrandbits(32), pick.getrandbits(32), pick.choice(EDGES), pick.randint(-70, 70),
                            pick.getrandbits(32) >> pick.randrange(32)]) & 0xFFFFFFFF

    def operands(self, bits, distinct, reserved):
        values, taken = {}, set(reserved)
        for letter in "LHbosdnmat":
            if letter in bits:
                allowed = {"L": [r for r in REGISTERS if r % 2 == 0], "H": range(1, 12, 2)}.get(
                    letter, range(8) if bits.count(letter) == 3 else REGISTERS)
                register = self.random.choice([r for r in allowed if r not in taken])
                values[letter] = register >> (letter in "LH")
                taken |= {register} if distinct else set()
        if "r" in bits:
            others = [r for r in REGISTERS[:8 if len(bits) == 16 else None] if r not in taken]
            values["r"] = sum(1 << r for r in self.random.sample(others, self.random.randint(2, len(others))))
        return values

    def instruction(self, row, reserved=()):
        """Gives the set-up that it needs, its text, and the registers that must keep their values until it runs."""
        bits = row[1]
        values = self.operands(bits, row not in COMPUTING and row not in UNCONDITIONAL, reserved)
        set_up = [_pointer(values["b"], row in ALIGNED_TRANSFERS)] if "b" in values else []
        set_up += [f"and r{values['o']}, #63"] if "o" in values else []
        set_up += [f"sbfx r{values['s']}, r{values['s']}, #0, #6"] if "s" in values else []
        text = f".inst.{'n' if len(bits) == 16 else 'w'} {fill(bits, values, self.random):#x}"
        return set_up, text, [values[letter] for letter in "bos" if letter in values]

    def alone(self, row):
        set_up, text, _ = self.instruction(row)
        return Case(row[0], "; ".join([*set_up, text]), row in TRANSFERS or row in ALIGNED_TRANSFERS)

    def in_it_block(self, row):
        """The instruction has a random place among up to three others."""
        set_up, text, reserved = self.instruction(row)
        fillers = [other for other in COMPUTING if "d" in other[1] and other[0] != "shift-by-0-or-32"]
        body = [self.instruction(other, reserved)[1] for other in self.random.sample(fillers, self.random.randrange(4))]
        body.insert(self.random.randint(0, len(body)), text)
        mask = (self.random.getrandbits(len(body)) | 1) << (4 - len(body))
        it = f".inst.n {0xBF00 | self.random.randrange(14) << 4 | mask:#x}"
        return Case(f"{row[0]} in IT", "; ".join([*set_up, it, *body]), row in TRANSFERS or row in ALIGNED_TRANSFERS)

    def flow(self, template):
        a, b, c = self.random.sample(range(8), 3)
        condition = self.random.randrange(14)
        text = template.format(a=f"r{a}", b=f"r{b}", c=f"r{c}", n=self.random.randrange(8), cc=CONDITIONS[condition],
                               pointer=_pointer(b, True), **{"not": CONDITIONS[condition ^ 1]})
        return Case("flow", text, "st" in template)


def make_cases(maker):
    conditional = COMPUTING + PAIRED + TRANSFERS + ALIGNED_TRANSFERS
    cases = [maker.alone(row) for row in (conditional + UNCONDITIONAL) * 3 + PAIRED * 6]
    cases += [maker.in_it_block(row) for row in conditional * 2 if row[0] != "shift-by-0-or-32"]
    cases += [maker.flow(template) for template in FLOWS * 6]
    maker.random.shuffle(cases)
    return cases


def assembly(maker, cases):
    """The first cases lie across page boundaries. Literal loads find random bytes for 4 KiB on either side."""
    def words(count):
        return ".word " + ", ".join(hex(maker.value()) for _ in range(count))

    lines = [".syntax unified", ".text", ".global values, cases, case_count", "values:", words(1024),
             ".type all_cases, %function", ".balign 1024", "all_cases:"]
    for number, case in enumerate(cases):
        if number < 200:
            before_boundary = 2 * maker.random.randint(1, 2 * case.text.count(";") + 1)
            lines.append(f".org all_cases + {(number + 1) * 1024 - before_boundary}")
        lines.append(f".Lcase{number}: {case.text}; 9: b.w case_done")
    lines += [".size all_cases, . - all_cases", ".balign 4", words(1024), f"case_count: .word {len(cases)}", "cases:"]
    lines += [f".word .Lcase{number} + 1, {case.stores:d}" for number, case in enumerate(cases)]
    return "\n".join(lines) + "\n"
