"""Kernels with no case: their launches are inferred."""

import tomllib

import pytest

HEAD = """
target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare void @llvm.amdgcn.s.barrier()
"""
GLOBAL = "ptr addrspace(1)"
BARRIER = """
fence syncscope("workgroup") release
call void @llvm.amdgcn.s.barrier()
fence syncscope("workgroup") acquire
"""

# Release 15 adds this constant's halves wrongly, and 22 does not.
MISCOMPILED_BY_15 = f"""
%pair = load <2 x i16>, {GLOBAL} %place
%sum = add <2 x i16> %pair, <i16 1, i16 0>
store <2 x i16> %sum, {GLOBAL} %place
"""


def kernel(project, parameters, body, top="", attributes=""):
    return project.write("kernel.ll", f"""{HEAD}{top}
define amdgpu_kernel void @k({parameters}) {attributes} {{
entry:
%lane = call i32 @llvm.amdgcn.workitem.id.x()
{body}
ret void
}}""")


def saved_case(project):
    return tomllib.loads((project.folder / "saved/case.toml").read_text())


def guarded(condition):
    return f"""
    {condition}
    br i1 %taken, label %then, label %end
    then:
    %place = getelementptr i32, {GLOBAL} %out, i32 %lane
    {MISCOMPILED_BY_15}
    br label %end
    end:"""


@pytest.mark.parametrize("parameters, condition", [
    ("i32 %mode", "%taken = icmp eq i32 %mode, 48879"),
    ("float %alpha, float %beta", "%a = fcmp oeq float %alpha, 0.0\n%b = fcmp oeq float %beta, 1.0\n"
                                  "%taken = and i1 %a, %b"),
    (f"{GLOBAL} %flag", f"%value = load i32, {GLOBAL} %flag\n%taken = icmp eq i32 %value, -77"),
    ("{ i8, i64 } %both", "%value = extractvalue { i8, i64 } %both, 1\n%taken = icmp ugt i64 %value, 5000000000"),
], ids=["scalar", "two-floats", "in-memory", "in-struct"])
def test_a_bug_behind_a_condition_is_reached(project, parameters, condition):
    file = kernel(project, f"{GLOBAL} %out, {parameters}", guarded(condition))
    outcome = project.run("compare", "llc-22", "llc-15", file)
    assert (outcome.verdict, outcome.faults) == ("regressed", {("mismatch", "after")})


def test_the_failing_launch_is_saved_as_a_case_that_fails_again(project):
    file = kernel(project, f"{GLOBAL} %out, i32 %mode", guarded("%taken = icmp eq i32 %mode, 48879"))
    assert project.run("check", "llc-15", file, "--save", "saved").verdict == "wrong"
    assert saved_case(project)["arg"][1]["value"] == 48879
    assert project.run("check", "llc-15", "saved/case.toml").verdict == "wrong"
    assert project.run("check", "llc-22", "saved/case.toml").verdict == "pass"


def test_saving_repeats_itself_and_spares_the_users_case(project):
    file = kernel(project, f"{GLOBAL} %out", guarded("%taken = icmp ult i32 %lane, 40"))
    own = project.write("mine/case.toml", "# mine")
    contents = []
    for folder in "first", "second", "mine":
        assert project.run("check", "llc-22", file, "--save", folder).verdict == "pass"
        contents.append({one.name: one.read_bytes() for one in (project.folder / folder).iterdir() if one.is_file()})
    assert contents[0] == contents[1]
    assert own.read_text() == "# mine" and len(list(own.parent.glob("*/case.toml"))) == 1


def test_pointers_in_structs_and_arrays_get_buffers(project):
    file = kernel(project, "ptr addrspace(4) byref({ i32, ptr }) %view", f"""
        %field = getelementptr i8, ptr addrspace(4) %view, i32 8
        %rows = load ptr, ptr addrspace(4) %field
        %group = call i32 @llvm.amdgcn.workgroup.id.x()
        %slot = getelementptr ptr, ptr %rows, i32 %group
        %row = load {GLOBAL}, ptr %slot
        %back = sub i32 0, %lane
        %place = getelementptr i32, {GLOBAL} %row, i32 %back
        {MISCOMPILED_BY_15}""")
    assert project.run("check", "llc-22", file, "--save", "saved").verdict == "pass"
    assert saved_case(project)["grid"][0] == 2 and len(saved_case(project)["buffer"]) == 3
    assert project.run("check", "llc-15", "saved").verdict == "wrong"


def test_rows_are_kept_apart_and_the_block_has_the_tiles_shape(project):
    file = kernel(project, f"{GLOBAL} %out, i32 %pitch", f"""
        %y = call i32 @llvm.amdgcn.workitem.id.y()
        %mine = getelementptr inbounds [2 x [128 x i32]], ptr addrspace(3) @tile, i32 0, i32 %y, i32 %lane
        store i32 %lane, ptr addrspace(3) %mine
        {BARRIER}
        %mirror = sub i32 127, %lane
        %other = getelementptr inbounds [2 x [128 x i32]], ptr addrspace(3) @tile, i32 0, i32 %y, i32 %mirror
        %value = load i32, ptr addrspace(3) %other
        %row = mul i32 %y, %pitch
        %index = add i32 %row, %lane
        %place = getelementptr i32, {GLOBAL} %out, i32 %index
        store i32 %value, {GLOBAL} %place""", top="@tile = internal addrspace(3) global [2 x [128 x i32]] undef",
                  attributes='"amdgpu-flat-work-group-size"="1,256"')
    assert project.run("check", "llc-22", file, "--save", "saved").verdict == "pass"
    assert saved_case(project)["block"] == [128, 2, 1] and saved_case(project)["arg"][1]["value"] >= 128


def test_dynamic_lds_is_sized_and_a_variable_is_an_output(project):
    file = kernel(project, "", f"""
        %mine = getelementptr [100 x i8], ptr addrspace(3) @shared, i32 %lane
        store volatile i32 %lane, ptr addrspace(3) %mine
        %place = getelementptr i32, {GLOBAL} @table, i32 %lane
        {MISCOMPILED_BY_15}""", top="@shared = external addrspace(3) global [0 x i32]\n"
                  "@table = protected addrspace(1) externally_initialized global [64 x i32] zeroinitializer")
    assert project.run("compare", "llc-15", "llc-22", file, "--save", "saved").verdict == "fixed"
    assert 6304 <= saved_case(project)["lds"] < 8192


@pytest.mark.parametrize("body, cause", [
    (f"%pair = lshr i32 %lane, 1\n%to = getelementptr i32, {GLOBAL} %out, i32 %pair\nstore i32 %lane, {GLOBAL} %to",
     "race"),
    (f"%slot = alloca i32, addrspace(5)\n%past = getelementptr i32, ptr addrspace(5) %slot, i32 %lane\n"
     f"store volatile i32 1, ptr addrspace(5) %past\n%to = getelementptr i32, {GLOBAL} %out, i32 %lane\n"
     f"store i32 1, {GLOBAL} %to", "out-of-bounds"),
    (guarded("%bad = shl i32 1, 40\n%taken = icmp eq i32 %bad, %lane"), "poison"),
    (f"%value = load volatile i32, {GLOBAL} %out", "nothing stored"),
], ids=["race", "out-of-bounds", "poison", "no-store"])
def test_a_kernel_with_no_good_launch_is_undecided(project, body, cause):
    outcome = project.run("compare", "llc-22", "llc-15", kernel(project, f"{GLOBAL} %out", body))
    assert (outcome.verdict, outcome.findings()) == ("undecided", []) and cause in outcome.result["reason"]


def test_a_load_into_an_unread_variable_is_no_race(project):
    file = kernel(project, f"{GLOBAL} %out", f"""
        %unused = alloca i32, addrspace(5)
        %first = load i32, {GLOBAL} %out
        store i32 %first, ptr addrspace(5) %unused
        %place = getelementptr i32, {GLOBAL} %out, i32 %lane
        store i32 %lane, {GLOBAL} %place""")
    assert project.run("check", "llc-22", file).verdict == "pass"


@pytest.mark.parametrize("rows, columns", [(16, 17), (32, 4)])
def test_a_tile_in_lds_suggests_the_workgroup(project, rows, columns):
    project.write("k.cl", f"""kernel void k(global int* out) {{
        local int tile[{rows}][{columns}];
        const int x = get_local_id(0), y = get_local_id(1);
        tile[y][x] = x + y;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[y * {columns} + x] = tile[{rows - 1} - y][x];
    }}""")
    assert project.run("check", "clang-22", "k.cl").verdict == "pass"


def test_changed_code_that_never_ran_is_marked(project):
    file = kernel(project, f"{GLOBAL} %out, i32 %n", f"store i32 1, {GLOBAL} %out\n" + guarded(
        "%square = mul i32 %n, %n\n%taken = icmp eq i32 %square, 2"))
    outcome = project.run("compare", "llc-22", "llc-15", file)
    assert outcome.verdict == "undecided"
    assert outcome.result["unrun_changes"] and "changed instructions never ran" in outcome.stdout
    same = project.run("compare", "llc-22", "llc-22", file).result
    assert not same["unrun_changes"] and "ran once" in str(same["launch_details"])


def test_inline_assembly_leaves_the_builds_to_be_compared(project):
    file = kernel(project, f"{GLOBAL} %out", guarded(
        '%copy = call i32 asm "s_branch 0\\0Av_mov_b32 $0, $1", "=v,v"(i32 %lane)\n%taken = icmp ult i32 %copy, 40'))
    assert project.run("compare", "llc-22", "llc-19", file).verdict == "pass"
    assert project.run("compare", "llc-22", "llc-15", file).verdict == "differs"


def test_plain_functions_get_calling_kernels(project):
    project.write("functions.ll", """
        ; RUN: llc -mtriple=amdgcn -mcpu=gfx906 < %s | FileCheck %s
        ; CHECK: define amdgpu_kernel void @not_here()
        %pair = type { i32, float }
        declare i32 @llvm.ctpop.i32(i32)
        define <2 x i16> @packed(<2 x i16> %v) {
          %sum = add <2 x i16> %v, <i16 1, i16 0>
          ret <2 x i16> %sum
        }
        define amdgpu_ps float @"a shader"(i32 inreg %uniform,
                                           float %x) {
          %y = sitofp i32 %uniform to float
          %sum = fadd float %x, %y
          ret float %sum
        }
        define internal fastcc zeroext i1 @flag(i8 signext, i64 inreg %b) {
          %wide = sext i8 %0 to i64
          %less = icmp slt i64 %wide, %b
          ret i1 %less
        }
        define void @spaces(i32 addrspace(1)* %out, i16 addrspace(3)* %lds, %pair addrspace(5)* byval(%pair) %p) {
          %field = getelementptr %pair, %pair addrspace(5)* %p, i32 0, i32 0
          %word = load i32, i32 addrspace(5)* %field
          %count = call i32 @llvm.ctpop.i32(i32 %word)
          store i32 %count, i32 addrspace(1)* %out
          store i16 7, i16 addrspace(3)* %lds
          ret void
        }""")
    outcome = project.run("compare", "llc-22", "llc-14", "functions.ll", "--save", "saved")
    assert {one["kernel"]: one["verdict"] for one in outcome.results} == {
        "packed": "regressed", "a shader": "pass", "flag": "pass", "spaces": "pass"}
    assert {one["target"] for one in outcome.results} == {"gfx906"}
    assert project.run("check", "llc-19", "functions.ll").code == 0
    assert sorted(one["verdict"] for one in project.run("check", "llc-14", "saved").results) == 3 * ["pass"] + ["wrong"]


def test_a_file_of_declarations_has_no_kernel(project):
    outcome = project.run("check", "llc-22", project.write("empty.ll", HEAD))
    assert (outcome.code, outcome.result["reason"]) == (3, "it has no kernel")
