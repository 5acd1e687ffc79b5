"""The Vulkan shaders that use no subgroup operations."""

import math
import zlib
from functools import reduce
from itertools import accumulate, product
from operator import xor

from .case import Case, model
from .numeric import chunks, clamp, signed, truncating_divmod, unsigned


@model("vulkan/saxpy")
def saxpy(case: Case) -> None:
    xs = case.give("x", case.random.eighths(192, 50))
    ys = case.give("y", case.random.eighths(192, 50))
    n = case.integer("n")
    case.expect("y", [case.real("a") * x + y for x, y in zip(xs[:n], ys)] + ys[n:])


@model("vulkan/integer-functions")
def integer_functions(case: Case) -> None:
    def results(a: int, b: int) -> list[int]:
        offset, width = b & 15, (a & 15) + 1
        field = (1 << width) - 1 << offset
        counts = a.bit_count() + 64 * (b.bit_length() - 1) + 4096 * ((b & -b).bit_length() - 1)
        return [a * b >> 32, a * b, a + b + (a + b >> 32), a // b, a % b,
                truncating_divmod(signed(a), b >> 1 | 1)[0], counts, int(f"{a:032b}"[::-1], 2),
                signed(a >> offset, width), a & ~field | b << offset & field]

    pairs = list(zip(case.random.unsigned(64), case.random.of_any_length(64, 32)))
    case.give("pairs", [word for pair in pairs for word in pair])
    case.expect("out", [word for a, b in pairs for word in results(a, b)])


@model("vulkan/collatz")
def collatz(case: Case) -> None:
    out = []
    for start in case.give("starts", [1] + case.random.integers(127, 2, 5000)):
        path = [start]
        while path[-1] != 1:
            path.append(3 * path[-1] + 1 if path[-1] % 2 else path[-1] // 2)
        out += [len(path) - 1, max(path)]
    case.expect("out", out)


@model("vulkan/stack-machine")
def stack_machine(case: Case) -> None:
    def interpret(lane: int, program: list[int]) -> int:
        stack, top, at = [lane, 1, 2, 3], 0, -1
        while (at := at + 1) < len(program):
            operand, opcode = divmod(program[at], 8)
            if opcode == 3 and operand % 2 == 0:
                continue
            if opcode == 4 and stack[top] % 4 == 0:
                return ~stack[top]
            top = (top + (opcode == 0)) % 4
            at += opcode == 3
            if opcode < 2:
                stack[top] += operand
            elif opcode == 2:
                stack[top] *= operand | 1
            elif opcode > 4:
                stack[top] ^= stack[operand % 4] >> 1
            stack[0] += at
            stack = [unsigned(word) for word in stack]
        return reduce(xor, stack)

    programs = chunks(case.give("programs", case.random.unsigned(64 * 16, 16)), 16)
    case.expect("out", [interpret(lane, list(program)) for lane, program in enumerate(programs)])


@model("vulkan/reduce-shared")
def reduce_shared(case: Case) -> None:
    tiles = chunks(case.give("in", case.random.signed(900)), 128)
    case.expect("sums", [sum(sum(tile) for tile in tiles[group::case.blocks]) for group in range(case.blocks)])


@model("vulkan/scan-shared")
def scan_shared(case: Case) -> None:
    values = case.give("in", case.random.unsigned(192))
    case.expect("out", [total for tile in chunks(values, 96) for total in accumulate(tile)])


@model("vulkan/histogram")
def histogram(case: Case) -> None:
    values = case.give("in", case.random.signed(384))
    case.expect("bins", [sum(value % 32 == bucket for value in values) for bucket in range(32)])
    case.give("extremes", [0, 0, 0, 1])
    case.expect("extremes", [min(values), max(values), reduce(xor, values),
                             math.prod(value | 1 for value in values[::32])])


@model("vulkan/matmul-tiled")
def matmul_tiled(case: Case) -> None:
    size, depth = 2 * case.integer("tile"), case.integer("depth")
    rows = chunks(case.give("a", case.random.eighths(size * depth, 4)), depth)
    b = case.give("b", case.random.eighths(depth * size, 4))
    case.expect("c", [case.real("scale") * sum(x * y for x, y in zip(row, b[column::size])) + 1000
                      for row in rows for column in range(size)])


@model("vulkan/grid-3d")
def grid_3d(case: Case) -> None:
    def digits(x: int, y: int, z: int) -> int:
        return x | y << 3 | z << 5

    case.expect("out", [digits(x % 5, y, z % 4) | digits(x // 5, 0, z // 4) << 8 | digits(2, 1, 3) << 16
                        | (z % 4 * 20 + y * 5 + x % 5) << 24 for z, y, x in product(range(12), range(4), range(10))])


@model("vulkan/crc-table")
def crc_table(case: Case) -> None:
    messages = chunks(case.give("in", case.random.unsigned(256)), 4)
    case.expect("out", [zlib.crc32(b"".join(word.to_bytes(4, "little") for word in words)) for words in messages])


@model("vulkan/private-sort")
def private_sort(case: Case) -> None:
    out = []
    for seed in case.give("seeds", case.random.unsigned(64)):
        states = [seed]
        for _ in range(40 + seed % 41):
            states.append(unsigned(states[-1] * 1664525 + 1013904223))
        ordered = sorted(states[1:])
        out += [ordered[len(ordered) // 2], sum(i * value for i, value in enumerate(ordered))]
    case.expect("out", out)


@model("vulkan/uniform-filter")
def uniform_filter(case: Case) -> None:
    samples = case.give("in", case.random.eighths(128, 8))
    taps = case.give("taps", case.random.eighths(24, 4))
    # In std140 each float of an array takes the room of four.
    weights, biases = taps[:8], taps[8::4]
    case.expect("out", [1000 + biases[i % 4] + sum(weight * samples[clamp(i + tap - 3, 0, 127)]
                                                   for tap, weight in enumerate(weights)) for i in range(128)])


@model("vulkan/bitonic-sort")
def bitonic_sort(case: Case) -> None:
    case.expect("keys", sorted(case.give("keys", case.random.signed(256))))


@model("vulkan/integers-64")
def integers_64(case: Case) -> None:
    out = []
    for x, y in chunks(case.give("pairs", case.random.of_any_length(128)), 2):
        mixed = x
        for i in range(case.integer("rounds")):
            mixed = unsigned((mixed ^ mixed >> y % 64) * case.integer("multiplier") + i, 64)
        out += [mixed, mixed // y, signed(mixed, 64) >> x % 64]
    case.expect("out", out)


@model("vulkan/doubles")
def doubles(case: Case) -> None:
    out = []
    for x in case.give("in", case.random.floats(64, 53, (-3, 8))):
        total = 1.0
        for k in range(2, 7):
            total = total * x + k
        out += [total, math.floor(x) + math.trunc(x) + 0.5]
    case.expect("out", out)


@model("vulkan/narrow-types")
def narrow_types(case: Case) -> None:
    octets = case.give("bytes", case.random.unsigned(64, 8))
    shorts = case.give("shorts", case.random.signed(64, 16))
    halves = chunks(case.give("halves", [value / 4 for value in case.random.integers(128, -16, 16)]), 2)
    case.expect("out_bytes", [octets[i] * octets[63 - i] + (max(shorts[i], shorts[i ^ 1]) >> 5) for i in range(64)])
    case.expect("out_halves", [x * y + bias for x, y in halves for bias in (20, 30)])


@model("vulkan/math-functions")
def math_functions(case: Case) -> None:
    out = []
    for x in case.give("in", case.random.floats(64, 20, (-2, 0))):
        size = abs(x) + 1
        out += [math.sin(x) + 2 * math.cos(x), math.exp(x), math.log(size), math.sqrt(size),
                x / size + size ** -0.5, math.hypot(x, size, 1)]
    case.expect("out", out)


@model("vulkan/descriptor-sets")
def descriptor_sets(case: Case) -> None:
    sources = [case.give(name, case.random.unsigned(count))
               for name, count in (("first", 7), ("second", 33), ("third", 16))]
    stride = case.entries["step"]["data"][0]
    case.expect("out", [values[lane * stride % len(values)] + len(values) for values in sources for lane in range(32)])


@model("vulkan/push-table")
def push_table(case: Case) -> None:
    columns, offsets = chunks(case.entries["transform"]["value"], 3), case.entries["offsets"]["value"]
    points = chunks(case.give("in", case.random.eighths(192, 8)), 3)
    case.expect("out", [sum(column[row] * x for column, x in zip(columns, point)) + offsets[i % 8]
                        for i, point in enumerate(points) for row in range(3)])


@model("vulkan/buffer-references")
def buffer_references(case: Case) -> None:
    rows = [case.give("first", case.random.unsigned(32)), case.give("second", case.random.unsigned(36))[4:]]
    case.expect("out", [rows[i % 2][i // 2] + i for i in range(64)])
