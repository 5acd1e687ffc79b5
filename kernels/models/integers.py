"""Narrow, wide and bitwise integer arithmetic."""

import zlib
from functools import reduce
from itertools import accumulate

from .case import Case, model
from .numeric import clamp, rotate_left, signed, truncating_divmod, unsigned


@model("hip/saturating")
def saturating(case: Case) -> None:
    n, opacity, gain = (case.integer(name) for name in ("n", "opacity", "gain"))
    a = case.give("a", [255, 0, 128, 255] + case.random.unsigned(4 * n - 4, 8))
    b = case.give("b", [255, 255, 127, 1] + case.random.unsigned(4 * n - 4, 8))
    left = case.give("left", [-32768, 32767] + case.random.signed(2 * n - 2, 16))
    right = case.give("right", [-1, 1] + case.random.signed(2 * n - 2, 16))
    case.expect("brighter", [clamp(x + y, 0, 255) for x, y in zip(a, b)])
    case.expect("darker", [clamp(x - y, 0, 255) for x, y in zip(a, b)])
    case.expect("blended", [round(y + (x - y) * opacity / 255) for x, y in zip(a, b)])
    case.expect("mixed", [clamp(x + y, -32768, 32767) for x, y in zip(left, right)])
    case.expect("amplified", [clamp(x * gain // 256 - y, -32768, 32767) for x, y in zip(left, right)])


def bit_results(index: int, word: int) -> list[int]:
    high, low = divmod(word, 2**32)
    bits = f"{word:064b}"[::-1]
    return [
        bits.count("1"),
        64 - word.bit_length(),
        bits.find("1") + 1,
        (bits[:32] + "1").find("1"),
        int(bits[:32], 2),
        int.from_bytes(high.to_bytes(4, "little"), "big"),
        rotate_left(low, index),
        signed(word, 64) >> index % 64,
        (low >> index % 32) % (1 << index % 13),
        signed(high >> 12, 11),
        low ^ (~high & 0xf00ff00f),
        int("".join(even + odd for even, odd in zip(bits[:16], bits[32:48]))[::-1], 2),
    ]


@model("hip/bit-tricks")
def bit_tricks(case: Case) -> None:
    pointed = [0, 1, 2**31, 2**32, 2**63, 2**64 - 1] + case.random.of_any_length(20)
    words = case.give("in", pointed + case.random.unsigned(case.integer("n") - len(pointed), 64))
    case.expect("out", [result for i, word in enumerate(words) for result in bit_results(i, word)])


def fnv_1a(string: bytes) -> int:
    basis, prime = 0xcbf29ce484222325, 0x100000001b3
    return reduce(lambda state, byte: unsigned((state ^ byte) * prime, 64), string, basis)


@model("hip/hashes")
def hashes(case: Case) -> None:
    # The first string is long enough for Adler-32's second sum to wrap.
    sizes = [60] + case.random.integers(case.integer("n") - 1, 0, 14)
    strings = [bytes(case.random.unsigned(size, 8)) for size in sizes]
    case.give("bytes", list(b"".join(strings)))
    case.give("starts", accumulate(sizes, initial=0))
    case.expect("crcs", [zlib.crc32(string) for string in strings])
    case.expect("adlers", [zlib.adler32(string) for string in strings])
    case.expect("fnvs", [fnv_1a(string) for string in strings])


@model("hip/integer-division")
def integer_division(case: Case) -> None:
    pointed = [(0xf1234567, 1), (-2**63, 3), (2**63 - 1, -1), (0, -5), (-1, 2**32 + 1), (0xffffff, 0xfff),
               (0xffffffff, 0xfffffffe), (-7, 7), (2**63 - 1, 2**63 - 1)]
    count = case.integer("n") - len(pointed)
    magnitudes = case.random.of_any_length(count, 63)
    pairs = pointed + [(dividend, -magnitude if i % 3 == 0 else magnitude) for i, (dividend, magnitude)
                       in enumerate(zip(case.random.signed(count, 64), magnitudes))]
    case.give("dividends", [a for a, _ in pairs])
    case.give("divisors", [b for _, b in pairs])
    wide: list[int] = []
    narrow: list[int] = []
    for a, b in pairs:
        wide += [*truncating_divmod(a, b), *divmod(unsigned(a, 64), unsigned(b, 64)),
                 unsigned(a, 64) % case.integer("common_divisor"), truncating_divmod(a, 1000)[0]]
        narrow += [*truncating_divmod(signed(a), signed(b)), *divmod(unsigned(a), unsigned(b)),
                   truncating_divmod(signed(a, 16), signed(b, 16))[0], truncating_divmod(signed(a), 7)[1]]
    case.expect("wide", wide)
    case.expect("narrow", narrow)


@model("hip/integer-128")
def integer_128(case: Case) -> None:
    count, largest = case.integer("n") - 3, 2**64 - 1
    a = case.give("a", [largest, largest, 0] + case.random.unsigned(count, 64))
    b = case.give("b", [largest, 2**63, 5] + case.random.unsigned(count, 64))
    moduli = case.give("moduli", [1, largest, 7] + case.random.of_any_length(count))
    divisions = [divmod(x * y, modulus) for x, y, modulus in zip(a, b, moduli)]
    case.expect("quotients", [half for quotient, _ in divisions for half in (quotient, quotient >> 64)])
    case.expect("remainders", [remainder for _, remainder in divisions])
    case.expect("signed_highs", [signed(x, 64) * signed(y, 64) >> 64 for x, y in zip(a, b)])
