"""`reduce`. sweeps/test_searches.py has the large kernels, HIP and shaders."""

import shutil

from conftest import OUT
from haystack import bury
from searches import MISCOMPILES, SUNK, lines_of, search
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


def test_the_users_own_case_is_not_written_over(project):
    own = shutil.copytree(SUNK, project.folder / "own")
    outcome = project.run("reduce", "llc-15", own, "-o", own)
    assert (outcome.code, "name a new folder" in outcome.stderr) == (2, True)
    assert (own / "kernel.ll").read_text() == (SUNK / "kernel.ll").read_text()
