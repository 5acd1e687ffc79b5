"""What a night's list of known failures excuses, and what it must not."""

import xml.etree.ElementTree as ElementTree

import pytest
from nights import STORE, wrap_llc

KNOWN = '[[known]]\ncase = "a"\nreason = "filed"\n'


def test_a_failure_fails_every_night_until_it_is_listed(nights):
    nights.add_case("a", expected=2)
    nights.add_case("b")
    assert nights.night() == (1, {"a": "new"})
    assert nights.night() == (1, {"a": "failing"})
    assert nights.results()[0]["history"]["since"] == 1
    nights.configure(job=KNOWN)
    assert nights.night() == (0, {"a": "known"})
    assert ElementTree.parse(nights.state / "junit.xml").find(".//skipped").get("message") == "known failure: filed"
    nights.add_case("a")
    assert nights.night() == nights.night() == (0, {"a": "known-passes"})
    nights.configure(job=KNOWN.replace('"a"', '"typo"'))
    assert "matches no result: typo" in nights.run().stdout


@pytest.mark.parametrize("findings", ["", 'findings = ["mismatch"]'])
def test_a_known_failure_does_not_hide_another(nights, findings):
    nights.add_case("a", expected=2)
    nights.configure(job=KNOWN + findings)
    assert nights.night() == (0, {"a": "known"})
    (nights.folder / "cases/a/expected.txt").write_text("no number")
    assert nights.night() == (2, {"a": "new"})
    assert nights.night() == (2, {"a": "failing"})


def test_an_entry_does_not_take_in_what_breaks_later(nights):
    nights.add_case("a", expected=2)
    nights.add_case("b")
    whole_folder = KNOWN.replace('"a"', '"cases"')
    nights.configure(job=whole_folder)
    assert nights.night() == (0, {"a": "known"})
    nights.add_case("b", expected=2)
    assert nights.night() == (1, {"a": "known", "b": "new"})
    nights.configure(job=whole_folder.replace("filed", "reworded"))
    assert nights.night() == (1, {"a": "known", "b": "failing"})
    nights.configure(job=whole_folder + KNOWN.replace('"a"', '"b"'))
    assert nights.night() == (0, {"a": "known", "b": "known"})


def test_a_new_entry_stands_for_the_fault_that_its_writer_saw(nights):
    nights.add_case("a", expected=2)
    nights.run()
    nights.configure(job=KNOWN)
    nights.add_case("a", lanes=1)
    assert nights.night() == (3, {"a": "new"})
    assert "but not for undecided" in nights.results()[0]["history"]["remark"]


def test_an_entry_for_a_broken_file_does_not_hide_its_kernels_faults(nights):
    nights.add_case("b")
    (nights.folder / "cases/a.ll").write_text("not IR")
    nights.configure(job=KNOWN)
    assert nights.night() == (0, {"a": "known"})
    (nights.folder / "cases/a.ll").write_text(STORE.format(value=7))
    wrap_llc(nights, rewrite="s/store i32 7/store i32 8/")
    nights.configure("./llc", KNOWN)
    assert nights.night() == (1, {"a": "new"})


def test_a_fault_that_both_builds_share_does_not_hide_a_regression_in_the_same_buffer(nights):
    nights.add_case("a", 7)
    (nights.folder / "cases/a/expected.txt").write_text("9 7 7 7")
    nights.configure(job='baseline = "llc-22"\n' + KNOWN)
    assert nights.night() == (0, {"a": "known"})
    wrap_llc(nights, rewrite="s/store i32 7/store i32 8/")
    nights.configure("./llc", 'baseline = "llc-22"\n' + KNOWN)
    assert nights.night() == (1, {"a": "new"})
    assert nights.night() == (1, {"a": "failing"})


def test_a_history_that_records_no_entries_keeps_its_excuses(nights):
    nights.add_case("a", expected=2)
    nights.configure(job=KNOWN)
    nights.run()
    nights.query("UPDATE tests SET excused = 'mismatch/value/out', case_file = './' || case_file")
    nights.add_case("a", lanes=1)
    assert nights.night() == (3, {"a": "new"})
    nights.add_case("a", expected=2)
    assert nights.night() == (0, {"a": "known"})


def test_no_pattern_excuses_a_job_that_did_not_run(nights):
    nights.add_case("a")
    nights.configure("llc-none", KNOWN.replace('"a"', '"*"') + 'findings = ["error"]')
    assert nights.night() == (2, {"main": "new"})
    nights.configure("llc-none", KNOWN.replace('"a"', '"nightly.toml"'))
    assert nights.night() == (0, {"main": "known"})
    nights.configure()
    again = nights.run().stdout
    assert "The job main runs again" in again and "no longer run" not in again


def test_a_suite_can_be_spelled_another_way(nights):
    nights.add_case("a", expected=2)
    nights.add_case("b", expected=2)
    nights.configure(job=KNOWN.replace('"a"', '"cases/a"'))
    nights.run()
    config = nights.folder / "nightly.toml"
    config.write_text(config.read_text().replace('["cases"]', '["./cases/"]'))
    assert nights.night() == (1, {"a": "known", "b": "failing"})


@pytest.mark.parametrize("findings", ["", 'findings = ["mismatch"]\n'])
def test_a_known_failure_does_not_hide_more_of_its_kind(nights, findings):
    nights.add_case("a")
    expected = nights.folder / "cases/a/expected.txt"
    expected.write_text("2 1 1 1")
    nights.configure(job=KNOWN + findings)
    assert nights.night() == nights.night() == (0, {"a": "known"})
    expected.write_text("2 1 2 1")
    assert nights.night() == (1, {"a": "new"})
    assert "more of mismatch/value/out" in nights.results()[0]["history"]["remark"]
    assert nights.night() == (1, {"a": "failing"})
    nights.configure(job=KNOWN + findings + KNOWN + 'findings = ["mismatch/value/out"]')
    assert nights.night() == (0, {"a": "known"})


def wrong_elements(nights, count):
    (nights.folder / "cases/a/expected.txt").write_text("2 " * count + "1 " * (4 - count))


def test_an_entry_excuses_the_size_that_its_writer_saw(nights):
    nights.add_case("a")
    wrong_elements(nights, 1)
    nights.run()
    nights.configure(job=KNOWN)
    wrong_elements(nights, 3)
    assert nights.night() == (1, {"a": "failing"})
    wrong_elements(nights, 1)
    assert nights.night() == (0, {"a": "known"})


def test_an_entry_about_something_else_accepts_no_growth(nights):
    nights.add_case("a")
    wrong_elements(nights, 1)
    nights.configure(job=KNOWN)
    nights.run()
    wrong_elements(nights, 2)
    nights.run()
    nights.configure(job=KNOWN + KNOWN.replace('"a"', '"*"') + 'findings = ["undecided"]')
    assert nights.night() == (1, {"a": "failing"})


def test_a_known_failure_that_shrank_may_not_grow_back(nights):
    nights.add_case("a")
    nights.configure(job=KNOWN)
    for count, code in [(3, 0), (1, 0), (2, 1)]:
        wrong_elements(nights, count)
        assert nights.night()[0] == code
