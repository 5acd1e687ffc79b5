"""Runs seeded samples of the quick tests in Debian's rocblas-test."""

import functools
import itertools
import json
import mmap
import random
import struct
from collections import defaultdict
from pathlib import Path

ROCBLAS_TEST = Path("/usr/libexec/rocm/librocblas4-tests/rocblas-test")
DATA = Path("/usr/share/librocblas4-tests/data/rocblas_gtest.data")
# The data file is a header that holds one pattern record, and then records of rocBLAS's `Arguments`.
HEADER_END = b"ROCblas\0"
FUNCTION, CATEGORY, SIZES = 0, 128, 344
# Larger tests take minutes each on the emulator, and launch the same kernels.
MOST_WORK = 4_000_000


def text_at(record, offset):
    return record[offset:offset + 64].split(b"\0")[0].decode()


def work_of(record):
    m, n, k, _, _, lda, _, _, _, _, _, batches = (max(size, 1) for size in struct.unpack_from("<12q", record, SIZES))
    function = text_at(record, FUNCTION)
    side = max(m, n)
    if any(name in function for name in ("gemm", "syr2k", "syrk", "her2k", "herk", "symm", "hemm", "trsm", "trmm")):
        return side * side * max(k, min(m, n)) * batches
    has_matrix = lda > 1 or "tp" in function or "pr" in function or "pmv" in function
    return side * max(side if has_matrix else 16, lda) * batches


@functools.cache
def quick_tests():
    """The header, and each routine's quick tests in a seeded order."""
    with DATA.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        start = data.find(HEADER_END) + len(HEADER_END)
        size = start - 2 * len(HEADER_END)
        routines = defaultdict(list)
        for at in range(start, len(data), size):
            if data[at + CATEGORY:at + CATEGORY + 6] == b"quick\0":
                routines[text_at(data[at:at + 64], FUNCTION)].append(data[at:at + size])
        for name, records in routines.items():
            random.Random(name).shuffle(records)
            routines[name] = [one for one in records if work_of(one) <= MOST_WORK] or [min(records, key=work_of)]
        return data[:start], routines


def write_sample(file, first, count, routines=""):
    """Takes one test of each routine in turn."""
    header, tests = quick_tests()
    chosen = [records for name, records in sorted(tests.items()) if name.startswith(routines)]
    records = (one for turn in itertools.zip_longest(*chosen) for one in turn if one is not None)
    Path(file).write_bytes(header + b"".join(itertools.islice(records, first, first + count)))


def command(data, report):
    return [ROCBLAS_TEST, "--data", data, f"--gtest_output=json:{report}"]


def outcomes(report):
    """The names of the tests that passed, and of those that failed."""
    tests = [test for suite in json.loads(Path(report).read_text())["testsuites"] for test in suite["testsuite"]]
    ran = [test for test in tests if test["result"] == "COMPLETED"]
    return ([test["name"] for test in ran if ("failures" in test) == failed] for failed in (False, True))
