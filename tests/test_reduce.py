"""`reduce`. sweeps/test_searches.py has the large kernels, HIP and shaders."""

import re
import shutil
import subprocess

from conftest import OUT
from haystack import bury
from searches import (LLC_13, LLC_15, MISCOMPILES, SUNK, assert_prints_same_lanes, lines_of, run_host_program,
                      run_lit_test, search, wrong_value)
from test_bisect import CRASH


def test_a_buried_miscompile_becomes_a_report(project):
    case = bury(project, MISCOMPILES / "udiv64-float-shrink", lines=40)
    outcome, found = search(project, "reduce", "llc-15", case, "-o", "small")
    kernel = project.folder / "small/kernel.ll"
    assert (outcome.code, found["passes"]["culprit"]) == (0, "amdgpu-codegenprepare")
    assert lines_of(kernel) < 20
    assert found["after"]["work_items"] < 64
    assert "%hay" not in kernel.read_text().split("define")[1].splitlines()[0]

    fixed = project.run("compare", "llc-15", "llc-22", "small")
    assert (fixed.verdict, fixed.result["reference"]["outcome"]) == ("fixed", "defined")
    report = (project.folder / "small/report.md").read_text()
    for part in ["llc 15.", "-mcpu=gfx900", kernel.read_text(), "| Expected | Found |", "v_rcp_iflag_f32"]:
        assert part in report


def test_a_crash_keeps_its_message(project):
    outcome, found = search(project, "reduce", "llc-15", project.write("crash.ll", CRASH), "-o", "small")
    assert (outcome.code, found["result"]["findings"][0]["kind"]) == (0, "compiler-crash")
    kernel = (project.folder / "small/kernel.ll").read_text()
    assert ("llvm.minimum" in kernel, "setprio" in kernel, " add " in kernel) == (True, False, False)
    test = project.folder / "small/test.ll"
    assert "; RUN: not " in test.read_text() and found["host_program"] is None
    assert run_lit_test(test, LLC_15).returncode == 0
    assert run_lit_test(test, shutil.which("llc-22")).returncode == 1


def test_a_kernel_that_the_reference_cannot_run_is_left_whole(project):
    project.write("k.ll", """
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %x = call i32 asm "v_ffbl_b32 $0, 2", "=v"()
          store i32 %x, ptr addrspace(1) %out
          ret void
        }
    """)
    case = project.write("case.toml", f'source = "k.ll"\n{OUT}expect = {[2] + [0] * 63}\n')
    outcome, found = search(project, "reduce", "llc-22", case, "-o", "small")
    assert (outcome.code, found["tests"], found["passes"]["culprit"]) == (3, 0, None)
    assert "cannot vouch" in (project.folder / "small/report.md").read_text()
    assert_prints_same_lanes(run_host_program(project, project.folder / "small", "gfx900").stdout, wrong_value(found))


def test_the_users_own_case_is_not_written_over(project):
    own = shutil.copytree(SUNK, project.folder / "own")
    outcome = project.run("reduce", "llc-15", own, "-o", own)
    assert (outcome.code, "name a new folder" in outcome.stderr) == (2, True)
    assert (own / "kernel.ll").read_text() == (SUNK / "kernel.ll").read_text()


def test_a_maintainer_needs_no_lanediff(project):
    _, found = search(project, "reduce", "llc-15", SUNK, "-o", "small")
    small = project.folder / "small"
    assert found["lit_tests"] == ["small/test.ll", "small/test.mir"]
    assert "-run-pass=machine-sink %s" in (small / "test.mir").read_text()
    for test in found["lit_tests"]:
        assert run_lit_test(project.folder / test, LLC_15).returncode == 0
    # Its checks are of the faulty code.
    assert run_lit_test(small / "test.ll", LLC_13).returncode == 1

    assert_prints_same_lanes(run_host_program(project, small, "gfx900").stdout, wrong_value(found))
    other = re.search(r"^\./host\n(llc\S* .*\n)ld.lld (.*)", (small / "report.md").read_text(), re.MULTILINE)
    subprocess.run(f"{LLC_13} {other[1].partition(' ')[2]}ld.lld-22 {other[2]}", shell=True, cwd=small, check=True)
    mended = run_host_program(project, small, "gfx900", small / "other.hsaco")
    assert (mended.code, mended.stdout) == (0, "no element is wrong\n")

    (small / "other.hsaco").unlink()
    assert project.run("check", "llc-15", "small").verdict == "wrong"


def test_a_later_reduction_leaves_nothing_stale_and_spares_an_edited_test(project):
    project.run("reduce", "llc-15", SUNK, "-o", "small", "--minutes", 0.01)
    assert project.run("reduce", "llc-15", project.write("crash.ll", CRASH), "-o", "small").code == 0
    assert {"host.cpp", "host.hsaco", "test.mir"}.isdisjoint(file.name for file in project.folder.glob("small/*"))
    project.write("small/test.ll", "; mine")
    assert project.run("reduce", "llc-15", SUNK, "-o", "small").code == 2
    assert (project.folder / "small/test.ll").read_text() == "; mine"


def test_the_host_program_follows_pointers_and_variables_and_allows_rounding(project):
    project.write("k.ll", """
        @count = addrspace(1) global i32 5
        declare float @llvm.amdgcn.sqrt.f32(float)
        declare i32 @llvm.amdgcn.workitem.id.x()
        define amdgpu_kernel void @k(ptr addrspace(1) %roots, ptr addrspace(1) %links) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %x = uitofp i32 %id to float
          %root = call float @llvm.amdgcn.sqrt.f32(float %x)
          %at = getelementptr float, ptr addrspace(1) %roots, i32 %id
          store float %root, ptr addrspace(1) %at
          %link = getelementptr ptr addrspace(1), ptr addrspace(1) %links, i32 %id
          store ptr addrspace(1) %at, ptr addrspace(1) %link
          %old = atomicrmw add ptr addrspace(1) @count, i32 3 monotonic
          ret void
        }
    """)
    case = project.write("case.toml", 'source = "k.ll"\n[[arg]]\nname = "roots"\ntype = "f32"\ncount = 64\n'
                                      '[[arg]]\nname = "links"\ntype = "u64"\ncount = 64\n')
    # The fault needs all three outputs, so that they outlast the reduction.
    faulty = project.faulty_llc("i32 3 monotonic", "i32 4 monotonic")
    needs = "".join(f' && grep -q "{part}" "$word"' for part in ("store float %root", "store ptr.*%at,", "add.*@count"))
    faulty.write_text(faulty.read_text().replace("*.ll ]]", "*.ll ]]" + needs))
    search(project, "reduce", faulty, case, "-o", "small", "--minutes", 0.001)
    printed = run_host_program(project, project.folder / "small", "gfx900").stdout
    assert printed.startswith("count[0]: expected ") and "roots" not in printed and "links" not in printed


def test_without_the_ir_interpreter_the_host_program_expects_only_what_is_steady(project):
    project.write("k.ll", """
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %x = call i32 asm "v_ffbl_b32 $0, 2", "=v"()
          %y = xor i32 %x, 77
          %junk = call i32 asm "v_mov_b32 $0, v9", "=v,~{v9}"()
          %half = insertelement <2 x i32> poison, i32 %y, i32 0
          %both = insertelement <2 x i32> %half, i32 %junk, i32 1
          store <2 x i32> %both, ptr addrspace(1) %out
          ret void
        }
    """)
    case = project.write("case.toml", f'source = "k.ll"\n{OUT}')
    project.run("reduce", project.faulty_llc("%x, 77", "%x, 78"), case, "--good", "llc-22", "-o", "small")
    assert "out: 1 of 64 elements" in run_host_program(project, project.folder / "small", "gfx900").stdout
