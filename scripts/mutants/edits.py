"""Changes one ALU instruction of a code object: its opcode, the order of its operands, or a constant."""

import itertools
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

NOT_ALU = re.compile(r"(?![sv]_)|s_(waitcnt|nop|c?branch|barrier|endpgm|trap|sleep|(buffer_)?load|[gs]etpc|swappc|"
                     r"[gs]etreg|setprio|set_gpr|code_end)|v_nop")
# An opcode becomes one that a faulty pattern might choose. Any opcode at all would be easier to catch.
RELATED_WORDS = [words.split() for words in (
    "add sub subrev mul min max and or xor andn2 orn2 xnor",
    "addc subb subbrev",
    "lshl lshr ashr",
    "lshlrev lshrrev ashrrev",
    "add3 or3 min3 max3 med3 xad sad",
    "lt le eq ne lg gt ge neq nlt nle ngt nge nlg o u",
    "mov not brev bfrev ffbh ffbl ff1 flbit bcnt1 abs",
    "rcp rsq sqrt exp log sin cos floor ceil trunc rndne fract",
    "fma mad fmas fixup",
    "madak madmk",
    "mac fmac",
    "movk addk mulk",
    "bfe bfi alignbit alignbyte perm",
    "bitcmp0 bitcmp1",
    "bitset0 bitset1",
    "lo hi",
    "ubyte0 ubyte1 ubyte2 ubyte3",
)]
INTEGER_TYPE = re.compile(r"(?<=_)[biu](?=\d+(_|$))")
SITES_AT_ONCE = 100


class Instruction(NamedTuple):
    offset: int
    size: int
    text: str


class Edit(NamedTuple):
    kind: str
    offset: int
    before: str
    after: str
    encoding: str

    def applied_to(self, code: bytes) -> bytes:
        patch = bytes.fromhex(self.encoding)
        return code[:self.offset] + patch + code[self.offset + len(patch):]


def alu_instructions(code: Path) -> list[Instruction]:
    def output(*words: str) -> str:
        return subprocess.run([*words, code], check=True, capture_output=True, text=True).stdout

    ((address, offset),) = re.findall(r"\.text +PROGBITS +(\w+) (\w+)", output("llvm-readelf-22", "-S"))
    lines = re.findall(r"^\t(.*?) *// (\w+):((?: \w{8})+)", output("llvm-objdump-22", "-d"), re.MULTILINE)
    return [Instruction(int(at, 16) - int(address, 16) + int(offset, 16), 4 * len(words.split()), text)
            for text, at, words in lines if not NOT_ALU.match(text)]


def other_opcodes(opcode: str) -> list[str]:
    words = opcode.split("_")
    renamed = ["_".join([*words[:i], other, *words[i + 1:]])
               for i, word in enumerate(words) for related in RELATED_WORDS if word in related for other in related]
    retyped = {INTEGER_TYPE.sub(letter, name) for name in [opcode, *renamed] for letter in "biu"}
    return sorted({*renamed, *retyped} - {opcode})


def neighbours(operand: str) -> list[str]:
    if re.fullmatch(r"-?(\d+|0x[\da-f]+)", operand):
        return [str(int(operand, 0) + step) for step in (-1, 1)]
    return [str(float(operand) + step) for step in (-1, 1)] if re.fullmatch(r"-?\d+\.\d+", operand) else []


def rewritings(text: str) -> dict[str, list[str]]:
    """By kind. Many are no instruction, which the assembler finds out."""
    opcode, _, rest = text.partition(" ")
    *operands, last = rest.split(", ")
    last, _, modifiers = last.partition(" ")
    operands.append(last)
    results = 0 if re.match("s_(bit)?cmp", opcode) else 2 if re.search("_co_|div_scale|mad_[iu]64", opcode) else 1
    sources = range(results, len(operands))

    def with_operands(changed: dict[int, str]) -> str:
        return f"{opcode} {', '.join(changed.get(i, old) for i, old in enumerate(operands))} {modifiers}".strip()

    return {"opcode": [f"{other} {rest}" for other in other_opcodes(opcode)],
            "swap": [with_operands({i: operands[j], j: operands[i]}) for i, j in itertools.combinations(sources, 2)
                     if operands[i] != operands[j]],
            "constant": [with_operands({i: other}) for i in sources for other in neighbours(operands[i])]}


def assembled(texts: list[str], processor: str) -> dict[str, tuple[str, str]]:
    """For each that is an instruction, its usual spelling and its bytes in hexadecimal."""
    listing = subprocess.run(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}", "-show-encoding"],
                             input="".join(f"at{i}:\n{text}\n" for i, text in enumerate(texts)),
                             capture_output=True, text=True).stdout
    return {texts[int(i)]: (text, re.sub("0x|,", "", encoding))
            for i, text, encoding in re.findall(r"at(\d+):\n\t(.*?) *; encoding: \[([0-9a-fx,]*)\]", listing)}


def edits(code: Path, processor: str, seed: str) -> Iterator[Edit]:
    """Each instruction comes once before any comes again, and the kinds that it allows are equally likely."""
    dice = random.Random(seed)
    sites = alu_instructions(code)
    dice.shuffle(sites)
    remaining: list[list[list[Edit]]] = []

    def take(kinds: list[list[Edit]]) -> Iterator[Edit]:
        if left := [kind for kind in kinds if kind]:
            kind = dice.choice(left)
            yield kind.pop(dice.randrange(len(kind)))

    for start in range(0, len(sites), SITES_AT_ONCE):
        some = {site: rewritings(site.text) for site in sites[start:start + SITES_AT_ONCE]}
        valid = assembled([text for kinds in some.values() for texts in kinds.values() for text in texts], processor)
        for site, kinds in some.items():
            # It is patched in place, so it keeps its size.
            remaining.append([[Edit(kind, site.offset, site.text, *valid[text]) for text in texts
                               if text in valid and len(valid[text][1]) == 2 * site.size]
                              for kind, texts in kinds.items()])
            yield from take(remaining[-1])
    while any(map(any, remaining)):
        for choices in remaining:
            yield from take(choices)
