"""A slice of what scripts/sweep runs: every kernel twice, and between them several clangs, targets and levels."""

import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT

SLICES = [
    ("clang-22 -O3", "gfx950"), ("clang-15 -O0", "gfx900"), ("clang-19 -O3", "gfx908:xnack+"),
    ("clang-22 -O0", "gfx942:xnack+"), ("clang-15 -O3", "gfx90a:xnack-"), ("clang-19 -O0", "gfx906:xnack-"),
    ("llc-22 -O2", "gfx902"), ("clang-22 -O1", "gfx900:xnack-"),
]


@pytest.mark.parametrize("index", range(len(SLICES)), ids=[" ".join(one) for one in SLICES])
def test_kernels_pass(project, index):
    build, target = SLICES[index]
    outcome = project.run("check", build, ROOT / "kernels/hip", ROOT / "kernels/opencl", "--target", target,
                          "--shard", f"{index // 2 + 1}/{len(SLICES) // 2}")
    assert outcome.code == 0, outcome.stdout
    assert len(outcome.results) >= 10
    unjudged = {result["name"] for result in outcome.results
                if result["reference"]["outcome"] not in ("defined", "open")}
    # Clang 15 writes its choice of a function as a constant expression that LLVM 22 no longer reads.
    assert unjudged <= ({"calls-indirect"} if build.startswith("clang-15") else set())


@pytest.mark.parametrize("build, target, cases", [
    ("clang-22 -O3", "gfx1100", ["rdna", "hip/sort-radix", "vulkan/grid-3d"]),
    ("clang-22 -O0 -mwavefrontsize64", "gfx1100", ["rdna/wmma-gemm", "hip/recursion", "vulkan/subgroup-scan"]),
    ("clang-22 -O3", "gfx1201", ["rdna4", "hip/softmax", "hand-over"]),
    ("clang-22 -O3", "gfx1151", ["rdna/register-halves", "hip/conversions"]),
    ("clang-22 -O3 -mwavefrontsize64", "gfx1010", ["hip/sort-radix", "vulkan/histogram"]),
    ("clang-22 -O3", "gfx803", ["hip/sort-radix", "hip/generic-pointers", "vulkan/histogram"]),
    ("clang-22 -O0 -mwavefrontsize64", "gfx1200", ["rdna4/wmma-transposed"]),
    ("clang-22 -O0 -mno-wavefrontsize64", "gfx1030", ["hip/calls-indirect", "opencl/dot-product",
                                                      "vulkan/subgroup-compact", "vulkan/private-sort"]),
    ("clang-22 -O3 -mwavefrontsize64", "gfx1030", ["hip/scan-dpp", "hip/softmax", "vulkan/histogram"])])
def test_kernels_pass_on_other_generations(project, build, target, cases):
    outcome = project.run("check", build, *(ROOT / "kernels" / case for case in cases), "--target", target)
    assert outcome.code == 0, outcome.stdout
    assert {result["reference"]["outcome"] for result in outcome.results} <= {"defined", "open"}


def test_a_plain_target_promises_to_run_with_xnack_on(project):
    outcome = project.run("check", "clang-15 -O3", ROOT / "kernels/hip/stencil-2d", "--target", "gfx90a")
    assert (outcome.verdict, outcome.faults) == ("wrong", {("xnack-replay", "only")})


def test_expected_values_are_those_of_the_models():
    subprocess.run(["/usr/bin/python3", "-B", ROOT / "kernels/regenerate.py", "--check"], check=True)


def test_deleted_waits_are_caught():
    mutate = Path(PROGRAM).parent.parent / "tests/mutate"
    report = subprocess.run([mutate, "gfx90a", ROOT / "kernels/hip/softmax"], check=True, capture_output=True,
                            text=True).stdout
    counts = next(line for line in report.splitlines() if line.endswith("register")).split()[:6]
    assert int(counts[0]) >= 5
    assert counts == [counts[0], "0", "0"] * 2
