"""Reductions, prefix sums and compaction."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import xor

from .case import Case, model
from .numeric import chunks

WAVE_SIZE = 64


def grid_stride_shares(case: Case, values: Sequence[int]) -> list[list[int]]:
    """The values that each block visits in a grid-stride loop."""
    tiles = chunks(values, case.block_size)
    return [[value for tile in tiles[block::case.blocks] for value in tile] for block in range(case.blocks)]


def exclusive_sums(tiles: Sequence[Sequence[int]]) -> list[int]:
    return [total for tile in tiles for total in accumulate(tile[:-1], initial=0)]


@model("hip/reduce-sum")
def reduce_sum(case: Case) -> None:
    values = case.give("in", case.random.signed(case.integer("n")))
    case.expect("sums", [sum(share) for share in grid_stride_shares(case, values)])


@model("opencl/dot-product")
def dot_product(case: Case) -> None:
    a = case.give("a", [-32768] + case.random.signed(case.integer("n") - 1, 16))
    b = case.give("b", [-32768] + case.random.signed(case.integer("n") - 1, 16))
    shares = grid_stride_shares(case, [x * y for x, y in zip(a, b)])
    case.expect("sums", [sum(share) for share in shares])
    case.expect("peaks", [max(abs(product) for product in share) for share in shares])


@model("hip/reduce-argmax")
def reduce_argmax(case: Case) -> None:
    columns = case.integer("columns")
    tied, last_wins, negative = (case.random.eighths(columns, 50) for _ in range(3))
    tied[70] = tied[100] = tied[130] = 60.0
    last_wins[-1] = 51.0
    rows = [tied, last_wins, [value - 100 for value in negative], [-math.inf] * columns]
    case.give("in", [value for row in rows for value in row])
    case.expect("maxima", [max(row) for row in rows])
    case.expect("positions", [row.index(max(row)) for row in rows])


@model("hip/scan-blelloch")
def scan_blelloch(case: Case) -> None:
    tiles = chunks(case.give("in", case.random.unsigned(case.integer("n"))), 2 * case.block_size)
    case.expect("out", exclusive_sums(tiles))
    case.expect("totals", [sum(tile) for tile in tiles])


@model("hip/scan-dpp")
def scan_dpp(case: Case) -> None:
    n = case.integer("n")
    values = case.give("in", case.random.unsigned(n))
    waves = chunks(values, WAVE_SIZE)
    case.expect("prefixes", exclusive_sums(waves))
    case.expect("totals", [sum(wave) for wave in waves])
    case.expect("quad_maxima", [max(quad) for quad in chunks(values, 4) for _ in quad])
    padded = values + [0] * (-n % WAVE_SIZE)
    case.expect("mirrored", [value for half_wave in chunks(padded, 32) for value in half_wave[::-1]][:n])


@model("hip/scan-segmented")
def scan_segmented(case: Case) -> None:
    n = case.integer("n")
    values = case.give("in", case.random.unsigned(n, 64))
    span = 32
    # The second span is one whole segment.
    heads = case.give("heads", [int(case.random.between(0, 6) == 0 and i // span != 1)
                                for i in range(n)])
    sums: list[int] = []
    for i, value in enumerate(values):
        sums.append(value if heads[i] or i % span == 0 else sums[-1] + value)
    case.expect("sums", sums)
    case.expect("group_parity", [reduce(xor, group) for group in chunks(values, 16)])


@model("hip/compact-ballot")
def compact_ballot(case: Case) -> None:
    n = case.integer("n")
    values = case.random.signed(n)
    # The first block's partial wave keeps everything, and the next wave nothing.
    for i in range(2 * WAVE_SIZE, case.block_size):
        values[i] = -abs(values[i])
    for i in range(case.block_size, case.block_size + WAVE_SIZE):
        values[i] = abs(values[i])
    blocks = chunks(case.give("in", values) + [0] * (-n % case.block_size), case.block_size)
    kept = [[value for value in block if value < 0] for block in blocks]
    case.expect("out", [value for part in kept for value in part + [0] * (case.block_size - len(part))])
    case.expect("counts", [len(part) for part in kept])
    waves = [wave for block in blocks for wave in chunks(block, WAVE_SIZE)]
    case.expect("votes", [(min(wave) < 0) + (max(wave) < 0) for wave in waves])
