import json
import shutil
import subprocess
from pathlib import Path

import pytest
from nights import PROGRAM, STORE, wrap_llc

XNOR = "  %shifted = shl i32 %lane, 2\n  %xor = xor i32 %shifted, %lane\n  %xnor = xor i32 %xor, -1\n"


def test_three_nights(nights):
    nights.add_case("mix")
    (nights.folder / "cases/mix/kernel.ll").write_text(STORE.format(value="%xnor").replace("  store", XNOR + "  store"))
    expected = (str(~(lane << 2 ^ lane) % 2**32) for lane in range(4))
    (nights.folder / "cases/mix/expected.txt").write_text(" ".join(expected))
    nights.add_case("plain")
    nights.configure("gcn", 'baseline = "llc-22"', top="")
    assert nights.night() == (0, {})

    nights.configure("gcn:xnor=faulty", 'baseline = "llc-22"', top="")
    second = nights.run()
    assert second.returncode == 1 and second.stdout.startswith("New since the last night (1)")
    failure = nights.results()[0]
    assert failure["verdict"] == "regressed" and failure["history"]["culprit"] == "gcn-xnor-first-lane"
    reduced = Path(failure["history"]["reduced_case"])
    assert nights.lanediff("compare", "llc-22", "gcn:xnor=faulty", reduced).returncode == 1
    assert "block = [2, 1, 1]" in reduced.read_text()
    for name in ("summary.md", "junit.xml", "report.html"):
        assert "gcn-xnor-first-lane" in (nights.state / name).read_text()
    again = subprocess.run(failure["command"], shell=True, capture_output=True, text=True,
                           env={**nights.environment, "PATH": f"{Path(PROGRAM).parent}:/usr/bin:/bin"})
    assert again.stdout.startswith("REGRESSED")

    nights.configure("gcn", 'baseline = "llc-22"', top="")
    assert nights.night() == (0, {"mix": "mended"})
    assert "## Mended (1)" in (nights.state / "summary.md").read_text()
    assert nights.query("SELECT number, exit_code FROM nights") == [(1, 0), (2, 1), (3, 0)]


def test_only_the_nights_own_reduced_cases_are_passed_over(nights):
    nights.add_case("a")
    for copy in ("reduced/mine", "reduced/night-9/old"):
        shutil.copytree(nights.folder / "cases/a", nights.folder / copy)
    for suite, names in ((".", ["a", "mine"]), ("reduced/night-9", ["old"])):
        (nights.folder / "nightly.toml").write_text(f'[[job]]\nname = "m"\nbuilds = "llc-22"\nsuites = "{suite}"')
        done = nights.run("--folder", ".", "--json", "-")
        assert [one["name"] for one in json.loads(done.stdout)["results"]] == names


def night_with_last_result(nights, **fields):
    """Makes a night of a shard whose last result has been given these fields."""
    nights.run("--shard", "1/1", "--json", "1.json")
    shard = json.loads((nights.folder / "1.json").read_text())
    shard["results"][-1].update(fields)
    (nights.folder / "1.json").write_text(json.dumps(shard))
    return nights.lanediff("merge", "1.json", "--nightly", "nightly.toml")


def test_the_emulator_does_not_cover_for_a_device_that_decides_nothing(nights):
    nights.add_case("a")
    nights.configure(job='devices = ["emulator", "vulkan"]')
    night = night_with_last_result(nights, case="cases/a/case.toml", verdict="undecided")
    assert night.returncode == 3 and "main on vulkan decided nothing" in night.stdout


def test_a_file_that_becomes_undecided_is_noticed_across_a_night_without_its_compiler(nights):
    nights.add_case("a")
    (nights.folder / "cases/bare.ll").write_text(STORE.format(value=1))
    nights.run()
    nights.configure("llc-none")
    nights.run()
    nights.configure()
    assert night_with_last_result(nights, kernel=None, verdict="undecided").returncode == 3


def test_a_target_on_which_nothing_is_decided_is_remarked_on(nights):
    nights.add_case("a")
    case = nights.folder / "cases/a/case.toml"
    case.write_text("wave_size = 32\n" + case.read_text())
    nights.configure(job='targets = ["gfx900", "gfx1100"]')
    assert "The job main for gfx900 decided nothing." in nights.run().stdout


def test_a_case_that_becomes_undecided_fails_until_it_is_decided(nights):
    nights.add_case("a")
    nights.add_case("never")
    idle = "define amdgpu_kernel void @k(i32 addrspace(1)* %out) {\n  ret void\n}\n"
    for name in ("a", "never"):
        (nights.folder / f"cases/{name}/case.toml").write_text(
            'source = "kernel.ll"\n[[arg]]\nname = "out"\ntype = "u32"\ncount = 64\n')
    (nights.folder / "cases/never/kernel.ll").write_text(idle)
    assert nights.night() == (0, {"never": "undecided"})
    (nights.folder / "cases/a/kernel.ll").write_text(idle)
    assert nights.night() == (3, {"a": "new", "never": "undecided"})
    assert nights.night() == (3, {"a": "failing", "never": "undecided"})
    shutil.rmtree(nights.folder / "cases/a")
    nothing = nights.run()
    assert nothing.returncode == 3 and "decided nothing" in nothing.stdout and "No longer run (1)" in nothing.stdout


def test_a_kernel_file_that_breaks_and_is_mended(nights):
    file = nights.folder / "cases/bare.ll"
    for text, wanted in [(STORE.format(value=1), (0, {})), ("not IR", (2, {"bare": "new"})),
                         (STORE.format(value=1), (0, {"bare": "mended"}))]:
        file.write_text(text)
        assert nights.night() == wanted
        assert json.loads((nights.state / "results.json").read_text())["night"]["gone"] == []


def test_what_keeps_turning_is_flaky(nights):
    flaky = []
    for expected in (1, 2, 1, 2):
        nights.add_case("a", expected=expected)
        nights.run()
        flaky.append(nights.results()[0]["history"]["flaky"])
    assert flaky == [False, False, False, True] and nights.results()[0]["history"]["recent"] == ".X.X"


def test_a_crash_that_a_second_try_lacks_is_flaky_and_is_not_kept(nights):
    nights.add_case("a")
    wrap_llc(nights, "echo >> calls; [ $(wc -l < calls) -gt 2 ] || kill -ABRT $$")
    first = nights.run()
    assert first.returncode == 1 and "Flaky (1)" in first.stdout
    assert nights.night() == (0, {"a": "mended"})


def test_an_edited_hint_is_heeded(nights):
    (nights.folder / "cases/k.ll").write_text(STORE.format(value=1))
    nights.configure(job='hints = "hints.toml"')
    for block in (2, 3):
        (nights.folder / "hints.toml").write_text(f"[[hint]]\nblock = [{block}]\n")
        assert "0 of 1 results were reused" in nights.run().stderr


def test_results_are_reused_only_while_nothing_changes(nights):
    nights.add_case("a")
    nights.add_case("b", 2)
    wrap_llc(nights, "true")
    assert "0 of 2 results were reused" in nights.run().stderr
    first = nights.verdicts()
    assert "2 of 2 results were reused" in nights.run().stderr and nights.verdicts() == first
    (nights.folder / "cases/a/expected.txt").write_text("7 7 7 7")
    changed = nights.run()
    assert changed.returncode == 1 and "1 of 2" in changed.stderr
    for kept in (nights.folder / "cache/results").iterdir():
        kept.write_text("{")
    assert "0 of 2" in nights.run().stderr
    wrap_llc(nights, ": another compiler")
    assert "0 of 2" in nights.run().stderr
    nights.configure("./llc", "max_steps = 1")
    assert "0 of 2" in nights.run().stderr


def test_a_changed_header_is_noticed(nights):
    nights.add_case("a")
    folder = nights.folder / "cases/a"
    (folder / "kernel.ll").unlink()
    (folder / "kernel.cl").write_text('#include "value.h"\n'
                                      "kernel void k(global uint* out) { out[__builtin_amdgcn_workitem_id_x()] = V; }")
    (folder / "case.toml").write_text((folder / "case.toml").read_text().replace(".ll", ".cl"))
    for value, code in ((1, 0), (2, 1)):
        (folder / "value.h").write_text(f"#define V {value}\n")
        assert nights.run().returncode == code


def test_a_killed_run_resumes(nights):
    for value in range(4):
        nights.add_case(f"c{value}", value + 1)
    wrap_llc(nights, "echo >> calls; [ $(wc -l < calls) -ne 3 ] || kill -KILL $PPID")
    assert nights.run("--jobs", "1").returncode == -9
    assert nights.query("SELECT * FROM nights") == []
    resumed = nights.run()
    assert resumed.returncode == 0 and "Resuming" in resumed.stderr and "2 of 4" in resumed.stderr


def test_two_runs_at_once_make_two_nights_and_the_cache_keeps_its_limit(nights):
    for value in range(3):
        nights.add_case(f"c{value}", value + 1)
    nights.configure(top="cache_mib = 1")
    (nights.folder / "large.ll").write_text(STORE.format(value=9) + ";" * (2 << 20))
    assert nights.lanediff("check", "llc-22", "large.ll").returncode == 0
    stale = max((nights.folder / "cache/files").iterdir(), key=lambda file: file.stat().st_size)
    release = nights.folder / "cache/llvm/17/llc"
    release.parent.mkdir(parents=True)
    release.write_bytes(bytes(2 << 20))
    runs = [nights.start(), nights.start()]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    assert nights.query("SELECT night, count(*) FROM outcomes GROUP BY night") == [(1, 3), (2, 3)]
    assert "3 of 3" in nights.run().stderr
    assert not stale.exists() and release.exists()


def test_shards_give_the_verdicts_of_the_whole_matrix(nights):
    nights.add_case("a", expected=2)
    nights.add_case("b", 3)
    (nights.folder / "nightly.toml").write_text(
        'search_seconds = 0\n[[job]]\nname = "m"\n'
        'builds = { old = "llc-15", lost = "${UNSET_BUILD}", new = "llc-22" }\n'
        'targets = ["gfx900", "gfx90a"]\nsuites = "cases"\n')
    assert nights.run().returncode == 1
    whole = nights.verdicts()
    assert len(whole) == 9 and "UNSET_BUILD is not set" in (nights.state / "summary.md").read_text()
    files = [f"{index}.json" for index in range(1, 5)]
    for file in files:
        nights.run("--shard", f"{file[0]}/4", "--json", file)
    missing = nights.lanediff("merge", *files[1:], "--nightly", "nightly.toml")
    assert missing.returncode == 2 and "missing shard 1/4" in missing.stderr
    assert nights.lanediff("merge", *files, "--nightly", "nightly.toml").returncode == 1
    assert nights.verdicts() == whole and nights.query("SELECT count(*) FROM nights") == [(2,)]
    nights.configure()
    assert "was not made by" in nights.lanediff("merge", *files, "--nightly", "nightly.toml").stderr


def test_shards_of_another_night_checkout_or_limit_are_not_merged(nights):
    nights.add_case("a")
    nights.add_case("b", 2)

    def merge_after_second_shard():
        nights.run("--shard", "2/2", "--json", "2.json")
        return nights.lanediff("merge", "1.json", "2.json", "--nightly", "nightly.toml")

    nights.run("--shard", "1/2", "--json", "1.json")
    assert merge_after_second_shard().returncode == 0
    nights.configure(job='ignore = ["hazard"]')
    assert "made with other" in merge_after_second_shard().stderr
    nights.configure()
    (nights.folder / "cases/b").rename(nights.folder / "cases/c")
    assert "made with other" in merge_after_second_shard().stderr

    wrap_llc(nights, "[ ! -e dies ] || kill -KILL $PPID")
    nights.run("--shard", "1/2", "--json", "1.json")
    assert merge_after_second_shard().returncode == 0
    nights.add_case("c", 3)
    (nights.folder / "dies").touch()
    refused = merge_after_second_shard()
    assert refused.returncode == 2 and "a shard that did not finish" in refused.stderr


def test_slurms_folder_keeps_the_users_own_files(nights):
    nights.add_case("a")
    sbatch = nights.folder / "bin/sbatch"
    own = nights.state / "slurm/shard.sh"
    old_log = nights.state / "slurm/shard-1-job-7.log"
    for file in (sbatch, sbatch.with_name("scancel"), own, old_log):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("#!/bin/sh\nexit 1\n")
        file.chmod(0o755)
    nights.environment["PATH"] = f"{sbatch.parent}:{nights.environment['PATH']}"
    assert "Slurm refused" in nights.run("--slurm").stderr
    assert own.read_text() == sbatch.read_text() and not old_log.exists()


def test_a_search_that_was_cut_short_is_made_again(nights):
    nights.add_case("a", expected=2)
    nights.run()
    nights.query("UPDATE outcomes SET account = 'The time ran out. The next night tries once more.'")
    nights.configure(top="")
    nights.run()
    assert nights.results()[0]["history"]["account"].startswith("No pass is at fault")


def test_a_night_that_nobody_could_read_of_is_not_recorded(nights):
    nights.add_case("a", expected=2)
    for path, cause in (("absent/r.html", "No such file"), ("/dev/full", "No space left")):
        refused = nights.run("--html", path)
        assert refused.returncode == 2 and cause in refused.stderr
    assert nights.night() == (1, {"a": "new"})


def test_a_history_that_is_not_understood_is_left_alone(nights):
    nights.add_case("a")
    nights.run()
    history = nights.state / "history.sqlite"
    nights.query("PRAGMA user_version = 99")
    for content, message in ((history.read_bytes(), "schema version 99"), (b"notes" * 99, "not a database")):
        history.write_bytes(content)
        refused = nights.run()
        assert refused.returncode == 2 and message in refused.stderr and history.read_bytes() == content


@pytest.mark.parametrize("job, message", [
    ('target = "gfx900"', "nightly.toml:6: unknown key"), ('devices = ["tpu"]', "no device"),
    ('targets = ["gfx9000"]', "gfx9000"), ('[[known]]\ncase = "a"', "needs `reason`"),
    ('[[job]]\nname = "main"\nbuilds = "gcn"\nsuites = "cases"', "two jobs are named"),
    ('filter = "nothing-has-this"', "nothing to judge")])
def test_a_bad_config_is_an_error(nights, job, message):
    nights.add_case("a")
    nights.configure(job=job)
    refused = nights.run()
    assert refused.returncode == 2 and message in refused.stderr + refused.stdout
