"""The kernels for instructions that only RDNA has."""

from itertools import combinations

from .case import Case, model
from .numeric import chunks, unsigned

TILE = 16


@model("rdna/row-permutes")
def row_permutes(case: Case) -> None:
    values = case.give("in", case.random.unsigned(case.blocks * case.block_size))
    selectors = values[1] << 32 | values[0]
    out = []
    for span in chunks(values, 32):
        for lane, value in enumerate(span):
            row, column = lane & 16, lane % 16
            following = span[row + (column + 1) % 16]
            out += [sum(span), value ^ span[row + 11], value - span[lane & 24 | [5, 7, 1, 3, 0, 6, 4, 2][lane % 8]],
                    span[row + 15 - column], span[(row ^ 16) + (selectors >> 4 * column & 15)],
                    0 if value % 3 == 0 else ~value if following % 3 == 0 else following]
    case.expect("out", out)


@model("rdna/wmma-gemm")
@model("rdna4/wmma-transposed")
def wmma_gemm(case: Case) -> None:
    size, depth = 2 * TILE, case.integer("depth")
    a = chunks(case.give("a", case.random.eighths(size * depth, 4)), depth)
    b = chunks(case.give("b", case.random.eighths(depth * size, 4)), size)
    case.expect("c", [sum(x * y for x, y in zip(row, column)) for row in a for column in zip(*b)])


@model("rdna/wmma-int8")
def wmma_int8(case: Case) -> None:
    weights = chunks(case.give("weights", case.random.signed(TILE * TILE, 8)), TILE)
    pixels = chunks(case.give("pixels", case.random.unsigned(TILE * TILE, 8)), TILE)
    bias = case.give("bias", case.random.signed(TILE, 20))
    products = [[sum(x * y for x, y in zip(row, column)) for column in pixels] for row in weights]
    case.expect("out", [product + start for row, start in zip(products, bias) for product in row])
    case.expect("dots", [products[i][i] for i in range(TILE)])


@model("rdna4/swmmac-int8")
def swmmac_int8(case: Case) -> None:
    depth = 4 * TILE
    choices = list(combinations(range(4), 2))
    places = [place for choice in case.random.integers(TILE * depth // 4, 0, 5) for place in choices[choice]]
    case.give("places", [sum(place << 2 * i for i, place in enumerate(some)) for some in chunks(places, 16)])
    weights = [0] * (TILE * depth)
    for n, kept in enumerate(case.give("weights", case.random.signed(len(places), 8))):
        weights[n // 2 * 4 + places[n]] = kept
    pixels = chunks(case.give("pixels", case.random.unsigned(TILE * depth, 8)), depth)
    bias = case.give("bias", case.random.signed(TILE, 20))
    case.expect("out", [start + sum(x * y for x, y in zip(row, column))
                        for row, start in zip(chunks(weights, depth), bias) for column in pixels])


@model("rdna/dual-issue")
def dual_issue(case: Case) -> None:
    out = []
    for x, y, z, w in chunks(case.give("points", case.random.eighths(4 * case.blocks * case.block_size, 20)), 4):
        for _ in range(case.integer("turns")):
            x, y, z, w = y * 3 + w, x - z, y if w > x else z / 2, x + 1.5
        out += [x, y, z, w]
    case.expect("out", out)


@model("rdna/register-halves")
def register_halves(case: Case) -> None:
    count = 5
    total = count * case.blocks * case.block_size
    shorts = [list(some) for some in chunks(case.give("shorts", case.random.unsigned(total, 16)), count)]
    halves = [list(some) for some in chunks(case.give("halves", case.random.eighths(total, 4)), count)]
    for s, h in zip(shorts, halves):
        for _ in range(s[0] % 4):
            for i in range(count):
                following = (i + 1) % count
                s[i] = unsigned(s[i] * 31 + (s[following] >> (i + 1)), 16)
                h[i] = h[i] + h[following] if s[i] >= 1 << 15 else -h[following]
    case.expect("shorts_out", [value for some in shorts for value in some])
    case.expect("halves_out", [value for some in halves for value in some])
