"""IR, targets and compilers that are newer than the LLVM that lanediff is built with."""

import pytest
from conftest import IN, OUT

HIP = "#include <hip/hip_runtime.h>\n"
KERNEL = """
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %y = add i32 %x, 77777
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %y, ptr addrspace(1) %to
  ret void
}
attributes #0 = { nounwind }
"""
OFF_BY_ONE = "s/0x12fd1/0x12fd2/"


def case_of(project, ir):
    project.write("k.ll", ir)
    return project.write("case.toml", f'source = "k.ll"\n{OUT}{IN}')


def llc_of_the_future(project, edit=""):
    """It reads all that the tests add to KERNEL."""
    project.write("known.ll", KERNEL)
    project.write("future", f"""\
        #!/bin/bash
        for word; do words+=("$([[ $word == *.ll ]] && echo "{project.folder}/known.ll" || echo "$word")"); done
        exec {project.folder}/{project.edited_llc(edit)} "${{words[@]}}"
        """).chmod(0o755)
    return "./future"


@pytest.mark.parametrize("old, new, left_out", [
    ("nounwind", "nounwind newhint newpair(1, 2)", "`newhint`, `newpair`"),
    ("nounwind", "memory(argmem: readwrite, newplace: none)", "memory("),
    ("%in)", "captures(newpart) %in)", "captures(newpart)"),
    ("(1) %out,", "(1) newpromise %out,", "newpromise"),
    ("add i32", "add newflag i32", "newflag"),
    ("add i32", "add exact i32", "exact"),
    ("id.x()", "id.x() newhint", "newhint"),
    ("attributes", '!1 = !DIFile(filename: "a", directory: "", newfield: 1)\n!2 = !DINewNode(x: !1)\nattributes', None),
    ("attributes", "declare i64 @llvm.amdgcn.workitem.id.y(i32)\nattributes", None)])
def test_the_ir_interpreter_does_without_what_it_does_not_know(project, old, new, left_out):
    case = case_of(project, KERNEL.replace(old, new))
    result = project.run("check", llc_of_the_future(project), case).result
    assert (result["verdict"], result["reference"]["outcome"]) == ("pass", "defined")
    assert left_out is None or left_out in result["reference"]["message"]
    assert project.run("check", llc_of_the_future(project, OFF_BY_ONE), case).verdict == "wrong"


@pytest.mark.parametrize("old, new", [
    ("add i32", "newop i32"), ("77777", "newconstant"), ("load i32", "load newtype"),
    ("nounwind", "new_fpenv(upward)"), ("%from\n", "%from, newrounding(1)\n")])
def test_it_does_not_guess_at_a_meaning(project, old, new):
    result = project.run("check", llc_of_the_future(project), case_of(project, KERNEL.replace(old, new))).result
    assert (result["verdict"], result["reference"]["outcome"]) == ("undecided", "unknown")


def test_an_older_llc_reads_the_floats_of_llvm_23(project):
    body = """%f = uitofp contract i32 %x to float
              %scaled = fmul float %f, 1.000000e-01
              %least = call float @llvm.minnum.f32(float %scaled, float +inf)
              %sum = fadd float %least, f0x3F22F983
              %y = bitcast float %sum to i32"""
    ir = KERNEL.replace("%y = add i32 %x, 77777", body).replace("nounwind", "denormal_fpenv(float: preservesign)")
    project.write("k.ll", ir)
    result = project.run("check", "llc-22", "k.ll").result
    assert (result["verdict"], result["reference"]["outcome"]) == ("pass", "defined")
    assert project.run("check", project.edited_llc("s/0x3dcccccd/0x3dcccccc/"), "k.ll").verdict == "wrong"


@pytest.mark.parametrize("lines, target", [
    ("; RUN: llc -mtriple=amdgpu9.0a-amd-amdhsa < %s", "gfx90a"),
    ("; RUN: llc -mtriple=amdgpu9-amd-amdhsa -mcpu=gfx906 < %s", "gfx906"),
    ('target triple = "amdgpu9.4-amd-amdhsa"', "gfx9-4-generic"),
    ('target triple = "amdgpu9.42-amd-amdhsa"\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdgpu.xnack", i32 0}',
     "gfx942:xnack-")])
def test_the_source_names_its_target(project, lines, target):
    result = project.run("check", "llc-22", case_of(project, lines + KERNEL)).result
    assert (result["verdict"], result["target"]) == ("pass", target)


@pytest.mark.parametrize("generic, member, other", [
    ("gfx9-generic", "gfx906", "gfx908"), ("gfx9-4-generic", "gfx950", "gfx90a"),
    ("gfx10-3-generic", "gfx1031", "gfx1100"), ("gfx11-generic", "gfx1102", "gfx1030")])
def test_generic_code_runs_on_its_members(project, generic, member, other):
    project.write("k.hip", HIP + "__global__ void k(float* x) { x[threadIdx.x] = sinf(x[threadIdx.x]) + blockDim.x; }")
    assert project.run("check", "clang-22", "k.hip", "--target", generic).verdict == "pass"
    case = case_of(project, KERNEL)
    code = project.build(project.folder / "k.ll", generic)
    assert project.run("compare", "llc-22", code, case, "--target", member).verdict == "pass"
    assert project.run("compare", "llc-22", code, case, "--target", other).verdict == "error"


# It refuses the features, and takes the module flag.
TRUNK = """\
    #!/bin/bash
    for word; do
      [[ $word != -mattr=*xnack* ]] || { echo "error: xnack is a module flag now" >&2; exit 1; }
      [[ $word != *.ll ]] ||
        setting=$(sed -n 's/.*"amdgpu.xnack", i32 1.*/+/p; s/.*"amdgpu.xnack", i32 0.*/-/p' "$word")
    done
    llc-22 "$@" ${setting:+-mattr=${setting}xnack} && echo "$setting" >>"$0.log"
    """


@pytest.mark.parametrize("source", ["k.ll", "k.hip"])
@pytest.mark.parametrize("setting", "+-")
def test_xnack_is_a_module_flag_where_the_compiler_wants_that(project, source, setting):
    project.write("k.ll", KERNEL + '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdgpu.xnack", i32 1}')
    project.write("k.hip", HIP + "__global__ void k(int* x) { x[threadIdx.x] += 1; }")
    project.write("trunk", TRUNK).chmod(0o755)
    assert project.run("compare", "llc-22", "./trunk", source, "--target", f"gfx90a:xnack{setting}").verdict == "pass"
    assert (project.folder / "trunk.log").read_text().split()[-1] == setting


@pytest.mark.parametrize("builds, side", [(["clang-22 -DN=1", "clang-22"], "AFTER"),
                                          (["clang-19", "clang-22 -DN=1"], "BEFORE")])
def test_what_a_front_end_rejects_is_an_error_of_that_side(project, builds, side):
    project.write("k.hip", HIP + "__global__ void k(int* x) { x[threadIdx.x] = N; }")
    result = project.run("compare", *builds, "k.hip").result
    assert (result["verdict"], result["next"]) == ("error", None)
    assert side in result["reason"] and "undeclared" in result["reason"]


def test_preloaded_arguments_leave_no_gap_in_coverage(project):
    project.write("k.hip", HIP + "__global__ void k(int* x, int n) { x[threadIdx.x] += n; }")
    result = project.run("check", "clang-22 -amdgpu-kernarg-preload-count=16", "k.hip", "--target", "gfx942").result
    assert (result["verdict"], result["coverage"]) == ("pass", 1)


def test_tritons_files_and_llvm_23s_assembly_are_sources(project):
    project.write("k.llir", KERNEL)
    assert project.run("check", "llc-22", "k.llir").verdict == "pass"
    project.assemble("k", "global_store_dword v1, v0, s[16:17]")
    directive = '.amdgcn_target "amdgpu9.06-amd-amdhsa-unknown-gfx906"'
    project.write("k.amdgcn", directive + (project.folder / "k.s").read_text())
    case = project.write("case.toml", f'source = "k.amdgcn"\n{OUT}expect = {list(range(64))}\n{IN}')
    result = project.run("check", "llc-22", case).result
    assert (result["verdict"], result["target"]) == ("pass", "gfx906")


@pytest.mark.parametrize("flag, verdict", [("nsz", "pass"), ("contract", "wrong")])
def test_nsz_on_a_conversion_frees_the_sign_of_a_zero(project, flag, verdict):
    body = f"%zero = lshr i32 %x, 31\n%f = sitofp {flag} i32 %zero to float ; a comment\n%y = bitcast float %f to i32"
    case = case_of(project, KERNEL.replace("%y = add i32 %x, 77777", body))
    llc = llc_of_the_future(project)
    project.write("known.ll", KERNEL.replace("add i32 %x, 77777", "or i32 0, 2147483648"))
    assert project.run("check", llc, case).verdict == verdict
