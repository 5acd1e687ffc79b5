"""The Vulkan shaders with subgroup operations. Each gives these results for any subgroup size from 8 up."""

from .case import Case, model
from .numeric import chunks

LOCAL_SIZE = 128


@model("vulkan/subgroup-scan")
def subgroup_scan(case: Case) -> None:
    tiles = chunks(case.give("in", case.random.signed(case.blocks * LOCAL_SIZE)), LOCAL_SIZE)
    case.expect("out", [value for tile in tiles for i in range(LOCAL_SIZE)
                        for value in (sum(tile[:i]), max(tile[:i + 1]))])


@model("vulkan/subgroup-compact")
def subgroup_compact(case: Case) -> None:
    tiles = chunks(case.give("in", case.random.unsigned(case.blocks * LOCAL_SIZE)), LOCAL_SIZE)
    kept = [[value for value in tile if value % 3 == 0] for tile in tiles]
    case.expect("out", [value for some in kept for value in some + [0] * (LOCAL_SIZE - len(some))])
    case.expect("counts", [len(some) for some in kept])


@model("vulkan/subgroup-shuffle")
def subgroup_shuffle(case: Case) -> None:
    out = []
    for eight in chunks(case.give("in", case.random.unsigned(LOCAL_SIZE)), 8):
        for lane, value in enumerate(eight):
            out += [sum(eight), eight[value % 8], eight[lane - 2] if lane >= 2 else 0,
                    eight[lane ^ 3] - eight[lane & 4 | 1]]
    case.expect("out", out)


@model("vulkan/subgroup-waterfall")
def subgroup_waterfall(case: Case) -> None:
    values = case.give("in", case.random.integers(case.blocks * LOCAL_SIZE, 0, 999))
    by_key = [[value for value in values if value % 8 == key] for key in range(8)]
    case.expect("sums", [sum(some) for some in by_key])
    case.expect("flags", [(min(some) < 20) + 2 * (max(some) >= 980) for some in by_key])
