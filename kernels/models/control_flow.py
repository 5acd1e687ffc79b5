"""Divergent loops, switches and calls."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate, combinations

from .case import Case, model
from .numeric import chunks, rotate_left, signed, unsigned


@model("hip/collatz")
def collatz(case: Case) -> None:
    pointed = [1, 2, 27, 0x80000000, 0xffffffff]
    starts = case.give("starts", pointed + case.random.of_any_length(case.integer("n") - len(pointed), 20))
    paths = [[start] for start in starts]
    for path in paths:
        while path[-1] != 1 and len(path) <= case.integer("limit"):
            path.append(3 * path[-1] + 1 if path[-1] % 2 else path[-1] // 2)
    case.expect("steps", [len(path) - 1 if path[-1] == 1 else -1 for path in paths])
    case.expect("peaks", [max(path) for path in paths])


@model("hip/string-search")
def string_search(case: Case) -> None:
    def spell(alphabet: bytes, size: int) -> bytes:
        return bytes(alphabet[index] for index in case.random.integers(size, 0, len(alphabet) - 1))

    text = spell(b"ab\xe9", case.integer("text_size"))
    sizes = case.random.integers(case.integer("n") - 1, 0, 8)
    patterns = [text[-9:]] + [spell(b"ab\xe9?", size) for size in sizes]
    case.give("text", list(text))
    case.give("patterns", list(b"".join(patterns)))
    case.give("pattern_starts", accumulate((len(pattern) for pattern in patterns), initial=0))
    matches = [re.search(pattern.replace(b"?", b"."), text) for pattern in patterns]
    case.expect("positions", [match.start() if match else -1 for match in matches])


SWAP, SKIP_IF_ODD, HALT = 6, 7, 10
ARITHMETIC: dict[int, Callable[[int, int], int]] = {
    0: lambda target, operand: target + operand,
    1: lambda target, operand: target - operand,
    2: lambda target, operand: target * (operand | 1),
    3: lambda target, operand: target ^ operand,
    4: rotate_left,
    5: lambda target, operand: min(target, operand),
    8: lambda target, _: signed(-target) // 2,
    9: lambda target, _: signed(target) // 2,
}


def interpret(code: Sequence[int], initial: Sequence[int]) -> list[int]:
    registers = list(initial)
    instructions = iter(code)
    for instruction in instructions:
        opcode, target, source = instruction // 16, instruction // 4 % 4, instruction % 4
        if opcode == HALT:
            break
        if opcode == SWAP:
            registers[target], registers[source] = registers[source], registers[target]
        elif opcode == SKIP_IF_ODD:
            if registers[source] % 2:
                next(instructions, None)
        elif opcode in ARITHMETIC:
            registers[target] = unsigned(ARITHMETIC[opcode](registers[target], registers[source]))
        else:
            registers[target] = unsigned(registers[target] + instruction)
    return registers


@model("hip/bytecode-switch")
def bytecode_switch(case: Case) -> None:
    code = case.give("code", case.random.integers(case.integer("code_size"), 0, 0xcf))
    files = chunks(case.give("registers", case.random.unsigned(4 * case.integer("n"))), 4)
    case.expect("registers", [value for i, file in enumerate(files)
                              for value in interpret(code[3 * i:], file)])


@model("hip/calls-noinline")
def calls_noinline(case: Case) -> None:
    def evaluate(seed: int, degree: int) -> int:
        terms = [signed(seed >> power, 8) for power in range(degree + 1)]
        value: int = sum(term * (-3) ** power for power, term in enumerate(terms))
        if seed < 0:
            second_degree = sum(term < 0 for term in terms) // 2
            value -= sum(term * 5**power for power, term in enumerate(terms[:second_degree + 1]))
        return value + seed

    seeds = case.give("in", case.random.signed(case.integer("n")))
    case.expect("out", [evaluate(seed, i % 20) for i, seed in enumerate(seeds)])


@model("hip/recursion")
def recursion(case: Case) -> None:
    n, window = case.integer("n"), 6
    weights = case.give("weights", case.random.integers(n + window - 1, 1, 5))
    targets = case.give("targets", case.random.integers(n, -1, 16))
    case.expect("counts", [sum(sum(subset) == target for size in range(window + 1)
                               for subset in combinations(weights[i:i + window], size))
                           for i, target in enumerate(targets)])


@model("hip/calls-indirect")
def calls_indirect(case: Case) -> None:
    def operate(operation: int, a: int, b: int) -> int:
        return unsigned((a + b, max(a, b), a * 31 ^ b, abs(a - b))[operation])

    values = case.give("in", case.random.unsigned(case.integer("n")))
    choices = case.give("choices", case.random.integers(len(values), 0, 7))
    results = []
    for i, (value, choice) in enumerate(zip(values, choices)):
        area = (value // 2**16) * (value % 2**16) if choice < 4 else sum(range(value % 2**12 + 1))
        results.append(operate(case.integer("final_operation"), operate(choice % 4, area, value), i))
    case.expect("out", results)
