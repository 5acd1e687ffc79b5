"""Files in the shape of LLVM's own backend tests."""

import subprocess

import pytest

ADD = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 1234\n  ret i32 %y\n}\n"
STORE = """\
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %y = add i32 %x, 1234
  store i32 %y, ptr addrspace(1) %out
  ret void
}
"""
# Each has the number 3 once, in a place where it matters.
SHAPES = {
    "only LDS": """
        define amdgpu_kernel void @f(ptr addrspace(3) %to, ptr addrspace(3) %from) {
          %x = load i32, ptr addrspace(3) %from
          %y = mul i32 %x, 3
          store i32 %y, ptr addrspace(3) %to
          ret void
        }""",
    "one word for all": """
        define amdgpu_kernel void @f(ptr addrspace(1) %to, ptr addrspace(1) %from) {
          %item = call i32 @llvm.amdgcn.workitem.id.x()
          %at = getelementptr i32, ptr addrspace(1) %from, i32 %item
          %x = load i32, ptr addrspace(1) %at
          %y = mul i32 %x, 3
          store i32 %y, ptr addrspace(1) %to
          ret void
        }""",
    "a descriptor": """
        define amdgpu_ps float @f(<4 x i32> inreg %resource, i32 %offset) {
          %x = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %resource, i32 %offset, i32 0, i32 0)
          %y = mul i32 %x, 3
          %z = bitcast i32 %y to float
          ret float %z
        }""",
    "beside a kernel": STORE + "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 3\n  ret i32 %y\n}\n",
}


def seen(outcome):
    return sorted((result["name"], result["target"], result["verdict"]) for result in outcome.results)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_function_of_each_shape_is_judged(project, shape):
    project.write("t.ll", "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s\n" + SHAPES[shape])
    outcome = project.run("compare", "llc-22", project.faulty_llc("%x, 3$", "%x, 5"), "t.ll", "--filter", "^f$")
    assert outcome.verdict == "regressed" and outcome.faults == {("mismatch", "after")}, outcome.stdout


def test_each_run_line_gives_its_processor_and_flags(project):
    project.write("tests/t.ll", "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s | FileCheck %s\n"
                                "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s | FileCheck --check-prefix=B %s\n"
                                "; RUN: llc -global-isel -mtriple=amdgcn \\\n; RUN:   -mcpu=gfx1100 < %s\n" + ADD)
    llc = project.write("llc", '#!/bin/bash\necho "$*" >> "$0.log"\nexec llc-22 "$@"\n')
    llc.chmod(0o755)
    assert seen(project.run("check", llc, "tests")) == [("t (RUN 1)", "gfx900", "pass"),
                                                        ("t (RUN 3)", "gfx1100", "pass")]
    commands = [line for line in (project.folder / "llc.log").read_text().splitlines() if "-filetype=obj" in line]
    assert {("gfx1100" in line, "-global-isel" in line) for line in commands} == {(False, False), (True, True)}
    assert [result["target"] for result in project.run("check", llc, "tests", "--run-line", 3).results] == ["gfx1100"]


@pytest.mark.parametrize("header", ["; RUN: not llc -mtriple=amdgcn -mcpu=gfx900 < %s\n",
                                    "; RUN: llc -mtriple=r600 -mcpu=cypress < %s\n",
                                    "; XFAIL: *\n; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s\n"])
def test_a_test_that_expects_a_failure_is_skipped_in_a_folder(project, header):
    project.write("tests/fails.ll", header + ADD)
    project.write("tests/good.ll", ADD)
    assert [result["name"] for result in project.run("check", "llc-22", "tests").results] == ["good"]
    assert project.run("check", "llc-22", "tests/fails.ll").verdict == "undecided"


def test_a_processor_that_the_emulator_lacks_is_no_pass(project):
    project.write("t.ll", "; RUN: llc -mtriple=amdgcn -mcpu=gfx600 < %s\n" + ADD)
    assert sorted(row[1:] for row in seen(project.run("check", "llc-22", "t.ll"))) == [("gfx600", "undecided"),
                                                                                       ("gfx900", "pass")]


def test_a_mir_test_is_judged_by_its_pass(project):
    project.write("k.ll", STORE)
    mir = subprocess.run(["llc-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-stop-before=si-fold-operands",
                          "k.ll", "-o", "-"], cwd=project.folder, check=True, capture_output=True, text=True).stdout
    line = "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=si-fold-operands %s -o -\n"
    project.write("t.mir", line + mir)
    assert project.run("check", "llc-22", "t.mir").verdict == "pass"
    project.write("t.mir", line + "---\nname: f\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY %1:vgpr_32\n...\n")
    assert project.run("check", "llc-22", "t.mir").verdict == "undecided"


def test_an_intrinsic_that_the_target_lacks_is_no_crash(project):
    project.write("t.ll", "; RUN: llc -mtriple=amdgcn -mcpu=gfx1200 < %s\n" + ADD + """
        define i32 @g(i32 %x) {
          %y = call i32 @llvm.amdgcn.permlane64(i32 %x)
          ret i32 %y
        }""")
    outcome = project.run("check", "llc-22", "t.ll")
    assert outcome.results and not {result["verdict"] for result in outcome.results} - {"pass", "undecided"}


@pytest.mark.parametrize("flags, source", [
    # A large power of two leads from one variable to another, where the IR interpreter has them.
    ("", "".join(f"@g{n} = addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 {n}]\n" for n in range(9)) + """
        define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) {
          %at = getelementptr inbounds [4 x i32], ptr addrspace(4) @g0, i32 0, i32 %i
          %x = load i32, ptr addrspace(4) %at
          store i32 %x, ptr addrspace(1) %out
          ret void
        }"""),
    ("", """
        define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %lds) {
          %is = icmp eq ptr addrspace(3) %lds, null
          %x = zext i1 %is to i32
          store i32 %x, ptr addrspace(1) %out
          ret void
        }"""),
    ("", """
        @to = addrspace(3) global ptr addrspace(3) poison
        @what = addrspace(3) global [64 x i32] poison
        define amdgpu_kernel void @k() {
          store ptr addrspace(3) @what, ptr addrspace(3) @to
          ret void
        }"""),
    ("-fp-contract=fast", """
        define half @f(half %a, half %b) {
          %twice = fadd half %a, %a
          %r = fsub half %b, %twice
          ret half %r
        }"""),
    ("", """
        define amdgpu_kernel void @k(ptr addrspace(1) %p) {
          %x = call i32 asm sideeffect "global_load_dword $0, $1, off", "=v,v"(ptr addrspace(1) %p)
          store i32 %x, ptr addrspace(1) %p
          ret void
        }"""),
    ("-regalloc=basic", STORE),
], ids=["index-jumps", "null-in-lds", "address-in-lds", "contracted-doubling", "load-in-assembly", "refused-flag"])
def test_what_the_test_leaves_open_is_not_blamed(project, flags, source):
    project.write("t.ll", f"; RUN: llc -mtriple=amdgcn -mcpu=gfx900 {flags} < %s\n" + source)
    outcome = project.run("check", "llc-22", "t.ll")
    assert outcome.verdict in (["error"] if "regalloc" in flags else ["pass", "undecided"]), outcome.stdout


def test_a_run_line_loads_nothing_and_writes_nothing(project):
    line = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 {} %s && FileCheck --check-prefix=A %s\n"
    written = project.folder / "written.dwo"
    project.write("t.ll", line.format("-load=plugin.so") + line.format(f"-split-dwarf-output={written}") + ADD)
    outcome = project.run("check", "llc-22", "t.ll")
    assert [row[2] for row in seen(outcome)] == ["undecided", "pass"] and "loads a plugin" in outcome.stdout
    assert not written.exists()


@pytest.mark.parametrize("test, verdict", [("icmp uge i32 %item, 64", "wrong"),
                                           ("fcmp oeq float %real, 0.25", "undecided")])
def test_a_copy_that_shows_lds_must_still_run_the_kernel(project, test, verdict):
    stores = "store volatile i32 4321, ptr addrspace(3) %at\n" * 8
    project.write("t.ll", f"""
        @lds = addrspace(3) global [256 x i32] poison
        define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="256,256" {{
          %item = call i32 @llvm.amdgcn.workitem.id.x()
          %real = uitofp i32 %item to float
          %at = getelementptr i32, ptr addrspace(3) @lds, i32 %item
          %is = {test}
          br i1 %is, label %rare, label %done
        rare:
          {stores}
          br label %done
        done:
          ret void
        }}""")
    assert project.run("check", project.faulty_llc("4321", "4322"), "t.ll").verdict == verdict


def test_one_work_item_does_not_clear_a_kernel_that_reads_other_lanes(project):
    project.write("t.ll", """
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %item = call i32 @llvm.amdgcn.workitem.id.x()
          %x = call i32 @llvm.amdgcn.update.dpp(i32 7, i32 %item, i32 273, i32 15, i32 15, i1 false)
          store i32 %x, ptr addrspace(1) %out
          ret void
        }""")
    assert project.run("compare", "llc-22", project.faulty_llc("273", "274"), "t.ll").verdict == "undecided"
