"""`bisect git`, on a history whose compiler is a script that runs llc 13 at first, and then llc 15."""

import os
import subprocess
import time

import pytest
from conftest import PROGRAM
from searches import LLC_13, LLC_15, SUNK, search

BAD = 19
UNBUILDABLE = {7, 14, 15, 16, 22, 26}

# The compiler is the same file at every commit, and reads which llc to run from the tree.
COMPILER = '#!/bin/sh\nexec "$(cat "$(dirname "$0")/../release")" "$@"\n'
MAKE = """
git rev-parse HEAD >>"$BUILT"
if test "$(wc -l <"$BUILT")" = "$STALL_AT"; then echo $$ >"$BUILT.pid"; sleep 600; fi
test ! -e broken && mkdir -p bin && { test -e bin/llc || install llc.sh bin/llc; }
"""


class History:
    def __init__(self, project, unbuildable):
        self.project = project
        self.folder = project.folder / "the repo"
        self.built = project.write("built", "")
        self.folder.mkdir()
        self.git("init", "-q")
        self.commits = []
        for index in range(30):
            (self.folder / "llc.sh").write_text(COMPILER)
            (self.folder / "release").write_text(LLC_15 if index >= BAD else LLC_13)
            (self.folder / "broken").unlink(missing_ok=True)
            if index in unbuildable:
                (self.folder / "broken").touch()
            self.git("add", "-A")
            self.git("commit", "-q", "--allow-empty", "-m", f"Change {index}")
            self.commits.append(self.git("rev-parse", "HEAD").strip())
        (self.folder / "release").write_text("the user's unsaved work")

    def git(self, *words):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *identity, *words], cwd=self.folder, text=True)

    def files(self):
        return {file: file.read_bytes() for file in self.folder.rglob("*") if file.is_file()}

    def words(self, *test, good="HEAD~29", bad="HEAD", make=MAKE):
        return ["bisect", "git", "--repo", self.folder, "--good", good, "--bad", bad, "--work", "work",
                "--make", f"BUILT='{self.built}'; {make}", "--compiler", "bin/llc", *(test or [SUNK])]

    def builds(self):
        return self.built.read_text().split()


@pytest.fixture
def history(project):
    return History(project, UNBUILDABLE)


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().split()[2] != "Z"
    except OSError:
        return False


def test_the_bad_commit_is_found_and_nothing_is_built_twice(project, history):
    before = history.files()
    outcome, found = search(project, *history.words())
    assert (outcome.code, found["culprit"], found["subject"]) == (0, history.commits[BAD], f"Change {BAD}")
    assert "does not build" in outcome.stdout
    assert history.files() == before

    builds = history.builds()
    assert search(project, *history.words())[1]["culprit"] == history.commits[BAD]
    assert history.builds() == builds


def test_a_killed_search_stops_its_build_and_goes_on_from_there(project, history):
    before = history.files()
    first = subprocess.Popen([PROGRAM, *history.words()], cwd=project.folder, env={**os.environ, "STALL_AT": "4"})
    stalled = project.folder / "built.pid"
    wait_for(lambda: stalled.exists() and stalled.read_text().endswith("\n"))
    first.kill()
    first.wait()
    wait_for(lambda: not is_running(int(stalled.read_text())))

    assert search(project, *history.words())[1]["culprit"] == history.commits[BAD]
    builds = history.builds()
    assert (builds[3], len(set(builds))) == (builds[4], len(builds) - 1)
    assert history.files() == before


def test_a_mend_by_the_users_test_and_hidden_by_a_skip(project):
    history = History(project, {BAD - 1})
    outcome, found = search(project, *history.words("--test", "grep -q 15 release", good="HEAD", bad="HEAD~29"))
    (change,) = found["changes"]
    assert (outcome.code, found["culprit"], change["kind"]) == (3, None, "mended")
    assert [change["before"], *change["skipped"], change["after"]] == history.commits[BAD - 2:BAD + 1]


def test_bad_input_is_refused(project, history):
    for words, cause in [(history.words(good="v9"), "--good v9: no such commit"),
                         (history.words(bad="HEAD~20"), "it passes"),
                         (history.words(make="echo no ninja; false"), "no ninja")]:
        outcome = project.run(*words)
        assert (outcome.code, cause in outcome.stderr) == (2, True), outcome.stderr
