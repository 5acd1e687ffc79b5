"""lanediff loses no file of the user's, leaves no process behind, and blames no compiler for the machine."""

import fcntl
import json
import os
import shutil
import signal
import subprocess

import pytest
from conftest import PROGRAM
from nights import STORE, wrap_llc

FLAGS = ["--json", "--junit", "--markdown", "--html"]
KERNEL = STORE.format(value=1)


def script(project, name, body):
    project.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return f"./{name}"


def llc_that(project, does):
    return script(project, "llc", f'[ "$1" = --version ] || {{ {does}\n}}\nexec llc-22 "$@"')


def put_notes(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")
    return [folder / name for name in names]


@pytest.mark.parametrize("flag", FLAGS)
@pytest.mark.parametrize("words", [("a.ll", "b.ll"), ("a.ll", "./a.ll"), ("link", "b.ll"), ("a.ll", ".")])
def test_a_report_does_not_replace_a_source(project, flag, words):
    source = project.write("a.ll", KERNEL)
    project.write("b.ll", KERNEL)
    (project.folder / "link").symlink_to("a.ll")
    outcome = project.run("check", "llc-22", flag, *words)
    assert outcome.code == 2 and f"{flag} {words[0]}: " in outcome.stderr
    assert source.read_text() == KERNEL


@pytest.mark.parametrize("text", ['{"format": 1, "mine": 2}', "# lanediff: my notes\n", "<!DOCTYPE html>\n<p>Mine"])
@pytest.mark.parametrize("before, after", [
    (["check", "llc-22", "a.ll"], []), (["hunt", "llc-22", "--count", "1"], []), (["exec"], ["--", "true"]),
    (["bisect", "passes", "llc-22", "a.ll"], []), (["reduce", "llc-22", "a.ll", "-o", "out"], [])])
def test_no_command_takes_the_users_document_for_a_report(project, before, after, text):
    project.write("a.ll", KERNEL)
    mine = project.write("mine", text)
    outcome = project.run(*before, "--json", "mine", *after)
    assert outcome.code == 2 and "other than a lanediff report" in outcome.stderr and mine.read_text() == text


def test_a_report_does_not_replace_what_the_program_wrote_there(project):
    assert project.run("exec", "--json", "out", "--", "sh", "-c", "echo mine > out").code == 2
    assert (project.folder / "out").read_text() == "mine\n"


def test_a_report_replaces_an_empty_file_or_any_report_but_its_input(project):
    project.write("a.ll", KERNEL)
    project.write("out", "")
    for flag in [*FLAGS, "--json"]:
        assert project.run("check", "llc-22", "a.ll", flag, "out").code != 2, flag
    assert "is also an input" in project.run("merge", "out", "--html", "out").stderr
    for _ in range(2):
        assert project.run("hunt", "llc-22", "--count", "1", "--seed", "1", "--json", "out").code != 2


def test_a_report_is_added_to_standard_output(project):
    project.write("a.ll", KERNEL)
    log = project.write("log", "earlier\n")
    with log.open("a") as stream:
        subprocess.run([PROGRAM, "check", "llc-22", "a.ll", "--markdown", "/dev/stdout", "--html", "/dev/null"],
                       cwd=project.folder, stdout=stream)
    assert log.read_text().startswith("earlier\n# lanediff")


@pytest.mark.parametrize("name", ["kernel.ll", "case.toml"])
def test_generate_writes_over_its_own_files_until_they_are_edited(project, name):
    words = ["generate", "--seed", "1", "--count", "1", "-o", "out"]
    assert project.run(*words).code == 0
    (project.folder / "out/k1_0/.lanediff-generate").unlink()
    assert project.run(*words).code == 0
    assert project.run(*words, "--target", "gfx90a").code == 0
    file = project.folder / "out/k1_0" / name
    edited = file.read_text() + "\n"
    file.write_text(edited)
    outcome = project.run(*words)
    assert outcome.code == 2 and f"{name}: was edited" in outcome.stderr and file.read_text() == edited


def test_save_goes_beside_an_edited_case(project):
    project.write("a.ll", KERNEL)
    case = project.write("out/case.toml", "# Written by lanediff --save, which may write over it.\n")
    for _ in range(2):
        project.run("check", "llc-22", "a.ll", "--save", "out")
        assert list(project.folder.glob("out/**/case.toml")) == [case] and "[[arg]]" in case.read_text()
    case.write_text("# mine\n")
    project.run("check", "llc-22", "a.ll", "--save", "out")
    assert case.read_text() == "# mine\n" and len(list(project.folder.glob("out/*/case.toml"))) == 1


def test_reduce_refuses_to_write_over_an_edited_kernel(nights):
    nights.add_case("a", value=77)
    wrap_llc(nights, rewrite="s/i32 77/i32 78/")
    words = ["reduce", "./llc", "cases/a", "-o", "out", "--minutes", "0.001"]
    (nights.folder / "out").mkdir()
    (nights.folder / "out/case.toml").write_text(
        "# Written by lanediff reduce, which may write over this folder's files.\n")
    assert [nights.lanediff(*words).returncode for _ in range(2)] == [0, 0]
    (kernel,) = put_notes(nights.folder, "out/kernel.ll")
    outcome = nights.lanediff(*words)
    assert outcome.returncode == 2 and "kernel.ll: was edited" in outcome.stderr and kernel.read_text() == "mine"


def test_nightly_removes_only_what_a_killed_run_left(nights):
    nights.add_case("a")
    wrap_llc(nights, "kill -KILL $PPID")
    assert nights.run().returncode == -signal.SIGKILL
    (leftover,) = (nights.folder / "cache/scratch").iterdir()
    mine = put_notes(nights.folder / "cache", "scratch/thesis/one.tex", "scratch/lanediff-backup/notes", "scratch/one",
                     *(f"{shelf}/{name}" for shelf in ("files", "entries", "results") for name in ("notes", "0" * 32)))
    mine += put_notes(nights.state, "reduced/night-1/notes.md")
    for file in mine:
        os.truncate(file, 1 << 20)
    nights.configure(top="search_seconds = 0\ncache_mib = 1")
    assert nights.run().returncode == 0
    assert [file for file in mine if not file.exists()] == [] and not leftover.exists()


def test_nightly_does_not_replace_a_file_with_a_reports_name(nights):
    nights.add_case("a")
    assert [nights.run().returncode for _ in range(2)] == [0, 0]
    (mine,) = put_notes(nights.state, "summary.md")
    assert nights.run().returncode == 2 and mine.read_text() == "mine"


def test_nightly_notices_a_change_behind_a_wrapper(nights, project):
    nights.add_case("a", value=77)
    wrap_llc(nights)
    nights.configure(script(project, "outer", 'exec ./llc "$@"'))
    assert nights.run().returncode == 0
    wrap_llc(nights, rewrite="s/i32 77/i32 78/")
    nights.configure("./outer")
    assert nights.run().returncode == 1


# Each of them holds the lock, and says through the pipe that it has begun.
HANG = """exec 9> lock; flock 9
setsid sh -c 'trap "" TERM; echo > begun; exec sleep 600' &
env -i sh -c 'echo > begun; exec sleep 600' &
wait"""


@pytest.mark.parametrize("kill", [signal.SIGTERM, signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("command", ["check", "exec"])
def test_a_killed_lanediff_leaves_nothing_running(project, command, kill):
    project.write("a.ll", KERNEL)
    llc = llc_that(project, HANG)
    os.mkfifo(project.folder / "begun")
    words = [llc, "a.ll"] if command == "check" else ["--target", "gfx900", "--target", "gfx90a", "--", llc]
    with open(project.folder / "begun", "r+b", buffering=0) as begun:
        lanediff = subprocess.Popen([PROGRAM, command, *words], cwd=project.folder,
                                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        assert begun.read(1) + begun.read(1) == b"\n\n"
    with open(project.folder / "lock") as lock, pytest.raises(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    lanediff.send_signal(kill)
    assert lanediff.wait(60) != 0
    assert subprocess.run(["flock", "--timeout", "60", "lock", "true"], cwd=project.folder).returncode == 0


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stopped_run_writes_what_it_has_and_is_no_pass(project, stop):
    project.write("a.ll", KERNEL)
    project.write("b.ll", KERNEL + "; slow")
    llc = llc_that(project, 'for word; do [[ -f $word ]] && grep -q "; slow" "$word" && exec sleep 600; done')
    words = ["check", llc, "a.ll", "b.ll", "--jobs", "1", "--json", "out.json", "--junit", "out.xml"]
    with subprocess.Popen([PROGRAM, *words], cwd=project.folder, stdout=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as lanediff:
        assert lanediff.stdout.readline().startswith(b"PASS")
        lanediff.send_signal(stop)
        assert lanediff.wait(60) == -stop
    results = json.loads((project.folder / "out.json").read_text())["results"]
    assert [one["verdict"] for one in results] == ["pass", "error"] and "incomplete" in results[1]["reason"]
    assert 'errors="1"' in (project.folder / "out.xml").read_text()


@pytest.mark.parametrize("does", [
    "kill -KILL $$", "kill -TERM $$", "sh -c 'kill -KILL $$'; exit", "ulimit -f 0",
    'llc-22 -mtriple=amdgcn a.ll -o - > /dev/full; exit', "echo 'LLVM ERROR: out of memory'; kill -ABRT $$"])
def test_a_broken_machine_is_an_error(project, does):
    project.write("a.ll", KERNEL)
    outcome = project.run("compare", "llc-22", llc_that(project, does), "a.ll")
    assert (outcome.code, outcome.verdict, outcome.findings()) == (2, "error", [])
    assert "could not work on this machine" in outcome.result["reason"]


def test_a_header_that_one_build_lacks_is_an_error(project):
    project.write("include/value.h", "#define VALUE 1")
    project.write("k.cl", "#include <value.h>\nkernel void k(global int* out) { *out = VALUE; }")
    outcome = project.run("compare", "clang-22 -Iinclude", "clang-22", "k.cl")
    assert (outcome.code, outcome.verdict) == (2, "error") and "'value.h' file not found" in outcome.result["reason"]


def test_a_full_disk_is_an_error(project):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=64k tmpfs small"
    (project.folder / "small").mkdir()
    if not shutil.which("unshare") or subprocess.run([*private, mount], cwd=project.folder).returncode != 0:
        pytest.skip("cannot mount a small disk")
    project.write("a.ll", KERNEL)
    fill = mount + ' && head -c "$0"K /dev/zero > small/fill && LANEDIFF_CACHE=small/cache exec "$@"'
    codes = {subprocess.run([*private, fill, str(used), PROGRAM, "compare", "llc-15", "llc-22", "a.ll"],
                            cwd=project.folder).returncode for used in range(36, 65, 4)}
    assert 2 in codes and codes <= {0, 2}
