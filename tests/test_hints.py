"""Hints say part of a launch, and the rest is inferred."""

import json
import tomllib

import pytest

# Any other launch traps, and nothing in the code tells the inference so.
PICKY = """\
#include <hip/hip_runtime.h>
extern "C" __global__ void picky(int* out, const int* in, int key) {
  if (blockDim.x * 31 + blockDim.y != 31 * 6 + 7) __builtin_trap();
  const int i = threadIdx.y * blockDim.x + threadIdx.x;
  out[i] = in[i] + key;
}
"""
HINTS = '[[hint]]\nkernel = "pick"\nblock = [6, 7]\n'


def saved_case(project):
    (case,) = (project.folder / "saved").rglob("*.toml")
    return tomllib.loads(case.read_text())


def check(project, hints, *flags):
    project.write("k.hip", PICKY)
    (project.folder / "hints.toml").write_bytes(hints.encode())
    return project.run("check", "clang-22", "k.hip", "--hints", "hints.toml", *flags)


def test_an_undecided_result_names_the_hint_that_decides_it(project):
    outcome = check(project, HINTS.replace('"pick"', '"another"'))
    assert outcome.verdict == "undecided" and "`block = [X, Y]`" in outcome.stdout, outcome.stdout
    assert check(project, HINTS).verdict == "pass"


def test_a_hinted_argument_keeps_to_its_hint(project):
    hints = HINTS + "arg.key = { min = 1000, max = 2000, multiple_of = 64 }\n"
    assert check(project, hints, "--save", "saved").verdict == "pass"
    case = saved_case(project)
    value = int(str(case["arg"][2]["value"]), 0)
    assert case["block"][:2] == [6, 7] and 1000 <= value <= 2000 and value % 64 == 0


def test_a_later_hint_replaces_an_earlier_one(project):
    assert check(project, "[[hint]]\nblock = [64]\n" + HINTS).verdict == "pass"
    assert check(project, HINTS + "[[hint]]\nblock = [64]\n").verdict == "undecided"


def test_hints_saved_on_windows_are_read(project):
    assert check(project, "\ufeff" + HINTS.replace("\n", "\r\n\r\n")).verdict == "pass"


@pytest.mark.parametrize("line, cause", [
    ("blok = [6]", "blok"),
    ("arg.key = { min = 3, max = 2 }", "no value fits"),
    ("arg.key = { multiple_of = 0 }", "multiple_of"),
    ('file = "("', "regular expression"),
    ("constant.width = 3", "by its id"),
])
def test_a_bad_hint_is_named_with_its_line(project, line, cause):
    outcome = check(project, f"[[hint]]\n{line}\n")
    assert outcome.code == 2 and cause in outcome.stderr and "hints.toml:2" in outcome.stderr, outcome.stderr


def test_a_case_may_leave_out_what_it_does_not_know(project):
    project.write("k.hip", PICKY)
    project.write("case.toml", 'source = "k.hip"\n[hint]\nblock = [6, 7]\n')
    assert project.run("check", "clang-22", "case.toml").verdict == "pass"


def test_a_hint_that_cannot_apply_is_pointed_out(project):
    assert "`kye`" in str(check(project, HINTS + "arg.kye = 3\n").result["launch_details"])
    outcome = check(project, HINTS + "arg.key = 4294967296\n")
    assert outcome.verdict == "error" and "no value of `key` fits" in outcome.result["reason"]


# Only a specialization constant gives the size of its tile.
TILE = """\
#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint STEP = 3;
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) writeonly buffer Out { uint sums[]; };
shared uint tile[gl_WorkGroupSize.x];
void main() {
  const uint i = gl_LocalInvocationID.x;
  tile[i] = words[gl_GlobalInvocationID.x] * STEP;
  barrier();
  for (uint half_way = gl_WorkGroupSize.x / 2; half_way > 0; half_way /= 2) {
    if (i < half_way) tile[i] += tile[i + half_way];
    barrier();
  }
  if (i == 0) sums[gl_WorkGroupID.x] = tile[0];
}
"""


@pytest.mark.parametrize("hints, width", [("", 64), ("block = [128]\nconstant.1 = 4321\n", 128)])
def test_a_shader_gets_a_local_size_and_its_hinted_constants(project, hints, width):
    project.write("k.comp", TILE)
    project.write("hints.toml", "[[hint]]\n" + hints)
    flags = ["k.comp", "--target", "gfx1100", "--hints", "hints.toml"]
    outcome = project.run("check", "llc-22", *flags)
    assert outcome.verdict == "pass" and f"block [{width}]" in str(outcome.result["launch_details"])
    assert project.run("check", project.faulty_llc("4321", "4323"), *flags).verdict == ("wrong" if hints else "pass")


def test_more_effort_tries_more_launches_in_a_project(project):
    comparisons = "".join(f"sum += in[i + {n}] * {2 * n + 3}u < {1000003 * n}u;" for n in range(1, 60))
    project.write("k.hip", "#include <hip/hip_runtime.h>\n__global__ void k(unsigned* out, const unsigned* in) {"
                           f"const int i = threadIdx.x; unsigned sum = 0; {comparisons} out[i] = sum; }}")
    project.write("compile_commands.json", json.dumps([
        {"directory": str(project.folder), "file": "k.hip", "command": "hipcc --offload-arch=gfx90a -c k.hip"}]))
    least, more = (project.run("check", "clang-22", "compile_commands.json", "--effort", effort).result
                   for effort in (1, 8))
    assert least["verdict"] == more["verdict"] == "pass" and least["launches"] < more["launches"]


def test_a_hinted_case_is_saved_with_its_own_source(project):
    project.write("k.cl", "kernel void k(global int* out) { out[get_global_id(0)] = 1; }")
    case = project.write("hinted.toml", 'source = "k.cl"\n[hint]\nblock = [64]\n')
    assert project.run("check", "clang-22", case, "--save", "saved").verdict == "pass"
    assert project.run("check", "clang-22", "saved").verdict == "pass"
