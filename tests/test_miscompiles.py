"""Each known miscompile is caught with every release that has it, and with no other."""

import json
import shutil
import tomllib

import pytest
from conftest import NEWEST_OUTSIDE_SID, ROOT

CASES = sorted((ROOT / "kernels").glob("*/*/known.json"))
HAS_CONDA = any(map(shutil.which, ["micromamba", "mamba", "conda"]))


def releases(key):
    for known in CASES:
        for release in json.loads(known.read_text()).get(key, []):
            if release > NEWEST_OUTSIDE_SID:
                continue
            is_obtainable = HAS_CONDA or shutil.which(f"llc-{release}")
            skip = pytest.mark.skipif(not is_obtainable, reason=f"LLVM {release} needs a conda client")
            yield pytest.param(known, release, id=f"{known.parent.name}-{release}", marks=skip)


@pytest.mark.parametrize("known, release", releases("bad"))
def test_bad_release_is_caught(project, known, release):
    outcome = project.run("check", f"llvm@{release}", known.parent)
    assert (outcome.code, outcome.verdict) == (1, "wrong")
    kinds = {found["kind"] for found in outcome.findings()}
    assert kinds <= set(json.loads(known.read_text())["findings"])


@pytest.mark.parametrize("known, release", releases("good"))
def test_good_release_passes(project, known, release):
    outcome = project.run("check", f"llvm@{release}", known.parent)
    assert (outcome.code, outcome.verdict, outcome.findings()) == (0, "pass", [])


@pytest.mark.parametrize("known, release", releases("disputed"))
def test_disputed_release_has_a_note(project, known, release):
    outcome = project.run("check", f"llvm@{release}", known.parent)
    assert (outcome.code, outcome.verdict) == (0, "pass")
    assert {note["kind"] for note in outcome.result["notes"]} == set(json.loads(known.read_text())["findings"])


def can_be_inferred(known):
    """A pointer that is passed in halves needs a case, and a comparison needs a release that is right."""
    labels = json.loads(known.read_text())
    return ((known.parent / "kernel.ll").exists() and "ptr_hi" not in (known.parent / "case.toml").read_text()
            and labels["good"] and not labels.get("needs_case") and max(labels["bad"], default=0) <= NEWEST_OUTSIDE_SID)


@pytest.mark.skipif(not HAS_CONDA, reason="some releases need a conda client")
@pytest.mark.parametrize("known", list(filter(can_be_inferred, CASES)), ids=lambda known: known.parent.name)
def test_the_bare_kernel_is_enough(project, known):
    case = tomllib.loads((known.parent / "case.toml").read_text())
    labels = json.loads(known.read_text())
    builds = [" ".join([f"llvm@{labels[key][-1]}", *case.get("flags", [])]) for key in ("good", "bad")]
    outcome = project.run("compare", *builds, known.parent / "kernel.ll", "--target", case.get("target", "gfx900"))
    assert outcome.verdict == "regressed" and {side for _, side in outcome.faults} == {"after"}


def test_the_report_leads_to_the_scalar_that_changed_under_the_lane(project):
    case = ROOT / "kernels/miscompiles/temporal-xor-sunk"
    outcome = project.run("compare", "llvm@13", "llvm@15", case)
    (found,) = outcome.findings()
    assert (outcome.verdict, found["side"], len(found["lanes"])) == ("regressed", "after", 63)
    assert [step["instruction"].split()[0] for step in found["trace"][:2]] == [
        "global_store_dwordx4", "v_xor_b32_e32"]
    assert "changes while lane 0 is off" in found["trace"][2]["remark"]
    assert outcome.stdout.startswith("REGRESSED  temporal-xor-sunk  gfx900  llvm@13 -> llvm@15  (100% ran")

    assert project.run("compare", "llvm@15", "llvm@13", case).verdict == "fixed"
    assert project.run("compare", "llvm@14", "llvm@15", case).verdict == "wrong"
