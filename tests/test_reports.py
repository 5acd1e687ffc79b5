import json
import re
import shlex
import shutil
import xml.etree.ElementTree as ElementTree

import pytest
from conftest import ROOT

MISCOMPILE = ROOT / "kernels/miscompiles/temporal-xor-sunk"
AWKWARD = "</script><img src=x> & \"q\" ]]> ``` | \x01\x1b[31m \ufffe é\n# heading"

# As the first release wrote it.
OLD_RESULT = {"case": "xor/case.toml", "name": "xor", "kernel": "k", "target": "gfx900", "device": "emulator",
              "builds": ["llvm@13", "llvm@15"], "front_end": None, "verdict": "regressed", "reason": None,
              "coverage": 0.9701, "notes": [],
              "findings": [{"kind": "mismatch", "side": "after", "message": "wrong", "lanes": [0, 63], "pc": 96,
                            "instruction": "global_store_dword v4, v0, s[0:1]", "function": None, "source": None,
                            "rule": "value", "argument": "out", "signature": "mismatch/value/out", "register": None,
                            "citation": None, "mend": None, "details": [{"label": "first", "text": "out[0]"}],
                            "trace": [{"role": "stored", "pc": 96, "instruction": "s_nop", "function": None,
                                       "source": None, "exec": "ffffffffffffffff", "remark": None}]}]}


def write_results(project, *results, name="in.json"):
    project.write(name, json.dumps({"format": 1, "results": results}))
    return name


def read(project, name):
    return json.loads((project.folder / name).read_text())


def without_findings(verdict, case, reason=None):
    return {**OLD_RESULT, "case": case, "verdict": verdict, "reason": reason, "findings": []}


@pytest.fixture
def shards(project):
    for index in range(4):
        shutil.copytree(MISCOMPILE, project.folder / f"cases/{index}")
    for index in (1, 2, 3):
        project.run("compare", "llc-13", "llc-15", "cases", "--shard", f"{index}/3", "--json", f"{index}.json")


def test_shards_merge_into_the_whole_run_and_each_is_needed_once(project, shards):
    whole = project.run("compare", "llc-13", "llc-15", "cases")
    assert project.run("merge", "3.json", "1.json", "2.json", "--json", "all.json").code == whole.code == 1
    assert read(project, "all.json")["results"] == whole.results
    assert project.run("merge", "1.json", "2.json", "3.json", "--fail-on", "error").code == 0

    project.run("compare", "llc-13", "llc-13", "cases", "--shard", "2/3", "--json", "other.json")
    project.run("compare", "llc-13", "llc-15", "cases", "--shard", "2/3", "--json", "lax.json", "--ignore", "race")
    shutil.copy(project.folder / "2.json", project.folder / "stale.json")
    project.run("compare", "llc-13", "llc-none", "cases", "--shard", "2/3", "--json", "stale.json")
    (project.folder / "cut.json").write_text((project.folder / "2.json").read_text()[:500])
    for files, message in [("1 3", "missing shard 2/3"), ("1 2 2 3", "shard 2/3 is given twice"),
                           ("1 other 3", "made with other builds"), ("1 cut 3", "cut.json: is no whole JSON"),
                           ("1 lax 3", "made with other builds"), ("1 stale 3", "did not finish"),
                           ("1 absent 3", "absent.json: cannot read it"), ("all 1 2 3", "judged twice")]:
        refused = project.run("merge", *(f"{name}.json" for name in files.split()), "--junit", "never.xml")
        assert refused.code == 2 and message in refused.stderr
    assert not (project.folder / "never.xml").exists()


def test_every_field_survives_reading(project):
    bare = project.write("bare.ll", (MISCOMPILE / "kernel.ll").read_text())
    first = project.run("compare", "gcn", "gcn:sink-exec=out-of-loop", MISCOMPILE, bare, "absent.toml")
    assert {"regressed", "error"} <= {result["verdict"] for result in first.results}
    write_results(project, *first.results)
    project.run("merge", "in.json", "--json", "out.json")
    assert read(project, "out.json")["results"] == first.results


def test_the_first_releases_report_is_read(project):
    assert project.run("merge", write_results(project, OLD_RESULT), "--json", "out.json").code == 1
    (result,) = read(project, "out.json")["results"]
    finding, old = result["findings"][0], OLD_RESULT["findings"][0]
    assert {**finding, "trace": None}.items() >= {**old, "trace": None}.items()
    assert [{key: step[key] for key in old["trace"][0]} for step in finding["trace"]] == old["trace"]
    assert {**result, "findings": None}.items() >= {**OLD_RESULT, "findings": None}.items()


@pytest.mark.parametrize("text, message", [
    ("", "no whole JSON"), ("[]", 'lacks "format"'), ('{"format": 2, "results": []}', "format 2"),
    ('{"format": 1, "results": []}', "nothing was judged"), ('{"format": 1, "results": [7]}', "expected an object"),
    ('{"format": 1, "results": [{"verdict": "fine"}]}', 'cannot be "fine"')])
def test_other_files_are_refused(project, text, message):
    refused = project.run("merge", project.write("bad.json", text))
    assert refused.code == 2 and message in refused.stderr


def test_a_run_that_judged_nothing_is_not_hidden_by_another(project):
    refused = project.run("merge", write_results(project, OLD_RESULT), write_results(project, name="none.json"))
    assert refused.code == 2 and "none.json: its run has no result" in refused.stderr


def test_a_failure_carries_its_code_values_and_command(project):
    shutil.copytree(MISCOMPILE, project.folder / "it's here")
    result = project.run("compare", "llc-13", "llc-15 -O2", "it's here", "--max-steps", "900000").result
    before, after = result["disassemblies"]
    assert (before["side"], after["side"]) == ("before", "after") and before["lines"] != after["lines"]
    (finding,) = result["findings"]
    assert all({"pc": step["pc"], "instruction": step["instruction"]} in after["lines"] for step in finding["trace"])
    expected = [int(word, 0) for word in (MISCOMPILE / "expected.txt").read_text().split()]
    assert len(finding["values"]["rows"]) == 16
    for row in finding["values"]["rows"]:
        assert int(row["wanted"], 0) == expected[row["element"]] != int(row["found"], 0)
    assert "--max-steps 900000" in result["command"]
    assert project.run(*shlex.split(result["command"])[1:]).result == result


def test_junit_never_shows_what_was_not_judged_as_passing(project):
    verdicts = ["pass", "fixed", "regressed", "wrong", "differs", "error", "undecided"]
    project.run("merge", write_results(project, *(without_findings(verdict, "same") for verdict in verdicts)),
                "--junit", "junit.xml")
    (suite,) = ElementTree.parse(project.folder / "junit.xml").getroot()
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["7", "3", "1", "1"]
    outcomes = [[child.tag for child in case if child.tag != "system-out"] for case in suite]
    assert outcomes == [[], [], *[["failure"]] * 3, ["error"], ["skipped"]]
    assert len({case.get("name") for case in suite}) == 7


def test_names_and_messages_stay_text(project):
    result = {**without_findings("wrong", AWKWARD, AWKWARD), "kernel": AWKWARD, "name": AWKWARD, "target": AWKWARD}
    project.run("merge", write_results(project, result), "--junit", "j.xml", "--html", "r.html", "--markdown", "s.md")
    assert '</script><img src=x> & "q" ]]>' in ElementTree.parse(project.folder / "j.xml").find(".//failure").text

    page = (project.folder / "r.html").read_text()
    assert "<img" not in page and not re.search(r"(src|href)=\"(?!#)", page)
    data = re.search(r'id="report">(.*?)</script>', page, re.DOTALL)[1]
    assert json.loads(data)["results"][0]["kernel"] == AWKWARD

    summary = (project.folder / "s.md").read_text()
    outside_code = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", summary, flags=re.DOTALL)
    assert "**wrong**" in outside_code and "img" not in outside_code and "heading" not in outside_code


def test_a_file_name_that_is_not_utf8_gives_valid_xml(project):
    (project.folder / "cases").mkdir()
    (project.folder / "cases/caf\udce9.toml").write_text("source = 1")
    with pytest.raises(UnicodeDecodeError):
        project.run("check", "llc-22", "cases", "--junit", "j.xml")
    assert "caf\ufffd.toml" in ElementTree.parse(project.folder / "j.xml").find(".//testcase").get("name")


def test_a_summary_stays_small(project):
    many = (without_findings("wrong", f"case{index}", "x" * 5000) for index in range(600))
    summary = project.run("merge", write_results(project, *many), "--markdown", "-").stdout
    assert summary.startswith("# lanediff: 600 results") and "and 560 more" in summary and len(summary) < 100_000


@pytest.mark.parametrize("flag", ["--json", "--junit", "--html", "--markdown"])
def test_a_report_that_cannot_be_written_is_an_error(project, flag):
    early = project.run("check", "llc-13", MISCOMPILE, flag, "absent/report")
    assert early.code == 2 and "absent/report: cannot write it" in early.stderr and early.stdout == ""
    late = project.run("merge", write_results(project, without_findings("pass", "a")), flag, "/dev/full")
    assert late.code == 2 and "No space left on device" in late.stderr
