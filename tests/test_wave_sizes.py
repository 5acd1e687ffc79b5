"""Verdicts where the wave size is a choice, and the commands that must carry it along."""

import pytest
from conftest import OUT, ROOT
from searches import search

KERNEL = """
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      {}
      %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
      store i32 %r, ptr addrspace(1) %to
      ret void
    }}
"""
COUNT_LANES = """%all = call i64 @llvm.amdgcn.ballot.i64(i1 1)
      %n = call i64 @llvm.ctpop(i64 %all)
      %r = trunc i64 %n to i32"""
LAST_LANE = "%r = call i32 @llvm.amdgcn.ds.bpermute(i32 252, i32 %id)"
WIDE = "llc-22 -mwavefrontsize64"


def case_of(project, line, expect=None, keys=""):
    project.write("k.ll", KERNEL.format(line))
    expected = f"expect = {[expect] * 64}\n" if expect else ""
    return project.write("case.toml", f'source = "k.ll"\ntarget = "gfx1030"\n{keys}\n{OUT}{expected}')


def assert_undecided(outcome, reason):
    assert outcome.verdict == "undecided" and reason in outcome.result["reason"], outcome.stdout


@pytest.mark.parametrize("build, keys, lanes", [("llc-22", "", 32), (WIDE, "", 64), (WIDE, "wave_size = 32", 32),
                                                ("clang-22 -mno-wavefrontsize64", "wave_size = 64", 64)])
def test_the_code_and_the_reference_have_the_chosen_size(project, build, keys, lanes):
    outcome = project.run("check", build, case_of(project, COUNT_LANES, lanes, keys))
    assert (outcome.verdict, outcome.result["reference"]["outcome"]) == ("pass", "defined")
    assert {"label": "waves", "text": f"{lanes} lanes"} in outcome.result["launch_details"]


def test_expected_values_for_another_machine_are_no_alarm(project):
    assert_undecided(project.run("check", "llc-22", case_of(project, COUNT_LANES, 64)), "write `wave_size = 64`")
    assert_undecided(project.run("check", WIDE, case_of(project, LAST_LANE, 63)), "shuffles across 64 lanes")
    assert project.run("check", "llc-22", case_of(project, COUNT_LANES, 33)).verdict == "wrong"


def test_builds_of_two_sizes_are_compared_where_the_kernel_cannot_tell(project):
    assert_undecided(project.run("compare", "llc-22", WIDE, case_of(project, COUNT_LANES)), "32 lanes and AFTER of 64")
    assert project.run("compare", "llc-22", WIDE, case_of(project, "%r = add i32 %id, 1")).verdict == "pass"
    faulty = project.run("compare", "gcn", "gcn:xnor=faulty -mwavefrontsize64", ROOT / "kernels/xnor/mix/case.toml",
                         "--target", "gfx1030")
    assert faulty.verdict == "regressed"


def test_a_size_that_cannot_be_had(project):
    case = case_of(project, COUNT_LANES, 32, "wave_size = 32")
    assert_undecided(project.run("check", "llc-22", case, "--target", "gfx90a"), "those of gfx90a have 64")
    built = project.build(project.folder / "k.ll", "gfx1030")
    assert_undecided(project.run("check", built, case_of(project, COUNT_LANES, 64, "wave_size = 64")), "built for 32")
    outcome = project.run("check", "llc-22", case_of(project, COUNT_LANES, keys="wave_size = 16"))
    assert outcome.verdict == "error" and "case.toml:3: `wave_size` is 32 or 64" in outcome.result["reason"]


@pytest.mark.parametrize("line, build, target", [
    ("%r = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %id, i32 322, i32 10, i32 15, i1 0)", "llc-22", "gfx1100"),
    ("%r = call i32 @llvm.amdgcn.mov.dpp8(i32 %id, i32 1)", "llc-22", "gfx900"),
    ("%c = icmp ult i32 %id, 5\n%r = call i32 @llvm.amdgcn.ballot.i32(i1 %c)", WIDE, "gfx1030")])
def test_an_instruction_that_the_machine_lacks_is_no_crash(project, line, build, target):
    assert_undecided(project.run("check", build, case_of(project, line), "--target", target), f"that {target} lacks")


def test_a_saved_launch_and_a_reduced_case_keep_their_size(project):
    project.write("bare.ll", "; RUN: llc -mcpu=gfx1100 -mattr=+wavefrontsize64\n" + KERNEL.format(COUNT_LANES))
    assert project.run("check", "llc-22", "bare.ll", "--save", "saved").verdict == "pass"
    assert "64 lanes" in str(project.run("check", "llc-22", "saved").result["launch_details"])

    outcome, found = search(project, "reduce", "gcn:sink-exec=faulty -mwavefrontsize64",
                            ROOT / "kernels/sink-exec/vote/case.toml", "--target", "gfx1100", "-o", "small")
    assert (outcome.code, found["passes"]["culprit"]) == (0, "gcn-sink-exec-compare")
    assert "wave_size = 64" in (project.folder / "small/case.toml").read_text()
    assert project.run("compare", "gcn", "gcn:sink-exec=faulty", "small").verdict == "regressed"


@pytest.mark.parametrize("variant, case", [
    ("regseq-phi=faulty", "pairs"), ("uniform-phi=wrong-fold", "horner"), ("sink-exec=faulty", "vote"),
    ("sink-exec=into-loop", "skipped-loop"), ("sink-exec=out-of-loop", "last-trip"), ("xnor=faulty", "mix")])
def test_the_faulty_transformations_are_caught_in_wave32(project, variant, case):
    outcome = project.run("compare", "gcn", f"gcn:{variant} -verify-machineinstrs",
                          ROOT / "kernels" / variant.partition("=")[0] / case / "case.toml", "--target", "gfx1100")
    assert (outcome.verdict, outcome.findings()[0]["wave_size"]) == ("regressed", 32)


def test_a_shader_has_the_subgroups_of_its_case_unless_a_flag_says_otherwise(project):
    project.write("s.comp", """\
        #version 450
        #extension GL_KHR_shader_subgroup_arithmetic : enable
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Out { uint results[]; };
        void main() { results[gl_LocalInvocationIndex] = subgroupAdd(1u) * gl_NumSubgroups + gl_SubgroupSize; }
    """)

    def check(build, keys, size):
        case = project.write("case.toml", f'source = "s.comp"\n{keys}\n{OUT}expect = {[64 + size] * 64}\n')
        return project.run("check", build, case, "--target", "gfx1100")

    assert [check("llc-22", "", 64).verdict, check("llc-22", "subgroup_size = 32", 32).verdict,
            check(WIDE, "wave_size = 32", 32).verdict] == ["pass"] * 3
    assert_undecided(check("llc-22 -mno-wavefrontsize64", "", 64), "for subgroups of 64")
