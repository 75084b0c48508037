"""Every row of the decode table gives QEMU's results, on random registers, modes and predicates.

RA8_TEST_SEED chooses other instructions and data.
"""

import random
import re
import unittest
from collections import defaultdict

import table
from trials import differences


def is_vector(instruction):
    return re.search(r"\bq\d|^(vctp|vpnot|vpst)", instruction.text)


def is_comparable(instruction):
    """Leaves out SP and PC, which test_programs.py covers, and what the architecture leaves unpredictable."""
    text = instruction.text
    vectors, cores = re.findall(r"\bq\d", text), re.findall(r"\b(?:r\d+|lr)\b", text)
    if re.search(r"\b(sp|pc|vpush|vpop)\b", text) or len(set(cores)) < len(cores):
        return False
    if re.match(r"vrev64|vldr.*q.*q|(vh?cadd|vcmul|vcmla|vq?d?mull[bt])\.\w32", text):
        return vectors[0] not in vectors[1:]
    return True


def chosen(wanted, per_form):
    """Some instructions of each row, mnemonic and shape of operands."""
    forms = defaultdict(list)
    for instruction in table.sample(200):
        if wanted(instruction) and is_comparable(instruction):
            mnemonic, _, operands = re.sub(r"^(vps?t)[te]*", r"\1", instruction.text).partition(" ")
            shape = re.sub(r"\{.*\}|-?\b(0x)?\d[\w.+-]*|\b([qrsd]\d+|lr)\b", "", operands)
            forms[instruction.row, mnemonic, shape].append(instruction)
    return [instruction for form in forms.values() for instruction in form[:per_form]]


class Instructions(unittest.TestCase):
    def check(self, sequences, trials):
        self.assertGreater(len(sequences), 100)
        if report := differences(sequences, trials):
            self.fail(report)

    def test_every_row_has_cases(self):
        rows = {instruction.row for instruction in chosen(lambda _: True, 1)}
        self.assertEqual(rows, set(range(max(instruction.row for instruction in table.sample(4)) + 1)))

    def test_scalar_floating_point(self):
        self.check([[each] for each in chosen(lambda each: not is_vector(each), 2)], trials=120)

    def test_helium(self):
        self.check([[each] for each in chosen(is_vector, 2)], trials=50)

    def test_vpt_blocks(self):
        rng = random.Random(table.SEED)
        instructions = chosen(is_vector, 2)
        openers = [each for each in table.sample(200) if re.match("vps?t", each.text)]
        members = [each for each in instructions if not re.match(r"vps?t|v(ld|st)\d|vmov.*\[", each.text)]
        # Only a block's first instruction can count on its address registers.
        later = [each for each in members if "[" not in each.text]
        predicating = [each for each in later if re.match("vcmp|vctp|vpnot|vpsel", each.text)]
        blocks = []
        for opener in rng.sample(openers, 500):
            length = len(opener.mnemonic.split(".")[0].replace("vps", "vp")) - 2
            rest = [rng.choice(rng.choice([later, later, predicating])) for _ in range(length)]
            blocks.append([opener, rng.choice(members), *rest])  # the last lies outside the block
        self.check(blocks, trials=20)
