"""Pseudo-random inputs that are the same on every version of Python and NumPy."""

import hashlib
import math


class Inputs:
    def __init__(self, seed: str) -> None:
        self._seed = seed
        self._draws = 0

    def between(self, low: int, high: int) -> int:
        """One integer; both ends are included."""
        self._draws += 1
        digest = hashlib.sha256(f"{self._seed} {self._draws}".encode()).digest()
        return low + int.from_bytes(digest, "little") % (high - low + 1)

    def integers(self, count: int, low: int, high: int) -> list[int]:
        return [self.between(low, high) for _ in range(count)]

    def unsigned(self, count: int, bits: int = 32) -> list[int]:
        return self.integers(count, 0, (1 << bits) - 1)

    def signed(self, count: int, bits: int = 32) -> list[int]:
        return self.integers(count, -(1 << (bits - 1)), (1 << (bits - 1)) - 1)

    def of_any_length(self, count: int, bits: int = 64) -> list[int]:
        """Positive integers whose highest set bit is equally likely to be anywhere."""
        tops = self.integers(count, 0, bits - 1)
        return [self.between(1 << top, (2 << top) - 1) for top in tops]

    def eighths(self, count: int, bound: int) -> list[float]:
        """Multiples of 1/8 within +-bound: short sums of their products are exact in any order."""
        return [value / 8 for value in self.integers(count, -8 * bound, 8 * bound)]

    def floats(self, count: int, precision: int, exponents: tuple[int, int]) -> list[float]:
        """Numbers of either sign that use all `precision` bits of a significand."""
        one = 1 << (precision - 1)
        return [math.ldexp(significand / one, self.between(*exponents)) * (-1) ** self.between(0, 1)
                for significand in self.integers(count, one, 2 * one - 1)]
