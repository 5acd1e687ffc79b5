"""Vulkan shaders built by an llc: what a case can say of them, and what goes wrong."""

import struct
import subprocess

import pytest
from conftest import IN, OUT, ROOT

HEADER = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_EXT_nonuniform_qualifier : enable
#define LANE gl_LocalInvocationID.x
layout(binding = 0) buffer Out { uint results[]; };
"""
SIZE = "layout(local_size_x = 64) in;\n"
INPUT = "layout(binding = 1) buffer In { uint values[]; };\n"
COPY = SIZE + INPUT + "void main() { results[LANE] = values[LANE] + 1u; }"


def value(type_name, number):
    return f'[[arg]]\ntype = "{type_name}"\nvalue = {number}\n'


def shader_case(project, body, case=OUT + IN):
    project.write("s.comp", HEADER + body + "\n")
    return project.write("case.toml", 'source = "s.comp"\n' + case)


def printed(project, case, build="llc-22", *flags):
    outcome = project.run("run", build, case, "--print", "out", *flags)
    assert outcome.code == 0, outcome.stderr
    return [int(line) for line in outcome.stdout.split()]


def reason(project, case, verdict="error"):
    outcome = project.run("check", "llc-22", case)
    assert outcome.verdict == verdict
    return outcome.result["reason"]


SLICES = [("llc-22", "gfx900"), ("llc-19 -O0", "gfx942"), ("llc-15", "gfx90a:xnack+"), ("llc-13", "gfx906"),
          ("clang-22", "gfx950"), ("llc-14", "gfx902")]


@pytest.mark.parametrize("index", range(len(SLICES)), ids=[" ".join(one) for one in SLICES])
def test_the_suite_passes(project, index):
    build, target = SLICES[index]
    outcome = project.run("check", build, ROOT / "kernels/vulkan", "--target", target,
                          "--shard", f"{index + 1}/{len(SLICES)}")
    assert outcome.code == 0, outcome.stdout
    assert len(outcome.results) >= 4


def test_a_shader_that_does_not_compile_is_named_with_its_line(project):
    message = reason(project, shader_case(project, SIZE + "void main() { results[0] = missing; }"))
    assert "does not compile" in message and "s.comp:7: 'missing'" in message


def test_a_binding_that_the_case_lacks_is_named(project):
    assert "binding 1 (`values`), which the case lacks" in reason(project, shader_case(project, COPY, OUT))


def test_bindings_with_a_gap_go_by_order_or_by_number(project):
    body = COPY.replace("binding = 1", "binding = 2")
    unused = '[[arg]]\ntype = "u32"\ncount = 1\n'
    for case in (OUT + IN, OUT + unused + IN, IN + "binding = 2\n" + OUT):
        assert printed(project, shader_case(project, body, case)) == list(range(101, 165))


def test_a_binding_that_the_shader_never_uses_needs_no_buffer(project):
    case = shader_case(project, SIZE + INPUT + "void main() { results[LANE] = LANE; }", OUT)
    assert printed(project, case) == list(range(64))


def test_each_lane_can_pick_its_own_buffer(project):
    body = SIZE + """layout(binding = 1) buffer In { uint word; } inputs[2];
                     void main() { results[LANE] = inputs[nonuniformEXT(LANE % 2u)].word; }"""
    assert printed(project, shader_case(project, body, OUT + value("u32", 7) + value("u32", 9))) == [7, 9] * 32


@pytest.mark.parametrize("values, message", [
    (value("u32", 1), "lacks the push constant `b` at offset 8"),
    (value("u32", 1) + value("u32", 1), "does not fit the push constant `b`, which is of type f64"),
    (value("u32", 1) + value("f64", 1) + value("u32", 1), "no push constant left"),
])
def test_push_constants_must_fit(project, values, message):
    body = SIZE + "layout(push_constant) uniform P { uint a; double b; }; void main() { results[0] = a + uint(b); }"
    assert message in reason(project, shader_case(project, body, OUT + values))


def test_the_shader_decides_the_block_unless_it_is_a_constant(project):
    assert "local size is [64, 1, 1]" in reason(project, shader_case(project, COPY, "block = [32]\n" + OUT + IN))
    body = "layout(local_size_x_id = 5) in; void main() { results[LANE] = gl_WorkGroupSize.x; }"
    assert printed(project, shader_case(project, body, "block = [48]\n" + OUT)) == [48] * 48 + [0] * 16


def test_constants_specialise_the_shader(project):
    body = SIZE + "layout(constant_id = 3) const uint k = 2u; void main() { results[LANE] = k; }"
    constant = '[[constant]]\nid = {}\ntype = "u32"\nvalue = 9\n'
    assert printed(project, shader_case(project, body, OUT)) == [2] * 64
    assert printed(project, shader_case(project, body, OUT + constant.format(3))) == [9] * 64
    assert "constant with the id 4" in reason(project, shader_case(project, body, OUT + constant.format(4)))


def test_flags_and_changed_headers_reach_the_shader(project):
    case = shader_case(project, SIZE + '#include "k.glsl"\nvoid main() { results[LANE] = K * N; }',
                       'flags = ["-DN=3u"]\n' + OUT)
    for k in (5, 6):
        project.write("k.glsl", f"const uint K = {k}u;\n")
        assert printed(project, case) == [3 * k] * 64


def test_includes_work_beside_comments_and_in_angle_brackets(project):
    project.write("headers/k.glsl", "const uint K = 4u;\n")
    case = shader_case(project, "", 'flags = ["-Iheaders"]\n' + OUT)
    project.write("s.comp", "/*\n#version 100\n*/\n" + HEADER.replace("450", "450 /* a\ncomment */") + SIZE +
                  "#include <k.glsl>\nvoid main() { results[LANE] = K; }\n")
    assert printed(project, case) == [4] * 64


def test_windows_text_compiles(project):
    case = shader_case(project, COPY)
    (project.folder / "s.comp").write_bytes(b"\xef\xbb\xbf" + (HEADER + COPY).replace("\n", "\r\n").encode())
    assert printed(project, case) == list(range(101, 165))


def test_spirv_is_read_in_either_byte_order_and_checked(project):
    shader_case(project, COPY)
    subprocess.run(["glslangValidator", "-V", "-g0", "-Os", "s.comp", "-o", "s.spv"], cwd=project.folder, check=True)
    case = project.write("case.toml", 'source = "s.spv"\n' + OUT + IN)
    spirv = project.folder / "s.spv"
    words = [word for word, in struct.iter_unpack("<I", spirv.read_bytes())]
    for order in "<>":
        spirv.write_bytes(struct.pack(f"{order}{len(words)}I", *words))
        assert printed(project, case) == list(range(101, 165))
    spirv.write_bytes(struct.pack("<60I", *words[:60]))
    assert "is not valid SPIR-V" in reason(project, case)
    spirv.write_text(COPY)
    assert "is not a SPIR-V binary" in reason(project, case)


def test_an_image_is_undecided(project):
    body = SIZE + """layout(binding = 1, r32ui) uniform uimage2D picture;
                     void main() { results[0] = imageLoad(picture, ivec2(0)).x; }"""
    assert "(`picture`) is an image" in reason(project, shader_case(project, body), "undecided")


def test_subgroups_have_64_lanes(project):
    body = "layout(local_size_x = 96) in; void main() { results[LANE] = subgroupAdd(1u) + 100u * gl_SubgroupID; }"
    case = OUT.replace("64", "96")
    assert printed(project, shader_case(project, body, case)) == [64] * 64 + [132] * 32
    assert "subgroups of 8" in reason(project, shader_case(project, body, "subgroup_size = 8\n" + case), "undecided")


@pytest.fixture
def bad_llc(project):
    """An llc that takes 12345 for 12346."""
    return project.faulty_llc("12345", "12346")


def lavapipe_says(outcome):
    return [detail["text"] for detail in outcome.result["launch_details"] if detail["label"] == "lavapipe"]


def test_a_miscompile_is_caught_with_no_expected_values(project, bad_llc):
    case = shader_case(project, COPY.replace("1u", "12345u"))
    right, wrong = (project.run("check", build, case) for build in ("llc-22", bad_llc))
    assert (right.verdict, wrong.verdict) == ("pass", "wrong")
    assert lavapipe_says(right) == ["agrees with RADV's IR"]


def test_lavapipe_stands_in_where_the_ir_cannot_be_run(project, bad_llc):
    case = shader_case(project, COPY.replace("1u", "12345u"))
    right, wrong = (project.run("check", build, case, "--reference-steps", 2) for build in ("llc-22", bad_llc))
    assert (right.verdict, wrong.verdict) == ("pass", "undecided")
    assert lavapipe_says(right)[0].startswith("is the only reference")


@pytest.mark.parametrize("code, verdict", [
    ("results[LANE] = bitfieldExtract(~LANE, 20, int(LANE));", "undecided"),
    ("results[LANE] = packHalf2x16(vec2(float(values[LANE]) * 77.7));", "pass"),
    ("uint x = 1u; if (LANE == 0u) for (uint i = 0u; i < 700u * values[0]; ++i) x = 3u * x + i; results[LANE] = x;",
     "pass"),
], ids=["undefined", "rounding", "long loop"])
def test_where_lavapipe_differs_the_build_is_not_blamed(project, code, verdict):
    outcome = project.run("check", "llc-22", shader_case(project, f"{SIZE}{INPUT}void main() {{ {code} }}"))
    assert outcome.verdict == verdict, outcome.stdout


def test_a_bare_shader_gets_fractions(project):
    shader_case(project, SIZE + """layout(set = 1, binding = 4) readonly buffer In { float values[]; };
        void main() { results[gl_GlobalInvocationID.x] = floatBitsToUint(floor(values[LANE])); }""")
    assert project.run("check", "llc-22", "s.comp").verdict == "pass"
    assert project.run("check", project.edited_llc("s/v_floor_f32/v_mov_b32/"), "s.comp").verdict == "wrong"


def test_a_bare_shader_is_launched_and_its_launch_can_be_saved(project, bad_llc):
    shader_case(project, SIZE + """layout(set = 1, binding = 4) readonly buffer In { uint values[]; };
        layout(push_constant) uniform P { uint n; };
        void main() { if (LANE < n) results[gl_GlobalInvocationID.x] = values[LANE] + 12345u; }""")
    assert project.run("check", "llc-22", "s.comp").verdict == "pass"
    assert project.run("check", "vulkan:lvp", "s.comp", "--device", "vulkan").verdict == "pass"
    assert project.run("check", bad_llc, "s.comp", "--save", "saved").verdict == "wrong"
    assert project.run("check", bad_llc, "saved").verdict == "wrong"


def test_the_reference_knows_reductions_under_a_partial_mask(project, bad_llc):
    body = SIZE + INPUT + "void main() { if (LANE % 3u == 1u) results[LANE] = subgroupAdd(values[LANE] + 12345u); }"
    case = shader_case(project, body)
    right, wrong = (project.run("check", build, case) for build in ("llc-22", bad_llc))
    assert (right.verdict, right.result["reference"]["undefined_bytes"], wrong.verdict) == ("pass", 0, "wrong")


def test_a_uniform_branch_under_a_divergent_one(project):
    body = SIZE + INPUT + """layout(push_constant) uniform P { uint bias; };
        void main() {
          uint total = subgroupAdd(values[LANE]);
          if (LANE == 0) {
            if ((bias & 1) != 0) total += values[7];
            results[0] = total;
          }
        }"""
    case = shader_case(project, body, OUT + IN + value("u32", 1))
    assert project.run("check", "llc-22", case, "--target", "gfx1100").verdict == "pass"
    assert printed(project, case, "llc-22", "--target", "gfx1100")[0] == sum(range(100, 164)) + 107
