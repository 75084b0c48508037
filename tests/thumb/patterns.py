"""The integer encodings, as the Armv8-M manual draws them.

d, n, m, a and t are registers. b is a base register, o an offset register, and s holds a shift from -32 to 31. L and H
are the halves of a register pair, without their fixed low bit. r is a list of registers, and x is any bit.
"""

import re
from collections import Counter


def _rows(text):
    return [(line.split()[0], "".join(line.split()[1:])) for line in text.strip().splitlines()]


def _choices(rows):
    """Expands {00,01} into a row for each alternative."""
    for name, bits in rows:
        match = re.search(r"{(.*?)}", bits)
        if match:
            yield from _choices((name, bits.replace(match[0], choice, 1)) for choice in match[1].split(","))
        else:
            assert len(bits) in (16, 32), name
            yield name, bits


_OPERATIONS = "{0000,0001,0010,0011,0100,1000,1010,1011,1101,1110}"
_TESTS = "{0000,0100,1000,1101}"
_LOADS = "{0y001,0y011,0y101,1y001,1y011}"
_TRANSFERS = "{0y000,0y010,0y100,0y001,0y011,0y101,1y001,1y011}"

# Registers may coincide.
COMPUTING = list(_choices(_rows(f"""
shift               000 {{00,01,10}} xxxxx mmm ddd
shift-by-0-or-32    000 {{00,01,10}} 00000 mmm ddd
add-subtract        00011 {{00,01,10,11}} mmm nnn ddd
immediate           001 {{00,01,10,11}} ddd xxxxxxxx
register            010000 {{00,01,10,11}} {{00,01,10,11}} mmm ddd
high-register       010001 {{00,10}} d mmmm ddd
high-compare        01000101 10 mmm 0xx
from-sp-or-pc       010001 {{00,10}} d {{1101,1111}} ddd
address             1010 {{0,1}} ddd xxxxxxxx
extend              10110010 {{00,01,10,11}} mmm ddd
reverse             10111010 {{00,01,11}} mmm ddd
hint                10111111 {{0000,0001,0100}} 0000
immediate.w         11110x0 {_OPERATIONS} x nnnn 0xxx dddd xxxxxxx1
repeated-byte.w     1111000 {_OPERATIONS} 1 nnnn 00xx dddd xxxxxxx1
test-immediate.w    11110x0 {_TESTS} 1 nnnn 0xxx 1111 xxxxxxx1
move-immediate.w    11110x0 001{{0,1}} x 1111 0xxx dddd xxxxxxx1
shifted.w           1110101 {_OPERATIONS} x nnnn 0xxx dddd xx{{00,01,10,11}} mmmm
shifted-by-0.w      1110101 {_OPERATIONS} 1 nnnn 0000 dddd 00{{00,01,10,11}} mmmm
test-shifted.w      1110101 {_TESTS} 1 nnnn 0xxx 1111 xxxx mmmm
move-shifted.w      1110101 001{{0,1}} x 1111 0xxx dddd xx{{00,01,10,11}} mmmm
move-by-0.w         1110101 001{{0,1}} x 1111 0000 dddd 00{{00,01,10,11}} mmmm
from-sp.w           1110101 {{1000,1101}} x 1101 0xxx dddd xxxx mmmm
from-sp.w           11110x0 {{1000,1101}} x 1101 0xxx dddd xxxxxxx1
addw-subw           11110x10 {{0000,1010}} {{nnnn,1101,1111}} 0xxx dddd xxxxxxxx
movw-movt           11110x10 {{0,1}}100 xxxx 0xxx dddd xxxxxxxx
shift-register.w    11111010 0{{00,01,10,11}}{{0,1}} nnnn 1111 dddd 0000 mmmm
extend.w            11111010 0{{00,01,10}}{{0,1}} {{nnnn,1111}} 1111 dddd 10xx mmmm
packed              11111010 1{{000,001,010,100,101,110}} nnnn 1111 dddd 0{{0,1}}{{00,01,10}} mmmm
qadd                11111010 1000 nnnn 1111 dddd 10{{00,01,10,11}} mmmm
reverse.w           11111010 1001 mmmm 1111 dddd 10{{00,01,10,11}} mmmm
sel                 11111010 1010 nnnn 1111 dddd 1000 mmmm
clz                 11111010 1011 mmmm 1111 dddd 1000 mmmm
saturate            11110011 {{0,1}}0{{0,1}}0 nnnn 0xxx dddd x10x xxxx
saturate            11110011 {{0,1}}000 nnnn 0000 dddd 000 {{xxxxx,00000,11111}}
saturate16          11110011 {{0,1}}010 nnnn 0000 dddd 0000 xxxx
extract             11110011 {{0,1}}100 nnnn 0{{00x,0xx}} dddd xx00 xxxx
extract-to-top      11110011 {{0,1}}100 nnnn 0{{000dddd00011111,111dddd11000000,100dddd00001111}}
insert              11110011 0110 {{nnnn,1111}} 00xx dddd xx0 {{1xxxx,11111}}
insert-all          11110011 0110 nnnn 0000 dddd 0001 1111
pack                11101010 1100 nnnn 0{{xxxddddxx,000dddd00}}{{0,1}}0 mmmm
mul-mla             11111011 0000 nnnn {{aaaa,1111}} dddd 0000 mmmm
mls                 11111011 0000 nnnn aaaa dddd 0001 mmmm
multiply-halves     11111011 0001 nnnn {{aaaa,1111}} dddd 00{{00,01,10,11}} mmmm
multiply-dsp        11111011 0{{010,011,100,101}} nnnn {{aaaa,1111}} dddd 000{{0,1}} mmmm
smmls               11111011 0110 nnnn aaaa dddd 000{{0,1}} mmmm
usad8               11111011 0111 nnnn {{aaaa,1111}} dddd 0000 mmmm
divide              11111011 10{{0,1}}1 nnnn 1111 dddd 1111 mmmm
mrs-apsr            11110011 1110 1111 1000 dddd 0000 0000
msr-apsr            11110011 1000 nnnn 1000 {{01,10,11}}00 0000 0000
hint.w              11110011 1010 1111 1000 0000 0000 0{{000,001,100}}
preload             1111100{{0,1}} 1001 nnnn 1111 xxxx xxxx xxxx
preload             1111100{{0,1}} 0001 nnnn 1111 {{1100xxxxxxxx,000000xxmmmm}}
barrier             11110011 1011 1111 1000 1111 01{{00,01,10}} 1111
clrm                11101000 1001 1111 xx0x xxxx xxxx xxx1
literal             01001 ttt xxxxxxxx
literal.w           1111100 {_LOADS.replace("y", "x")} 1111 tttt xxxx xxxx xxxx
literal-pair        11101001 x101 1111 0xxx 10xx xxxx xxxx
""")))

# Registers differ.
PAIRED = list(_choices(_rows("""
multiply-long       11111011 1{00,01,10,11}0 nnnn aaaa dddd 0000 mmmm
umaal               11111011 1110 nnnn aaaa dddd 0110 mmmm
smlalxy             11111011 1100 nnnn aaaa dddd 10{00,01,10,11} mmmm
smlald-smlsld       11111011 110{0,1} nnnn aaaa dddd 110{0,1} mmmm
long-shift          11101010 0101 LLL0 0xxx HHH1 xx{00,01,10} 1111
long-saturate       11101010 0101 LLL1 0xxx HHH1 xx{00,01,10,11} 1111
long-by-32          11101010 0101 LLL{0,1} 0000 HHH1 00{00,01,10} 1111
long-by-register    11101010 0101 LLL0 mmmm HHH1 00{0,1}0 1101
long-round          11101010 0101 LLL1 mmmm HHH1 00{0,1}0 1101
long-round-to-48    11101010 0101 LLL1 ssss HHH1 10{0,1}0 1101
shift-saturate      11101010 0101 dddd 0{xxx1111xx,000111100}{00,01,10,11} 1111
shift-round         11101010 0101 dddd mmmm 1111 00{0,1}0 1101
""")))

# Unpredictable in an IT block.
UNCONDITIONAL = list(_choices(_rows("""
select              11101010 0101 {nnnn,1111} 10{00,01,10,11} dddd {0xxx,10xx,110x} {mmmm,1111}
pacbti-hint         11110011 1010 1111 1000 0000 00{001101,001111,011101,101101}
""")))

# The base may have any alignment.
TRANSFERS = list(_choices(_rows(f"""
indexed             0101 {{000,001,010,011,100,101,110,111}} ooo bbb ttt
offset              {{0110,0111,1000}} {{0,1}} xxxxx bbb ttt
stack               1001 {{0,1}} ttt xxxxxxxx
offset.w            1111100 {_TRANSFERS.replace("y", "1")} bbbb tttt xxxx xxxx xxxx
short-offset.w      1111100 {_TRANSFERS.replace("y", "0")} bbbb tttt 1{{100,101,111,001,011,110}} xxxxxxxx
indexed.w           1111100 {_TRANSFERS.replace("y", "0")} bbbb tttt 0000 00xx oooo
stack.w             11111000 010{{0,1}} 1101 tttt 1{{100,101,111,001,011}} xxxxxx00
""")))

# The base is a multiple of four.
ALIGNED_TRANSFERS = list(_choices(_rows("""
push-pop            1011 {010x,1100} xxxxxxx1
list                1100 {0,1} bbb rrrrrrrr
list.w              1110100 {01,10} 0{0,1}{0,1} bbbb 0r0r rrrr rrrr rrrr
push-pop.w          1110100 {100,010} 1{0,1} 1101 0r0r rrrr rrrr rrrr
pair                1110100 {1x10,1x11,0x11}{0,1} {bbbb,1101} tttt aaaa 00xxxxxx
acquire             11101000 1101 bbbb tttt 1111 1{0,1}{00,01,10} 1111
release             11101000 1100 bbbb tttt 1111 10{00,01,10} 1111
load-exclusive      11101000 0101 bbbb tttt 1111 xxxxxxxx
load-exclusive      11101000 1101 bbbb tttt 1111 010{0,1} 1111
""")))

ALL = COMPUTING + PAIRED + UNCONDITIONAL + TRANSFERS + ALIGNED_TRANSFERS


def fill(bits, values, generator):
    """The word that a pattern gives, with `values` for some letters and random bits for the others."""
    seen, word = Counter(), 0
    for position, letter in enumerate(reversed(bits)):
        if letter in "01":
            bit = int(letter)
        elif letter not in values:
            bit = generator.getrandbits(1)
        elif letter == "r":
            bit = values[letter] >> position & 1
        else:
            bit = values[letter] >> seen[letter] % 4 & 1  # REV and CLZ name a register twice
            seen[letter] += 1
        word |= bit << position
    return word
