"""Debian's ROCm libraries under `lanediff exec`. It takes too long for CI: `scripts/sweep libraries` runs it.

It needs librocsparse-dev, which `scripts/setup --libraries` installs.
"""

from pathlib import Path

import pytest
from conftest import Outcome, Project
from hip_programs import PROGRAMS, SYSTEM, build_hip, build_host, change_instruction

CHECKS = {"rocrand": 28, "rocsparse": 22, "rocprim": 10}
# Debian builds the libraries for XNACK on gfx90a alone.
TARGETS = ["gfx900:xnack-", "gfx90a:xnack-", "gfx1030", "gfx90a:xnack+", "gfx803"]
# The miscompile of kernels/miscompiles/xnack-sload-overlap, as it shipped.
REAL_FAULTS = {("rocsparse", "gfx90a:xnack+"): {("csrgemm_nnz_block_per_row", "split-scalar-load"),
                                                ("csrgemm_fill_block_per_row_host_pointer", "split-scalar-load")},
               # That of kernels/miscompiles/l0-invalidated-before-l1.
               ("rocsparse", "gfx1030"): {("csrsv_kernel", "invalidate-order"), ("csrilu0_hash", "invalidate-order")}}


@pytest.fixture(scope="module", params=CHECKS)
def program(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("built")
    if request.param != "rocprim":
        return build_host(request.param, folder)
    return build_hip(PROGRAMS / "rocprim.hip", folder / "rocprim",
                     *(f"--offload-arch={target}" for target in ["gfx803", "gfx900", "gfx90a", "gfx1030"]))


def faults(outcome: Outcome) -> set[tuple[str, str]]:
    return {(result["name"], finding["rule"]) for result in outcome.results for finding in result["findings"]}


@pytest.mark.parametrize("target", TARGETS)
def test_it_agrees_with_the_host(project: Project, program: Path, target: str) -> None:
    outcome = project.run("exec", "--target", target, "--json", "report.json", "--", program)
    print(program.name, target, outcome.stderr.splitlines()[-1])
    assert outcome.stdout.count("ok ") == CHECKS[program.name], outcome.stdout
    real = REAL_FAULTS.get((program.name, target), set())
    assert (outcome.code, faults(outcome)) == (1 if real else 0, real), outcome.stderr


@pytest.mark.parametrize("target", TARGETS[:3])
def test_its_captures_replay_and_show_a_changed_instruction(project: Project, program: Path, target: str) -> None:
    library = program if program.name == "rocprim" else (SYSTEM / f"lib{program.name}.so").resolve()
    captured = project.run("exec", "--target", target, "--capture", "cases", "--capture-expected",
                           "--ignore", "invalidate-order", "--", program)
    assert captured.code == 0, captured.stderr
    replay = project.run("check", library, "cases", "--ignore", "invalidate-order")
    print(program.name, target, replay.stdout.splitlines()[-1])
    # A case cannot know that nothing will read this kernel's work space.
    assert all(result["verdict"] == "pass" or "reduce_by_key" in result["name"] for result in replay.results)
    assert {rule for _, rule in faults(replay)} <= {"unwritten-state"}

    kernel, old, new = {"rocrand": ("sobol_uniform_distributionIj", "v_xor_b32_e32", "v_or_b32_e32"),
                        "rocsparse": ("csrmvn_general", "v_add_f64", "v_mul_f64"),
                        "rocprim": ("block_reduce", "v_add_f64", "v_mul_f64")}[program.name]
    cases = sorted(case for case in project.folder.glob("cases/*/case.toml") if kernel in case.read_text())
    changed = change_instruction(library, project.folder / "changed.so", cases[0], old, new)
    assert "regressed" in {result["verdict"] for result in project.run("compare", library, changed, *cases).results}
    changed.unlink()
