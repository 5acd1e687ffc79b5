"""`bisect passes` and `bisect builds`. sweeps/test_searches.py has every known miscompile and faulty variant."""

import json
import shlex
import shutil

import pytest
from conftest import IN, OUT, ROOT
from searches import MISCOMPILES, SUNK, assert_blames, search

CRASH = """
    declare void @llvm.amdgcn.s.setprio(i16)
    declare float @llvm.minimum.f32(float, float)
    define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
      %m = add i32 %n, 7
      %f = bitcast i32 %m to float
      %x = call float @llvm.minimum.f32(float %f, float 2.0)
      store float %x, ptr addrspace(1) %out
      ret void
    }
"""


def test_the_next_line_of_a_failure_names_the_pass_and_shows_its_diff(project):
    shutil.copytree(SUNK, project.folder / "it's $here")
    failure = project.run("compare", "llvm@13", "llvm@15 -O2", "it's $here")
    assert f"  next    {failure.result['next']}\n" in failure.stdout
    words = shlex.split(failure.result["next"])
    assert words == ["lanediff", "bisect", "passes", "llvm@15 -O2", "it's $here/case.toml"]

    outcome, found = search(project, *words[1:])
    assert (outcome.code, found["format"], found["culprit"], found["function"], found["confirmed"]) == (
        0, 1, "machine-sink", "temporal", True)
    assert {line[0] for line in found["diff"].splitlines() if "V_XOR_B32" in line} >= {"-", "+"}
    assert shlex.split(found["next"])[:4] == ["lanediff", "reduce", "llvm@15 -O2", "it's $here/case.toml"]


@pytest.mark.parametrize("name, build", [
    ("structurizer-hoisted-phi", "llc-22"), ("udiv64-float-shrink", "llc-15"),
    ("o0-reload-before-exec-restore", "llc-16"), ("xnack-sload-overlap", "llc-15"),
    ("scalar-load-behind-base", "llc-16")])
def test_passes_that_no_limit_reaches(project, name, build):
    _, found = search(project, "bisect", "passes", build, MISCOMPILES / name)
    assert_blames(found, json.loads((MISCOMPILES / name / "known.json").read_text())["pass"])


def test_a_pass_that_only_uses_a_reserved_register_is_not_blamed_alone(project):
    outcome, found = search(project, "bisect", "passes", "llc-22", MISCOMPILES / "long-branch-takes-return-address")
    assert (found["culprit"], found["suspects"]) == (None, ["prologepilog", "branch-relaxation"])
    assert outcome.stdout.startswith("EITHER  prologepilog or branch-relaxation")
    assert "+  longBranchReservedReg: '$sgpr30_sgpr31'" in found["diff"]


@pytest.mark.parametrize("case, build, first_stage, is_confirmed", [
    ("round-loses-negative-zero", "llc-16", "amdgpu-isel", True),
    ("mad-drops-24-bit-mask", "llc-22", "DAG combiner", False),
    ("one-bit-conversion-never-truncates", "llc-22", "DAG building, legalization or matching", False)])
def test_a_fault_of_selection_has_a_selector_and_a_stage(project, case, build, first_stage, is_confirmed):
    _, found = search(project, "bisect", "passes", build, MISCOMPILES.parent / "found" / case)
    assert (found["culprit"], found["selector"], found["first_stage"]) == ("amdgpu-isel", "SelectionDAG", first_stage)
    assert found["confirmed"] == is_confirmed


def test_the_selector_is_not_blamed_for_a_later_fault(project):
    project.write("k.ll", "define amdgpu_kernel void @k(ptr addrspace(1) %out) {\n"
                          "store i32 19088743, ptr addrspace(1) %out\nret void\n}\n")
    _, found = search(project, "bisect", "passes", project.edited_llc("s/0x1234567/0x1234568/"), "k.ll")
    assert (found["culprit"], found["stage"], found["selector"]) == (None, "code generation", None)


def test_a_pass_of_gcn(project):
    _, found = search(project, "bisect", "passes", "gcn:sink-exec=faulty", ROOT / "kernels/sink-exec/vote/case.toml")
    assert (found["culprit"], found["confirmed"]) == ("gcn-sink-exec-compare", True)


def test_a_pass_of_the_optimiser_goes_by_its_argument_name(project):
    project.write("k.ll", """
        define void @helper(ptr addrspace(1) %out) noinline {
          store i32 5, ptr addrspace(1) %out
          ret void
        }
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          call void @helper(ptr addrspace(1) %out)
          %next = getelementptr i32, ptr addrspace(1) %out, i32 1
          store i32 7, ptr addrspace(1) %next
          ret void
        }
    """)
    case = project.write("case.toml", f'source = "k.ll"\nblock = [1]\n{OUT}')
    _, found = search(project, "bisect", "passes", "clang-15 -mllvm -force-attribute=helper:readnone", case)
    assert (found["culprit"], found["stage"], found["function"]) == ("early-cse", "optimiser", "k")
    assert "-  call void @helper" in found["diff"]


def test_a_crash_is_the_dying_passes(project):
    _, found = search(project, "bisect", "passes", "llc-15", project.write("crash.ll", CRASH))
    assert (found["culprit"], found["function"]) == ("amdgpu-isel", "k")


def test_no_pass_is_blamed_for_a_wrong_expectation(project):
    project.write("k.ll", "define amdgpu_kernel void @k(ptr addrspace(1) %out) {\n"
                          "store i32 1, ptr addrspace(1) %out\nret void\n}\n")
    case = project.write("case.toml", f'source = "k.ll"\n{OUT}expect = {[2] + [0] * 63}\n')
    _, found = search(project, "bisect", "passes", "llc-22", case)
    assert (found["culprit"], found["stage"], found["next"]) == (None, "source", None)


def test_a_case_that_passes_is_refused(project):
    outcome, found = search(project, "bisect", "passes", "llc-22", SUNK)
    assert (outcome.code, found) == (2, None)
    assert "does not fail with llc-22" in outcome.stderr


def test_built_code_needs_its_source(project):
    code = project.assemble("built", "global_store_dword v1, v0, s[16:17]")
    case = project.write("case.toml", f'source = "{code}"\n' + OUT + IN)
    outcome, _ = search(project, "bisect", "passes", "llc-22", case)
    assert outcome.code != 0 and "--source" in outcome.stderr


def test_builds_finds_where_a_bug_came_and_went(project):
    outcome, found = search(project, "bisect", "builds", SUNK, "llvm@13..16", "llc-19", "llc-22")
    assert (outcome.code, found["culprit"]) == (0, "llvm@14")
    assert [(change["kind"], change["before"], change["after"]) for change in found["changes"]] == [
        ("broke", "llvm@13", "llvm@14"), ("mended", "llvm@16", "llc-19")]


def test_builds_halves_the_list_with_the_users_test(project):
    test = 'test "$1" = 32 && exit 125; test "$LANEDIFF_BUILD" -lt 41'
    _, found = search(project, "bisect", "builds", "--test", test, *range(65))
    assert found["culprit"] == "41"
    assert len(found["experiments"]) <= 10


def test_builds_names_no_culprit_that_a_skip_hides(project):
    outcome, found = search(project, "bisect", "builds", "--test", 'exit "$1"', 0, 125, 1)
    assert (outcome.code, found["culprit"], found["changes"][0]["skipped"]) == (3, None, ["125"])


@pytest.mark.parametrize("builds, cause", [
    (["llvm@13..x"], "write a range"), (["llc-22"], "at least two"), (["llc-13", "lcc-15"], "no such compiler")])
def test_a_bad_list_is_refused(project, builds, cause):
    outcome = project.run("bisect", "builds", SUNK, *builds)
    assert (outcome.code, cause in outcome.stderr) == (2, True)


def test_passes_can_be_skipped_in_code_for_waves_of_32(project):
    _, found = search(project, "bisect", "passes", "llc-22", ROOT / "kernels/found/counter-folded-out-of-loop",
                      "--target", "gfx1030")
    skips = [experiment for experiment in found["experiments"] if "without" in experiment["what"]]
    assert (found["culprit"], found["confirmed"]) == ("si-fold-operands", True)
    assert skips[0]["outcome"] != "unclear"
