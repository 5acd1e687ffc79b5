"""Dot products and matrix instructions are inexact even on whole numbers, and no build is blamed for that."""

import random
import subprocess

import pytest

LANES = 64
# Plain source, for which clang selects v_dot2 wherever there is one.
DOT = """
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    float widened(half x) { return x; }
    kernel void k(global float* out, global half2* a, global half2* b, global float* c) {
      const int i = __builtin_amdgcn_workitem_id_x();
      const half2 x = a[i], y = b[i];
      const float low = widened(x.x) * widened(y.x) + c[i];
      out[i] = widened(x.y) * widened(y.y) + low;
    }"""
FUSED, STRICT = "clang-22 -O2 -ffp-contract=fast", "clang-22 -O2 -ffp-contract=off"
MFMA = """
    define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %pa = getelementptr <4 x half>, ptr addrspace(1) %a, i32 %id
      %pb = getelementptr <4 x half>, ptr addrspace(1) %b, i32 %id
      %pc = getelementptr <4 x float>, ptr addrspace(1) %c, i32 %id
      %to = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %id
      %x = load <4 x half>, ptr addrspace(1) %pa
      %y = load <4 x half>, ptr addrspace(1) %pb
      %z = load <4 x float>, ptr addrspace(1) %pc
      %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %x, <4 x half> %y, <4 x float> %z,
                                                              i32 0, i32 0, i32 0)
      store <4 x float> %d, ptr addrspace(1) %to
      ret void
    }"""


def whole(draw):
    return draw.randint(-8, 8)


def scattered(draw):
    return draw.choice([0, 2.0 ** -20, 1, 1024, draw.randint(1, 2047) / 1024]) * draw.choice([-1, 1])


def write_case(project, source, target, number, factors, sums):
    draw = random.Random(1)
    a, b, c = ([number(draw) for _ in range(count * LANES)] for count in (factors, factors, sums))
    project.write("case.toml", f"""
        source = "{source}"
        target = "{target}"
        block = [{LANES}]
        arg = [{{name = "out", type = "f32", count = {len(c)}}}, {{type = "f16", data = {a}}},
               {{type = "f16", data = {b}}}, {{type = "f32", data = {c}}}]""")
    return a, b, c


def test_a_selected_dot_product_misses_whole_numbers(project):
    project.write("k.cl", DOT)
    a, b, c = write_case(project, "k.cl", "gfx1100", whole, 2, 1)
    exact = [a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1] + c[i] for i in range(LANES)]
    strict, fused = ([float(word) for word in project.run("run", build, "case.toml", "--print", "out").stdout.split()]
                     for build in (STRICT, FUSED))
    assert strict == exact
    assert fused != exact and fused == pytest.approx(exact, abs=2e-5)


@pytest.mark.parametrize("number", [whole, scattered])
@pytest.mark.parametrize("target", ["gfx906", "gfx90a", "gfx1030", "gfx1100"])
def test_a_selected_dot_product_is_not_blamed(project, target, number):
    project.write("k.cl", DOT)
    write_case(project, "k.cl", target, number, 2, 1)
    assert project.run("check", FUSED, "case.toml").verdict == "pass"
    assert project.run("compare", STRICT, FUSED, "case.toml").verdict == "pass"


@pytest.mark.parametrize("number", [whole, scattered])
def test_nor_is_it_without_the_ir_interpreter(project, number):
    project.write("k.cl", DOT)
    write_case(project, "k.cl", "gfx1100", number, 2, 1)
    assert project.run("compare", STRICT, FUSED, "case.toml", "--reference-steps", 0).verdict in ("pass", "undecided")


@pytest.mark.parametrize("steps", [0, 100000])
def test_nor_where_an_expected_zero_is_missed(project, steps):
    project.write("k.cl", DOT)
    project.write("case.toml", """
        source = "k.cl"
        target = "gfx1100"
        block = [4]
        arg = [{type = "f32", expect = [0, 3, 4, 5]}, {type = "f16", count = 8, fill = 1},
               {type = "f16", count = 8, fill = 1}, {type = "f32", data = [-2, 1, 2, 3]}]""")
    assert project.run("check", FUSED, "case.toml", "--reference-steps", steps).verdict == "pass"


def test_a_wrong_dot_product_is_still_caught(project):
    source = project.write("k.cl", DOT)
    subprocess.run([*FUSED.split(), "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib", "-S", "-emit-llvm",
                    source, "-o", project.folder / "k.ll"], check=True)
    write_case(project, "k.ll", "gfx1100", whole, 2, 1)
    squares = project.edited_llc(r"s/(v_dot2acc_f32_f16 v[0-9]+, )(v[0-9]+), v[0-9]+/\1\2, \2/")
    assert project.run("compare", "llc-22", squares, "case.toml").verdict == "regressed"


@pytest.mark.parametrize("number", [whole, scattered])
@pytest.mark.parametrize("target", ["gfx90a", "gfx942"])
def test_mfma_stays_within_its_bound(project, target, number):
    project.write("k.ll", MFMA)
    write_case(project, "k.ll", target, number, 4, 4)
    # Where large products cancel, the bound leaves too few digits to compare.
    allowed = ["pass"] if number is whole else ["pass", "undecided"]
    outcome = project.run("check", "llc-22", "case.toml")
    assert outcome.verdict in allowed and outcome.result["compared"] > 0.9


def test_a_product_that_no_sum_takes_keeps_the_sign_of_its_zero(project):
    project.write("k.ll", """
define amdgpu_kernel void @k(ptr addrspace(1) %out, float %factor) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr half, ptr addrspace(1) %out, i32 %id
  %x = load half, ptr addrspace(1) %at
  %wide = fpext half %x to float
  %product = fmul contract float %wide, %factor
  %narrow = fptrunc float %product to half
  store half %narrow, ptr addrspace(1) %at
  ret void
}""")
    case = project.write("case.toml", 'source = "k.ll"\n[[arg]]\nname = "out"\ntype = "f16"\ncount = 64\n'
                         '[[arg]]\nname = "factor"\ntype = "f32"\nvalue = -3.0\n')
    assert project.run("check", "llc-19", case, "--target", "gfx90a").verdict == "wrong"


def test_no_sum_is_excused_as_a_dot_product_where_the_target_has_none(project):
    project.write("k.cl", DOT)
    write_case(project, "k.cl", "gfx900", scattered, 2, 1)
    flushes = project.edited_llc("s/denorm_mode_16_64 3/denorm_mode_16_64 0/")
    assert project.run("check", "llc-22 -ffp-contract=fast", "case.toml").verdict == "pass"
    assert project.run("check", f"{flushes} -ffp-contract=fast", "case.toml").verdict == "wrong"
