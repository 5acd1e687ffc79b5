"""Sorting."""

from .case import Case, model
from .numeric import chunks


@model("hip/sort-bitonic")
def sort_bitonic(case: Case) -> None:
    extremes = [2**31 - 1, -2**31, 0, -1, 0]
    keys = case.give("keys", extremes + case.random.signed(case.integer("n") - len(extremes)))
    case.expect("keys", [key for tile in chunks(keys, case.block_size) for key in sorted(tile)])


@model("hip/sort-radix")
def sort_radix(case: Case) -> None:
    distinct = case.random.unsigned(case.block_size, 16)
    repeated = [key & 0x8421 for key in case.random.unsigned(case.block_size, 16)]
    keys = case.give("keys", distinct + repeated)
    pairs = [pair for tile in chunks(keys, case.block_size) for pair in sorted(zip(tile, range(len(tile))))]
    case.expect("keys", [key for key, _ in pairs])
    case.expect("origins", [origin for _, origin in pairs])


@model("hip/median-filter")
def median_filter(case: Case) -> None:
    max_radius = 20
    values = case.give("in", case.random.signed(case.integer("n"), 16))
    requested = case.give("radii", case.random.integers(len(values), 0, max_radius + 3))
    radii = [min(radius, max_radius) for radius in requested]
    windows = [sorted(values[max(i - radius, 0):i + radius + 1]) for i, radius in enumerate(radii)]
    case.expect("out", [window[len(window) // 2] for window in windows])
