"""The kernels on which the gcn passes fire. The IR, HIP and Vulkan cases of a folder share its data."""

from .case import Case, model
from .numeric import chunks, unsigned

LANES = range(64)


@model("regseq-phi/pairs")
def pairs(case: Case) -> None:
    cells = case.give("cells", case.random.unsigned(2 * len(LANES)))
    total = case.integer("b") + case.integer("c")
    assert case.integer("b") >= 8
    case.expect("cells", [total, case.integer("a")] * len(LANES))
    case.expect("notes", [word for old_low in cells[::2] for word in (old_low, total)])


@model("uniform-phi/horner")
def horner(case: Case) -> None:
    rows = range(case.integer("n"))
    case.give("rows", case.random.unsigned(len(rows) * len(LANES)))
    value = len(rows)
    for row in reversed(rows):
        value = (value * 31 ^ (case.integer("seed") if row == rows[-1] else 9)) + row
    case.expect("rows", [value if row == 0 else 9 for row in rows for _ in LANES])
    case.expect("out", [case.integer("start") * 3**(len(rows) - row) + lane for row in rows for lane in LANES])


@model("sink-exec/vote")
def vote(case: Case) -> None:
    # Any four lanes in a row have a large value, so the width of a wave does not matter.
    lows = [case.random.between(*((6000, 9000) if lane % 4 == 3 else (0, 2000))) for lane in LANES]
    values = case.give("in", [high << 32 | low for high, low in zip(case.random.unsigned(len(LANES)), lows)])
    mixed = [value ^ case.integer("key") for value in values]
    case.expect("out", [value if unsigned(value, 32) < 1000 else 0 for value in mixed])
    case.expect("any", [2 if unsigned(value, 32) < 1000 else 0 for value in mixed])


def count_down(case: Case, fewest_trips: int) -> None:
    results = []
    for lane, trips in enumerate(case.give("trips", case.random.integers(len(LANES), fewest_trips, 4))):
        total = 1
        for left in range(trips, 0, -1):
            total = total * (lane ^ 85) + left
        results.append(total - (lane ^ 85))
    case.expect("out", results)


@model("sink-exec/skipped-loop")
def skipped_loop(case: Case) -> None:
    count_down(case, fewest_trips=0)


@model("sink-exec/do-while")
def do_while(case: Case) -> None:
    count_down(case, fewest_trips=1)


@model("sink-exec/last-trip")
def last_trip(case: Case) -> None:
    values = case.give("in", case.random.unsigned(2 * len(LANES)))
    case.expect("out", [payload ^ (lock % 16 or 16) for lock, payload in chunks(values, 2)])


@model("xnor/mix")
def mix(case: Case) -> None:
    values = case.give("in", case.random.unsigned(len(LANES), 64))
    case.expect("narrow", [~(value ^ case.integer("salt")) * ~(value ^ lane) for lane, value in enumerate(values)])
    case.expect("wide", [~(value ^ case.integer("key")) for value in values])


@model("xnor/few-lanes")
def few_lanes(case: Case) -> None:
    salt = case.integer("salt")
    case.expect("out", [(~(lane ^ salt) if lane < case.integer("n") else lane) + salt
                        for lane in range(case.block_size)])


@model("xnack-clause/chase")
def chase(case: Case) -> None:
    (bias,) = case.give("bias", [40])
    a, b = (case.give(name, case.random.unsigned(len(LANES), 12)) for name in "ab")
    case.expect("out", [a[lane ^ 1] * b[lane ^ 1] + case.entries["list"]["data"][-1] + bias for lane in LANES])
