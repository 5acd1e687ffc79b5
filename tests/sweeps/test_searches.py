"""`bisect passes` on every known fault, and `reduce` at full size. `scripts/sweep searches` runs it."""

import json
import resource
import time

import pytest
from conftest import NEWEST_OUTSIDE_SID, ROOT
from haystack import bury
from searches import (MISCOMPILES, assert_blames, assert_prints_same_lanes, lines_of, llc_of, run_host_program,
                      run_lit_test, search, wrong_value)

KERNELS = ROOT / "kernels"


def bad_releases():
    for known in sorted(KERNELS.glob("*/*/known.json")):
        releases = [one for one in json.loads(known.read_text())["bad"] if one <= NEWEST_OUTSIDE_SID]
        for release in sorted({*releases[:1], *releases[-1:]}):
            yield pytest.param(known, release, id=f"{known.parent.name}-{release}")


@pytest.fixture(autouse=True)
def print_time(request):
    def now():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic(), usage.ru_utime + usage.ru_stime

    start = now()
    yield
    wall, processor = (end - begin for begin, end in zip(start, now()))
    print(f" {request.node.name}: {wall:.1f} s, {processor:.1f} s of processor time")


@pytest.mark.parametrize("known, release", bad_releases())
def test_known_miscompile(project, known, release):
    _, found = search(project, "bisect", "passes", f"llvm@{release}", known.parent)
    print(found["culprit"] or found["stage"], end="")
    assert_blames(found, json.loads(known.read_text())["pass"])


@pytest.mark.parametrize("known, release", bad_releases())
def test_what_a_maintainer_gets(project, known, release):
    outcome, found = search(project, "reduce", f"llvm@{release}", known.parent, "-o", "small", "--minutes", 0.25)
    assert outcome.code == (3 if found["obstacle"] else 0), outcome.stderr
    for test in found["lit_tests"]:
        done = run_lit_test(project.folder / test, llc_of(project, release))
        assert done.returncode == 0, done.stdout
    print(f"{len(found['lit_tests'])} lit tests{', not reduced' if found['obstacle'] else ''}", end="")
    is_crash = found["result"]["findings"][0]["kind"] == "compiler-crash"
    assert (found["host_program"] is None) == is_crash
    if not is_crash:
        hosted = run_host_program(project, project.folder / "small", found["result"]["target"])
        assert "hipError" not in hosted.stdout.replace("the kernel fails: hipError", ""), hosted.stdout
        if finding := wrong_value(found):
            assert_prints_same_lanes(hosted.stdout, finding)
            print(", the same lanes", end="")


@pytest.mark.parametrize("variant, case, culprit", [
    ("regseq-phi=faulty", "pairs/case.toml", "gcn-regseq-phi-postra-sink"),
    ("regseq-phi=faulty", "pairs/pairs-hip.toml", "gcn-regseq-phi-postra-sink"),
    ("uniform-phi=faulty", "horner/case.toml", "gcn-uniform-phi-keep-scalar"),
    ("uniform-phi=wrong-fold", "horner/horner-hip.toml", "gcn-uniform-phi-wrong-fold"),
    ("sink-exec=faulty", "vote/vote-vulkan.toml", "gcn-sink-exec-compare"),
    ("sink-exec=into-loop", "skipped-loop/case.toml", "gcn-sink-exec-into-loop"),
    ("sink-exec=out-of-loop", "last-trip/case.toml", "gcn-sink-exec-out-of-loop"),
    ("xnor=faulty", "mix/case.toml", "gcn-xnor-first-lane"),
    ("xnack-clause=faulty", "chase/case.toml", "gcn-xnack-clause-coalesced"),
    ("xnack-clause=unbroken", "chase/case.toml", "gcn-xnack-clause-unbroken"),
])
def test_faulty_variant(project, variant, case, culprit):
    _, found = search(project, "bisect", "passes", f"gcn:{variant}", KERNELS / variant.partition("=")[0] / case)
    assert found["culprit"] == culprit, found["account"]


@pytest.mark.parametrize("name, bad, good", [
    ("temporal-xor-sunk", 15, 13), ("structurizer-hoisted-phi", 22, 19), ("pk-add-constant-high-half", 16, 19)])
def test_reduce_from_2000_lines(project, name, bad, good):
    case = bury(project, MISCOMPILES / name, lines=2100)
    _, found = search(project, "reduce", f"llvm@{bad}", case, "-o", "small")
    lines = lines_of(project.folder / "small/kernel.ll")
    print(f"{found['before']['lines']} -> {lines} lines in {found['tests']} tests", end="")
    assert (found["before"]["lines"] > 2000, lines < 50) == (True, True)
    if "ptr " not in (MISCOMPILES / name / "kernel.ll").read_text():
        assert "addrspace(1)*" in (project.folder / "small/kernel.ll").read_text()
    assert project.run("check", f"llvm@{bad}", "small").verdict == "wrong"
    assert project.run("check", f"llvm@{good}", "small").verdict == "pass"


@pytest.mark.parametrize("case", ["vote-hip.toml", "vote-vulkan.toml"])
def test_reduce_from_source(project, case):
    outcome, found = search(project, "reduce", "gcn:sink-exec=faulty", KERNELS / "sink-exec/vote" / case, "-o", "small")
    assert (outcome.code, found["passes"]["culprit"]) == (0, "gcn-sink-exec-compare")
    assert found["after"]["lines"] < found["before"]["lines"]
    assert project.run("compare", "gcn", "gcn:sink-exec=faulty", "small").verdict == "regressed"


def test_reduce_for_a_release_with_no_llvm_reduce(project):
    _, found = search(project, "reduce", "llvm@9", MISCOMPILES / "postra-sink-subregister", "-o", "small")
    assert found["after"]["lines"] < found["before"]["lines"]
    assert project.run("compare", "llvm@9", "llvm@10", "small").verdict == "fixed"
