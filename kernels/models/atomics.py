"""Histograms and other atomic updates, all of which give the same result in any order."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import reduce
from operator import xor

from .case import Case, Number, model
from .numeric import signed


def grouped(values: Sequence[Number], groups: Sequence[int], count: int) -> list[list[Number]]:
    return [[value for value, group in zip(values, groups) if group == wanted] for wanted in range(count)]


@model("hip/histogram")
def histogram(case: Case) -> None:
    # A run of equal bytes sends a whole wave to one bin.
    run = [0xff] * 100
    values = case.give("bytes", run + case.random.unsigned(case.integer("n") - len(run), 8))
    bins = [value // 4 for value in values]
    case.expect("bins", [bins.count(index) for index in range(64)])


@model("opencl/bucket-counts")
def bucket_counts(case: Case) -> None:
    bounds = case.give("bounds", sorted(case.random.signed(11)))
    values = case.give("values", bounds + case.random.signed(case.integer("n") - len(bounds)))
    buckets = [bisect_right(bounds, value) for value in values]
    case.expect("counts", [buckets.count(index) for index in range(len(bounds) + 1)])


@model("hip/atomics-float")
def atomics_float(case: Case) -> None:
    values = case.give("values", case.random.eighths(case.integer("n"), 4000))
    groups = grouped(values, case.give("groups", case.random.integers(len(values), 0, 14)), 16)
    case.expect("sums", [math.fsum(group) for group in groups])
    case.expect("squares", [math.fsum(value * value for value in group) for group in groups])


@model("hip/atomics-64")
def atomics_64(case: Case) -> None:
    values = case.give("in", case.random.unsigned(case.integer("n"), 64))
    case.expect("total", [1000 + sum(values)])
    case.expect("smallest", [min(values)])
    case.expect("largest", [max(values)])
    case.expect("parity", [reduce(xor, values)])
    case.expect("lowest_word", [min(signed(value) for value in values)])


@model("hip/atomics-cas")
def atomics_cas(case: Case) -> None:
    slots = 20
    factors = case.give("factors", [value | 1 for value in case.random.unsigned(case.integer("n"), 64)])
    groups = grouped(factors, case.give("slots", case.random.integers(len(factors), 0, slots - 1)), slots)
    case.expect("products", [math.prod(group) for group in groups])
    case.expect("counters", [min(sum(factor >> 58 for factor in group), 255) for group in groups])
