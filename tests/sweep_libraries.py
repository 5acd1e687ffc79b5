"""Debian's ROCm libraries under `lanediff exec`. It takes too long for CI: `scripts/sweep libraries` runs it."""

from pathlib import Path

import pytest
from conftest import Project
from hip_programs import PROGRAMS, build_hip, build_host, change_instruction

SYSTEM = Path("/usr/lib/x86_64-linux-gnu")
CHECKS = {"rocrand": 30, "rocsparse": 22, "rocprim": 10}
TARGETS = ["gfx900:xnack-", "gfx90a:xnack-", "gfx900:xnack+", "gfx90a:xnack+"]


@pytest.fixture(scope="module", params=CHECKS)
def program(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("built")
    if request.param != "rocprim":
        return build_host(request.param, folder)
    return build_hip(PROGRAMS / "rocprim.hip", folder / "rocprim", "--offload-arch=gfx900", "--offload-arch=gfx90a")


@pytest.mark.parametrize("target", TARGETS)
def test_it_agrees_with_the_host(project: Project, program: Path, target: str) -> None:
    outcome = project.run("exec", "--target", target, "--json", "report.json", "--", program)
    print(outcome.stderr)
    assert outcome.stdout.count("ok ") == CHECKS[program.name], outcome.stdout
    assert outcome.code == 0


@pytest.mark.parametrize("target", TARGETS[:2])
def test_its_captures_replay_and_show_a_changed_instruction(project: Project, program: Path, target: str) -> None:
    library = program if program.name == "rocprim" else (SYSTEM / f"lib{program.name}.so").resolve()
    captured = project.run("exec", "--target", target, "--capture", "cases", "--capture-expected", "--", program)
    assert captured.code == 0, captured.stderr
    replay = project.run("check", library, "cases")
    assert replay.code == 0, replay.stdout

    kernel, old, new = {"rocrand": ("generate_kernel", "v_xor_b32_e32", "v_or_b32_e32"),
                        "rocsparse": ("csrmvn_general", "v_add_f64", "v_mul_f64"),
                        "rocprim": ("block_reduce", "v_add_f64", "v_mul_f64")}[program.name]
    case = min(project.folder.glob(f"cases/*{kernel}*/case.toml"))
    changed = change_instruction(library, project.folder / "changed.so", case, old, new)
    assert project.run("compare", library, changed, case).verdict == "regressed"
    changed.unlink()
