"""Dense and sparse products, and a transpose."""

from collections.abc import Sequence
from itertools import accumulate

from .case import Case, model
from .numeric import chunks, clamp


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    return sum((x * y for x, y in zip(a, b, strict=True)), 0.0)


@model("hip/gemm-tiled")
def gemm_tiled(case: Case) -> None:
    rows, columns, depth = (case.integer(name) for name in ("rows", "columns", "depth"))
    a = case.give("a", case.random.eighths(rows * depth, 8))
    b = case.give("b", case.random.eighths(depth * columns, 8))
    c = case.give("c", case.random.eighths(rows * columns, 8))
    product = [dot(row, b[column::columns]) for row in chunks(a, depth) for column in range(columns)]
    case.expect("c", [case.real("alpha") * new + case.real("beta") * old for new, old in zip(product, c)])


@model("hip/gemv-batched")
def gemv_batched(case: Case) -> None:
    rows, columns = case.integer("rows"), case.integer("columns")
    size = rows * columns
    # Large enough that the sums are exact in a double but not in a float.
    a0 = case.give("a0", case.random.eighths(size, 2**20))
    a2, a1 = chunks(case.give("a12", case.random.eighths(2 * size, 2**20)), size)
    x = case.give("x", case.random.eighths(2 * columns, 2**20))

    def multiply(column_major: Sequence[float], start: int) -> list[float]:
        return [dot(column_major[row::rows], x[start:start + columns]) for row in range(rows)]

    case.expect("y01", multiply(a0, 0) + multiply(a1, 1))
    case.expect("y2", multiply(a2, columns))


@model("hip/gemv-int8")
def gemv_int8(case: Case) -> None:
    rows, columns, shift = (case.integer(name) for name in ("rows", "columns", "shift"))
    activations = case.give("activations", [-128, 127] + case.random.signed(columns - 2, 8))
    largest = [-128 if value < 0 else 127 for value in activations]
    smallest = [~weight for weight in largest]
    weights = case.give("weights", largest + smallest + case.random.signed((rows - 2) * columns, 8))
    sums = [int(dot(row, activations)) for row in chunks(weights, columns)]
    case.expect("sums", sums)
    scaled = [(total * case.integer("multiplier") + 2**shift // 2) // 2**shift for total in sums]
    case.expect("out", [clamp(value, -128, 127) for value in scaled])


@model("hip/transpose")
def transpose(case: Case) -> None:
    columns = case.integer("columns")
    matrix = case.give("in", case.random.unsigned(case.integer("rows") * columns, 16))
    case.expect("out", [value for column in range(columns) for value in matrix[column::columns]])


@model("hip/spmv-csr")
def spmv_csr(case: Case) -> None:
    rows = case.integer("rows")
    lengths = case.random.integers(rows, 0, 7)
    lengths[37] = 41
    starts = case.give("row_starts", accumulate(lengths, initial=0))
    indices = case.give("column_indices", case.random.integers(starts[-1], 0, rows - 1))
    values = case.give("values", case.random.eighths(starts[-1], 16))
    x = case.give("x", case.random.eighths(rows, 16))
    gathered = [x[index] for index in indices]
    case.expect("y", [dot(values[start:end], gathered[start:end]) for start, end in zip(starts, starts[1:])])


@model("opencl/saxpy-vectors")
def saxpy_vectors(case: Case) -> None:
    scales: list[float] = case.entries["scales"]["value"]
    xs = case.give("x", case.random.eighths(4 * case.integer("n"), 100))
    ys = case.give("y", case.random.eighths(len(xs), 100))
    results: list[float] = []
    for x, y in zip(chunks(xs, 4), chunks(ys, 4)):
        sums = [scale * swizzled + addend for scale, swizzled, addend in zip(scales, x[::-1], y)]
        results += [dot(x, scales) if total < 0 else total for total in sums]
    case.expect("y", results)
