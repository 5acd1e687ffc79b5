"""Today's toolchain and AMD's own tests of rocBLAS. `scripts/sid` runs this in a Debian sid root."""

import json
import re

import conftest
import pytest
import rocblas_tests
from conftest import ROOT
from hip_programs import SYSTEM, change_instruction

SUITE = [ROOT / "kernels" / part for part in ("hip", "opencl", "hand-over")]
ROCBLAS = SYSTEM / "librocblas.so.4"
# sid's own are bitcode of LLVM 21, so scripts/sid lends Debian 12's.
CLANG_19 = "clang-19 --rocm-device-lib-path=/opt/older-device-libs"
SAMPLE = 400


@pytest.fixture(params=["/build/bin/lanediff", ROOT / "build/bin/lanediff"], ids=["against-23", "against-22"])
def either_lanediff(request, monkeypatch):
    monkeypatch.setattr(conftest, "PROGRAM", request.param)


def outcomes_of_reference(outcome):
    return {result["name"]: result["reference"]["outcome"] for result in outcome.results}


@pytest.mark.parametrize("level, target", [("-O3", "gfx90a"), ("-O0", "gfx942"), ("-O3", "gfx1100")])
def test_the_suite_with_clang_23(project, either_lanediff, level, target):
    older, newer = (project.run("check", f"clang-{n} {level}", *SUITE, "--target", target) for n in (22, 23))
    print(target, level, newer.stdout.splitlines()[-1])
    assert (older.code, newer.code) == (0, 0), older.stdout + newer.stdout
    assert outcomes_of_reference(newer) == outcomes_of_reference(older)


def test_clang_19_with_hip_6(project):
    outcome = project.run("compare", CLANG_19, "clang-23", *SUITE, "--target", "gfx90a")
    assert outcome.code == 0, outcome.stdout


def test_known_miscompiles_of_llvm_23(project, either_lanediff):
    files = sorted(ROOT.glob("kernels/*/*/known.json"))
    outcome = project.run("check", "llc-23", *(known.parent for known in files))
    results = {result["name"]: result for result in outcome.results}
    for known in files:
        labels, result = json.loads(known.read_text()), results[known.parent.name]
        keys = [key for key in ("bad", "good", "disputed") if 23 in labels.get(key, [])]
        assert len(keys) == 1, f"{known} needs one label for LLVM 23"
        assert result["verdict"] == ("wrong" if keys == ["bad"] else "pass"), known
        allowed = set(labels["findings"]) if keys == ["bad"] else set()
        assert {found["kind"] for found in result["findings"]} <= allowed, known
        if keys == ["disputed"]:
            assert {note["kind"] for note in result["notes"]} == set(labels["findings"]), known


def test_a_hunt_on_llc_23(project):
    outcome = project.run("hunt", "llc-23", "--seed", 17, "--count", 5000, "--minutes", 60, "-o", "hunt")
    print(outcome.stdout[outcome.stdout.index("5000 kernels"):])
    # docs/evaluation.md names the fault behind each.
    assert {folder.name for folder in project.folder.glob("hunt/*/k17_*")} <= {
        "k17_247", "k17_1485", "k17_2679", "k17_3780", "k17_4477"}
    assert "undecided" not in outcome.stdout and "error" not in outcome.stdout


def is_real(result):
    """Whether the alarm is one of those that docs/evaluation.md shows to be real."""
    rules = {finding["rule"] for finding in result["findings"]}
    is_tensiles_dgemm = re.match(r"Cijk_\w+_[DZ]B_", result["kernel"]) and rules == {"read-before-lds"}
    return is_tensiles_dgemm or (result["target"].startswith("gfx11") and "geam_min_plus" in result["kernel"])


@pytest.mark.parametrize("target, samples, least", [
    ("gfx90a", 14, 5000), ("gfx908", 3, 1000), ("gfx1100", 3, 1000), ("gfx803", 2, 500), ("gfx1010", 2, 500)])
def test_rocblas_passes_its_own_tests(project, target, samples, least):
    passed, results = 0, []
    for index in range(samples):
        rocblas_tests.write_sample(project.folder / "sample.data", index * SAMPLE, SAMPLE)
        outcome = project.run("exec", "--target", target, "--json", "report.json", "--",
                              *rocblas_tests.command("sample.data", "gtest.json"))
        good, bad = rocblas_tests.outcomes(project.folder / "gtest.json")
        # docs/evaluation.md shows these to be faults of the library.
        known = [name for name in bad if target == "gfx803" and re.search("(check_numerics|quick_gemm_).*_f32_", name)]
        assert bad == known and len(bad) < 5, outcome.stderr
        passed += len(good)
        results += [result for result in outcome.results if result["kernel"] or not known]
    alarms = [result for result in results if result["verdict"] != "pass"]
    print(f"{target}: {passed} tests pass; {len({result['kernel'] for result in results})} kernels, "
          f"{len({result['kernel'] for result in alarms})} with an alarm")
    assert passed >= least
    assert [(result["name"], result["reason"]) for result in alarms if not is_real(result)] == []


def test_rocblas_against_itself_and_a_changed_copy(project):
    rocblas_tests.write_sample(project.folder / "sample.data", 0, SAMPLE)
    flags = ["--target", "gfx90a", "--json", "report.json", "--", *rocblas_tests.command("sample.data", "gtest.json")]
    same = project.run("compare", ROCBLAS, ROCBLAS, *flags)
    print(same.stderr.splitlines()[-1])
    assert same.code == 0 and "Left out" in same.stderr, same.stderr

    project.run("exec", "--capture", "cases", "--filter", "rocblas_scal_kernel<int, 256, double, double, double, ",
                "--capture-limit", 1, *flags)
    case = min(project.folder.glob("cases/*/case.toml"))
    changed = change_instruction(ROCBLAS, project.folder / "changed.so", case, "v_mul_f64", "v_add_f64")
    outcome = project.run("compare", ROCBLAS, changed, *flags)
    changed.unlink()
    (failure,) = (result for result in outcome.results if result["verdict"] != "pass")
    assert (outcome.code, failure["verdict"]) == (1, "differs") and "rocblas_scal_kernel" in failure["kernel"]
    assert re.search(r"lanes +[X. ]*X", outcome.stderr), outcome.stderr
