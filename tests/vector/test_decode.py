"""The decode table against LLVM's disassembler: the same words, the same text and the same operands."""

import random
import re
import unittest

import table

# What LLVM decodes and the table does not: SP and PC where they are unpredictable, registers that M-profile
# lacks, more fraction bits than a number has, and the security instructions of the integer decoder.
NOT_IN_TABLE = re.compile(r"\b(sp|pc|d1[6-9]|d[23]\d|fpsid|fpexc|fpinst2?|mvfr\d|fpcxtn?s|vscclrm|vl[sl][td]m)\b"
                          r"|^vcvt.*#-|^(ldc|stc|mcr|mrc|mrrc|cdp)")


def in_llvm_style(text):
    """LLVM spells out register lists, and is uneven about an offset of zero."""
    def each(match):
        return ", ".join(f"{match[1]}{n}" for n in range(int(match[2]), int(match[3]) + 1))

    return re.sub(r"([sd])(\d+)-[sd](\d+)", each, text).replace(", #0]", "]")


def canonical(instruction):
    """LLVM no longer knows the bit that once marked VMLA and VMLAS as unsigned."""
    return instruction.word & ~(1 << 28) if re.match(r"vmlas?\.i", instruction.text) else instruction.word


class Decode(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.instructions = table.sample(100)

    def test_text_is_llvms(self):
        texts = table.llvm_text(map(canonical, self.instructions))
        wrong = [(hex(each.word), each.text, texts.get(canonical(each))) for each in self.instructions
                 if in_llvm_style(each.text) != in_llvm_style(texts.get(canonical(each), ""))]
        self.assertGreater(len(self.instructions), 10000)
        self.assertEqual(wrong[:20], [])

    def test_nothing_that_llvm_knows_is_missing(self):
        rng = random.Random(table.SEED)
        words = {each.word ^ 1 << bit for each in self.instructions[::20] for bit in (*range(26), 28)}
        words |= {rng.getrandbits(32) & ~0x400020 | 0xEC000000 for _ in range(20000)}
        undefined = {word for word in words if word & 0xEC000000 == 0xEC000000} - table.decode(words).keys()
        self.assertGreater(len(undefined), 5000)
        missing = [(hex(word), text) for word, text in table.llvm_text(undefined).items()
                   if not NOT_IN_TABLE.search(text)]
        self.assertEqual(missing[:20], [])

    def test_a_cortex_m33_has_what_llvm_says(self):
        some = self.instructions[::4]
        texts = table.llvm_text((each.word for each in some), "cortex-m33")
        wrong = [each.text for each in some if each.armv81 == texts.get(each.word, "").startswith(("v", "f"))]
        self.assertEqual(wrong[:20], [])
