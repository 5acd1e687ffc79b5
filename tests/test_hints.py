"""Hints say part of a launch, and the rest is inferred."""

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
