"""Floating-point formats, conversions, division and the math library."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from .case import Case, model
from .numeric import chunks, signed, to_bf16, to_f16, to_f32, to_precision, unsigned


@model("hip/softmax")
def softmax(case: Case) -> None:
    rows, columns = case.integer("rows"), case.integer("columns")
    # The offsets would overflow or underflow exp if the row's maximum were not taken off.
    offsets = (0, 500, -500)
    logits = case.give("logits", [value + offsets[row] for row in range(rows)
                                  for value in case.random.eighths(columns, 3)])
    weights = [[math.exp(value - max(row)) for value in row] for row in chunks(logits, columns)]
    case.expect("out", [weight / math.fsum(row) for row in weights for weight in row])


@model("hip/layer-norm")
def layer_norm(case: Case) -> None:
    columns = case.integer("columns")
    values = case.give("in", [value + 3 for value in case.random.eighths(case.blocks * columns, 20)])
    gains = case.give("gains", case.random.eighths(columns, 2))
    biases = case.give("biases", case.random.eighths(columns, 2))
    results: list[float] = []
    for row in chunks(values, columns):
        mean = math.fsum(row) / columns
        deviation = math.sqrt(math.fsum((x - mean) ** 2 for x in row) / columns + case.real("epsilon"))
        results += [(x - mean) / deviation * gain + bias for x, gain, bias in zip(row, gains, biases)]
    case.expect("out", results)


@model("hip/half-arithmetic")
def half_arithmetic(case: Case) -> None:
    count = 2 * case.integer("pairs")
    x = case.give("x", [2.0**-24, 65504.0, 0.0, -0.0] + case.random.floats(count - 4, 11, (-11, 9)))
    y = case.give("y", [0.75, -(2.0**-20), -3.0, 0.0] + case.random.floats(count - 4, 11, (-11, 9)))
    case.expect("axpy", [to_f16(case.real("alpha") * a + b) for a, b in zip(x, y)])
    case.expect("products", [to_f16(a * b) for a, b in zip(x, y)])
    case.expect("crossed", [to_f16(a + y[i ^ 1]) for i, a in enumerate(x)])
    case.expect("gaps", [to_f16(abs(a - b)) for a, b in zip(x[::2], y[1::2])])


@model("hip/bf16-scale")
def bf16_scale(case: Case) -> None:
    pairs = case.integer("pairs")
    # Times 1.5, the first two lie halfway between neighbours: one rounds up and one down.
    pointed = [129.0, 131.0, math.inf, -0.0, math.nan, 255.0]
    values = case.give("in", pointed + case.random.floats(2 * pairs - len(pointed), 8, (-20, 20)))
    scales = case.give("scales", [1.5, 2.0, 1 + 2**-8] + case.random.floats(pairs - 3, 24, (-20, 20)))
    case.expect("out", [to_bf16(to_f32(value * scales[i // 2])) for i, value in enumerate(values)])


def whole_numbers_near(value: float) -> list[float]:
    """The results of floor, ceil, trunc, rint, and round plus zero."""
    half_away_from_zero = math.floor(abs(Fraction(value)) + Fraction(1, 2))
    wholes = (math.floor(value), math.ceil(value), math.trunc(value), round(value), half_away_from_zero)
    *directed, nearest = (math.copysign(whole, value) for whole in wholes)
    return [*directed, nearest + 0.0]


@model("hip/conversions")
def conversions(case: Case) -> None:
    n = case.integer("n")
    halfway = [0.5, -0.5, 1.5, 2.5, -2.5, 0.5 - 2**-25, 2**23 - 0.5, 2.0**31 - 128, -0.0]
    floats = case.give("floats", halfway + case.random.floats(n - len(halfway), 24, (-3, 30)))
    ties = [1 + 2**-24, 1 + 3 * 2**-24, 1 + 2**-24 + 2**-52, -(2.0**63), 2.0**-140, -0.75]
    doubles = case.give("doubles", ties + case.random.floats(n - len(ties), 53, (-3, 62)))
    # Going through a double would round the last of these the wrong way.
    edges = [0, -1, -2**63, 2**63 - 1, 2**24 + 1, 2**53 + 1, 2**60 + 2**36 + 1]
    others = [value * (-1) ** i for i, value in enumerate(case.random.of_any_length(n - len(edges), 63))]
    integers = case.give("integers", edges + others)

    case.expect("rounded", [whole for value in floats for whole in whole_numbers_near(value)])
    case.expect("truncated", [int(value) for single, wide in zip(floats, doubles)
                              for value in (single, 2 * abs(single), single * 2**20, wide, wide / 2**32)])
    to_float: list[float] = []
    to_double: list[float] = []
    for single, wide, integer in zip(floats, doubles, integers):
        readings = (signed(integer), unsigned(integer), integer, unsigned(integer, 64))
        to_float += [to_precision(reading, 24) for reading in readings] + [to_f32(wide)]
        to_double += [float(signed(integer)), float(integer), float(unsigned(integer, 64)), single]
    case.expect("to_float", to_float)
    case.expect("to_double", to_double)


def divide_and_root(case: Case, precision: int, max_exponent: int, narrow: Callable[[float], float]) -> None:
    """A double has over twice a float's precision, so rounding its quotient or root again is harmless."""
    huge = math.ldexp(1.75, max_exponent)
    smallest_normal = math.ldexp(1, 1 - max_exponent)
    subnormal = math.ldexp(11, 2 - max_exponent - precision)
    pointed = [(1.0, 3.0), (0.0, -5.0), (-7.0, 0.0), (0.0, 0.0), (math.inf, 2.0), (3.0, -math.inf),
               (huge, 0.25), (huge, huge), (3.0, huge), (smallest_normal, 3.0), (subnormal, smallest_normal),
               (subnormal, -subnormal), (smallest_normal, huge), (49.0, 7.0)]
    count = case.integer("n") - len(pointed)
    exponents = (-max_exponent // 2, max_exponent // 2)
    a = case.give("a", [pair[0] for pair in pointed] + case.random.floats(count, precision, exponents))
    b = case.give("b", [pair[1] for pair in pointed] + case.random.floats(count, precision, exponents))
    with np.errstate(all="ignore"):
        case.expect("quotients", [narrow(quotient) for quotient in np.divide(a, b)])
    case.expect("roots", [narrow(math.sqrt(abs(value))) for value in a])


@model("hip/divide-sqrt-f32")
def divide_sqrt_f32(case: Case) -> None:
    divide_and_root(case, 24, 127, to_f32)


@model("hip/divide-sqrt-f64")
def divide_sqrt_f64(case: Case) -> None:
    divide_and_root(case, 53, 1023, float)


def math_calls(case: Case, precision: int) -> None:
    n = case.integer("n")
    x = case.give("x", [0.0, 1.0, -2.0] + case.random.floats(n - 3, precision, (-4, 2)))
    bases = case.give("bases", [abs(base) for base in case.random.floats(n, precision, (-6, 6))])
    large_angles = case.random.floats(9, precision, (17, 90))
    angles = case.give("angles", large_angles + case.random.floats(n - 9, precision, (-3, 8)))
    results = {"exps": map(math.exp, x), "logs": map(math.log, bases), "sines": map(math.sin, angles),
               "powers": map(math.pow, bases, x), "erfs": map(math.erf, x)}
    for name, values in results.items():
        # The last digits are dropped because they depend on the host's math library.
        case.expect(name, [float(f"{value:.14g}") for value in values])


@model("hip/math-f32")
def math_f32(case: Case) -> None:
    math_calls(case, 24)


@model("hip/math-f64")
def math_f64(case: Case) -> None:
    math_calls(case, 53)
