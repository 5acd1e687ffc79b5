"""C's integer and floating-point rules, on Python's numbers."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def unsigned(value: int, bits: int = 32) -> int:
    return value % (1 << bits)


def signed(value: int, bits: int = 32) -> int:
    half = 1 << (bits - 1)
    return unsigned(value + half, bits) - half


def clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)


def rotate_left(word: int, distance: int) -> int:
    distance %= 32
    return unsigned(word << distance | word >> (32 - distance))


def truncating_divmod(dividend: int, divisor: int) -> tuple[int, int]:
    quotient = int(Fraction(dividend, divisor))
    return quotient, dividend - quotient * divisor


def to_f16(value: float) -> float:
    with np.errstate(all="ignore"):
        return float(np.float16(value))


def to_f32(value: float) -> float:
    with np.errstate(all="ignore"):
        return float(np.float32(value))


def to_precision(value: float, bits: int) -> float:
    """Rounds once, to nearest even, to a significand of `bits` bits and an unbounded exponent."""
    if value == 0 or not math.isfinite(value):
        return value
    unit = Fraction(2) ** (math.frexp(value)[1] - bits)
    return float(round(Fraction(value) / unit) * unit)


def to_bf16(value: float) -> float:
    return to_precision(value, 8)


def chunks(values: Sequence[T], size: int) -> list[Sequence[T]]:
    return [values[start:start + size] for start in range(0, len(values), size)]
