"""Each float is held to its own exact value, bound or sensitivity, and to nothing else."""

import random

import pytest
from conftest import ROOT

HIP = "#include <hip/hip_runtime.h>\n"
# The reference stops here.
OPAQUE = 'asm volatile("s_branch 0");'
STRICT, FUSED = "clang-22 -ffp-contract=off", "clang-22"


def kernel(project, body, name="k.hip"):
    return project.write(name, HIP + "__global__ void k(float* out, const float* a, const float* b) {"
                         f"const int i = threadIdx.x; {body} }}")


def case(project, a, b, out="count = 64", top="", source="k.hip"):
    return project.write("case.toml", f'source = "{source}"\n{top}\n[[arg]]\nname = "out"\ntype = "f32"\n{out}\n'
                         f'[[arg]]\ntype = "f32"\ndata = {a}\n[[arg]]\ntype = "f32"\ndata = {b}\n')


def fractions(seed, count=64):
    draw = random.Random(seed)
    return [draw.uniform(-1, 1) for _ in range(count)]


@pytest.mark.parametrize("opaque", ["", OPAQUE])
def test_large_neighbours_excuse_nothing(project, opaque):
    kernel(project, opaque + "if (i < 8) out[i] = a[i] + b[i];")
    case(project, [10.0] * 64, [1.0] * 64, f"count = 64\nfill = 3e38\nexpect = {[11.0] * 8 + [3e38] * 56}")
    assert project.run("check", "llc-22", "case.toml").verdict == "pass"
    assert project.run("check", project.edited_llc("s/v_add_f32/v_sub_f32/"), "case.toml").verdict == "wrong"


@pytest.mark.parametrize("top", ["", "tolerance = 0.01"])
def test_no_tolerance_overrides_an_exact_value(project, top):
    kernel(project, "out[i] = a[i] + 1000000.0f;")
    case(project, [1.0] * 64, [0.0], top=top)
    assert project.run("check", project.edited_llc("s/0x49742400/0x49742410/"), "case.toml").verdict == "wrong"


def test_an_exact_value_needs_no_reference(project):
    kernel(project, OPAQUE + "out[i] = a[i] + 1000000.0f;")
    case(project, [1.0] * 64, [0.0])
    outcome = project.run("compare", "llc-22", project.edited_llc("s/0x49742400/0x49742410/"), "case.toml")
    assert outcome.verdict == "differs"


def test_the_sign_of_a_zero_counts(project):
    kernel(project, "out[i] = a[i] - b[i];")
    case(project, [1.0] * 64, [1.0] * 64, f"expect = {[0.0] * 64}\nfill = 5")
    negates = project.edited_llc(r"s/v_sub_f32_e32 (v[0-9]+), .*/v_bfrev_b32 \1, 1/")
    assert project.run("check", negates, "case.toml").verdict == "wrong"


def test_a_missed_expectation_that_the_reference_shares_points_at_the_case(project):
    kernel(project, "out[i] = a[i] + b[i];")
    case(project, [1.0] * 64, [2.0] * 64, f"expect = {[4.0] * 64}")
    result = project.run("check", "clang-22", "case.toml").result
    assert (result["verdict"], result["reason_code"], result["next"]) == ("wrong", "expect-contradicts-source", None)


@pytest.mark.parametrize("key, verdict", [("", "wrong"), ("absolute_tolerance = 0.01", "pass"),
                                          ("absolute_tolerance = 0.0001", "wrong"), ("tolerance = 0.01", "wrong")])
def test_an_absolute_tolerance(project, key, verdict):
    kernel(project, "out[i] = a[i];")
    case(project, [0.001] * 64, [0.0], f"expect = {[0.0] * 64}", top=key)
    assert project.run("check", "clang-22", "case.toml").verdict == verdict


DOT = "float sum = 0; for (int j = 0; j < 64; ++j) sum += a[(i + j) % 64] * b[j]; out[i] = sum;"


@pytest.mark.parametrize("opaque", ["", OPAQUE])
def test_a_sum_that_cancels_is_no_fault(project, opaque):
    kernel(project, opaque + DOT)
    b = fractions(2)
    a = fractions(1)
    a[63] = -sum(x * y for x, y in zip(a[:63], b)) / b[63]
    case(project, a, b, top='target = "gfx90a"')
    for builds in ([STRICT, FUSED], [FUSED, STRICT]):
        outcome = project.run("compare", *builds, "case.toml")
        assert outcome.verdict == "pass", outcome.stdout
    drops_a_term = project.edited_llc("0,/v_fmac_f32/s//v_mul_f32/")
    assert project.run("compare", "llc-22", drops_a_term, "case.toml").code == 1


def test_code_objects_with_and_without_contraction_agree(project):
    def build(name, flags, last):
        source = project.write(f"{name}.ll", f"""
            define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %a, ptr addrspace(1) %b) {{
            entry:
              %i = call i32 @llvm.amdgcn.workitem.id.x()
              br label %loop
            loop:
              %j = phi i32 [0, %entry], [%next, %loop]
              %sum = phi float [0.0, %entry], [%more, %loop]
              %k = add i32 %i, %j
              %from_a = getelementptr float, ptr addrspace(1) %a, i32 %k
              %from_b = getelementptr float, ptr addrspace(1) %b, i32 %j
              %x = load float, ptr addrspace(1) %from_a
              %y = load float, ptr addrspace(1) %from_b
              %product = fmul {flags} float %x, %y
              %more = fadd {flags} float %sum, %product
              %next = add i32 %j, 1
              %ends = icmp eq i32 %next, {last}
              br i1 %ends, label %end, label %loop
            end:
              %to = getelementptr float, ptr addrspace(1) %out, i32 %i
              store float %more, ptr addrspace(1) %to
              ret void
            }}""")
        return project.build(source, "gfx90a")

    strict, fused, short = build("strict", "", 256), build("fused", "contract", 256), build("short", "contract", 255)
    case(project, fractions(3, 320), fractions(4, 256), source=strict)
    outcome = project.run("compare", strict, fused, "case.toml")
    assert (outcome.verdict, outcome.result["reference"]) == ("pass", None)
    assert project.run("compare", strict, short, "case.toml").verdict == "differs"
    case(project, fractions(3, 320), fractions(4, 256), source=strict, top="tolerance = 0")
    assert project.run("compare", strict, fused, "case.toml").verdict == "differs"


@pytest.mark.parametrize("body, script", [
    ("out[i] = floorf(a[i]);", "s/v_floor_f32/v_mov_b32/"),
    ("out[i] = rintf(a[i]);", "s/v_rndne_f32/v_trunc_f32/"),
    ("out[i] = fminf(a[i], 1e30f);", "s/0x7149f2ca/0x7f000000/"),
    ("out[i] = fmaxf(fabsf(a[i]), 1e-30f);", "s/0xda24260/0x800000/"),
])
def test_inferred_floats_have_fractions_and_every_size(project, body, script):
    kernel(project, body)
    assert project.run("compare", "llc-19", "llc-22", "k.hip").verdict == "pass"
    assert project.run("compare", "llc-22", project.edited_llc(script), "k.hip").verdict == "regressed"


@pytest.mark.parametrize("body", ["if (i % 4 == 0) ((int*)out)[i] = __popcll(__ballot(a[i] > 2)) + BUG;",
                                  "if (i % 4 == 0) out[i] = fminf(fabsf(a[i]), 4) * (1e-9f * (1 + BUG));"])
def test_a_guessed_type_earns_no_tolerance(project, body):
    kernel(project, body)
    assert project.run("compare", "clang-22 -DBUG=0", "clang-22 -DBUG=1000", "k.hip").verdict == "differs"


@pytest.mark.parametrize("after, verdict", [(FUSED + " -DX=0.3f", "pass"), (FUSED + " -DX=0.31f", "differs")])
def test_printed_floats_may_round_differently(project, after, verdict):
    kernel(project, r'out[i] = 1; if (i < 16) printf("%d %.9g %p\n", i, a[i] * b[i] + X, out);')
    case(project, fractions(5), fractions(6), top='target = "gfx90a"')
    assert project.run("compare", STRICT + " -DX=0.3f", after, "case.toml").verdict == verdict


def test_the_suites_float_kernels_pass_when_bare(project):
    sources = [ROOT / "kernels/hip" / name / "kernel.hip" for name in ("softmax", "conversions")]
    outcome = project.run("compare", STRICT, FUSED, *sources, "--target", "gfx90a")
    assert outcome.code == 0, outcome.stdout


@pytest.mark.parametrize("kind, word", [("u64", "(unsigned long)__float_as_uint(a[i] * b[i]) << 32"),
                                        ("u32", "__float_as_uint(a[i] * b[i]) >> 16 << 16")])
def test_a_float_in_the_upper_part_of_a_word_excuses_nothing_below(project, kind, word):
    pointer = "(unsigned long*)" if kind == "u64" else "(unsigned*)"
    kernel(project, OPAQUE + f"({pointer}out)[i] = {word} | (i + BUG);")
    file = case(project, fractions(7), fractions(8))
    file.write_text(file.read_text().replace('"f32"', f'"{kind}"', 1))
    assert project.run("compare", "clang-22 -DBUG=0", "clang-22 -DBUG=1", "case.toml").verdict == "differs"


def test_a_few_gross_errors_inside_a_loose_bound_do_not_pass(project):
    kernel(project, "out[i] = sqrtf(a[i]);")
    case(project, [1e-40] * 4 + [2.0] * 60, [0.0], top='target = "gfx90a"')
    flushes = project.edited_llc("s/amdhsa_float_denorm_mode_32 3/amdhsa_float_denorm_mode_32 0/")
    assert project.run("check", "llc-22", "case.toml").verdict == "pass"
    assert project.run("check", flushes, "case.toml").code != 0
    assert project.run("compare", "llc-22", flushes, "case.toml").code != 0


def test_a_conversion_that_truncates(project):
    kernel(project, "((_Float16*)out)[i] = a[i];")
    truncates = project.edited_llc(r"s/v_cvt_f16_f32_e32 (v[0-9]+), (v[0-9]+)/v_cvt_pkrtz_f16_f32 \1, \2, 0/")
    assert project.run("compare", "llc-22", truncates, "k.hip").verdict == "regressed"


def test_the_sign_of_a_nan_is_no_difference(project):
    project.write("k.hip", HIP + r"""__device__ float kept;
        __global__ void k(float* out, const float*, const float*) {
          out[threadIdx.x] = 1;
          if (threadIdx.x == 0) printf("%f\n", kept = SIGN __builtin_nanf(""));
        }""")
    case(project, [0.0], [0.0])
    assert project.run("compare", "clang-22 -DSIGN=+", "clang-22 -DSIGN=-", "case.toml").verdict == "pass"


def test_a_flush_shows_beside_inline_assembly(project):
    kernel(project, OPAQUE + "out[i] = a[i] * b[i] + a[i];")
    assert project.run("compare", STRICT, FUSED, "k.hip").verdict == "pass"
    flushes = project.edited_llc("s/float_denorm_mode_32 3/float_denorm_mode_32 0/")
    assert project.run("compare", "llc-22", flushes, "k.hip").verdict == "differs"


@pytest.mark.parametrize("target", ["gfx900", "gfx1100"])
def test_a_test_of_a_products_rounding_error_is_not_blamed(project, target):
    kernel(project, OPAQUE + 'float t = a[i] * b[i]; asm("" : "+v"(t)); float x = a[i]; asm("" : "+v"(x));'
           "out[i] = t - x * b[i] == 0 ? 1.0f : 2.0f;")
    case(project, fractions(1), fractions(2))
    outcome = project.run("compare", STRICT, FUSED, "case.toml", "--target", target)
    assert (outcome.verdict, outcome.result["reason_code"]) == ("undecided", "not-compared")


def test_contraction_of_ir_by_a_clang_flag_is_allowed(project):
    project.write("k.ll", """
        define amdgpu_kernel void @k(ptr addrspace(1) %out, float %a, float %b, float %c) {
          %product = fmul float %a, %b
          %sum = fadd float %product, %c
          store float %sum, ptr addrspace(1) %out
          ret void
        }""")
    for build in ["clang-22 -ffp-contract=fast", "llc-22 -fp-contract=fast"]:
        assert project.run("check", build, "k.ll").verdict == "pass"


@pytest.mark.parametrize("kind, value", [("float", "1.0 - x * y"),
                                         ("_Float16", "__builtin_fmaf16(x, y, x * z) - z * y")])
def test_a_product_that_is_widened_may_still_be_fused(project, kind, value):
    project.write("k.hip", f"""#include <hip/hip_runtime.h>
        __global__ void k({kind}* __restrict__ out, const {kind}* in) {{
          const auto x = in[threadIdx.x], y = in[threadIdx.x + 64], z = in[threadIdx.x + 128];
          out[threadIdx.x] = {value};
        }}""")
    assert project.run("compare", "clang-22 -O0", "clang-22", "k.hip").code != 1
