"""Each known miscompile is caught with every release that has it, and with no other."""

import json
import re
import shutil
import tomllib

import pytest
from conftest import HAS_CONDA, NEWEST_OUTSIDE_SID, ROOT

CASES = sorted((ROOT / "kernels").glob("*/*/known.json"))
FOUND = [known for known in CASES if known.parent.parent.name == "found"]


def outside_sid(known, key):
    return [release for release in json.loads(known.read_text()).get(key, []) if release <= NEWEST_OUTSIDE_SID]


def releases(key):
    for known in CASES:
        for release in outside_sid(known, key):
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
            and outside_sid(known, "good") and outside_sid(known, "bad") and not labels.get("needs_case"))


@pytest.mark.skipif(not HAS_CONDA, reason="some releases need a conda client")
@pytest.mark.parametrize("known", list(filter(can_be_inferred, CASES)), ids=lambda known: known.parent.name)
def test_the_bare_kernel_is_enough(project, known):
    case = tomllib.loads((known.parent / "case.toml").read_text())
    builds = [" ".join([f"llvm@{outside_sid(known, key)[-1]}", *case.get("flags", [])]) for key in ("good", "bad")]
    outcome = project.run("compare", *builds, known.parent / "kernel.ll", "--target", case.get("target", "gfx900"))
    assert outcome.verdict == "regressed" and {side for _, side in outcome.faults} == {"after"}


@pytest.mark.parametrize("known", CASES, ids=lambda known: known.parent.name)
def test_labels_leave_no_case_untried(known):
    labels = json.loads(known.read_text())
    listed = [release for key in ("bad", "good", "disputed") for release in labels.get(key, [])]
    assert len(listed) == len(set(listed))
    assert 23 in listed and min(listed) <= NEWEST_OUTSIDE_SID


@pytest.mark.parametrize("known", FOUND, ids=lambda known: known.parent.name)
def test_a_found_bug_is_reported_or_written_up(known):
    labels = json.loads(known.read_text())
    folder = known.parent.with_name(labels.get("same_as", known.parent.name))
    is_reported = json.loads((folder / "known.json").read_text())["report"] is not None
    is_written_up = (folder / "report.md").exists()
    assert not (is_reported and is_written_up)
    assert is_reported or is_written_up or 23 not in labels["bad"]


@pytest.mark.parametrize("report", sorted(ROOT.glob("kernels/found/*/report.md")), ids=lambda file: file.parent.name)
def test_a_write_up_has_the_kernel_and_target_of_its_case(report):
    text = report.read_text()
    case = tomllib.loads((report.parent / "case.toml").read_text())
    assert text.startswith("# [AMDGPU] ") and "Nothing ran on a GPU." in text
    assert re.findall(r"(?ms)^```llvm\n(.*?)^```$", text) == [(report.parent / "kernel.ll").read_text()]
    assert " ".join([f"-mcpu={case['target']}", *case.get("flags", []), "kernel.ll"]) in text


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
