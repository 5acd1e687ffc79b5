import os
import random
import re
import subprocess
import time

from nights import PROGRAM, Nights

KILLS = 20


def kept(nights):
    return {file.name for file in (nights.folder / "cache/results").glob("[0-9a-f]*")}


def test_kills_lose_no_result_and_never_damage_the_history(tmp_path):
    """Each round adds cases. A kill comes while they are judged, or while the night is written."""
    nights = Nights(tmp_path)
    for index in range(300):
        nights.add_case(f"old{index}", expected=2 if index % 50 == 0 else 1)
    nights.run()
    chance = random.Random(int(os.environ.get("SEED", "1")))
    cases, kills, while_writing = 300, 0, 0
    while kills < KILLS:
        for _ in range(3):
            cases += 1
            nights.add_case(f"new{cases}", cases)
        page = nights.state / "report.html"
        written = page.stat().st_ino
        run = nights.start("--jobs", "1")
        is_late = kills % 2 == 1
        goal = min(cases, len(kept(nights)) + chance.randrange(4))
        while run.poll() is None and (page.stat().st_ino == written if is_late else len(kept(nights)) < goal):
            time.sleep(0.001)
        time.sleep(chance.uniform(0, 0.01 if is_late else 0.1))
        run.kill()
        run.communicate()
        kills += run.returncode == -9
        while_writing += (nights.state / "history.sqlite-journal").exists()
        finished = len(kept(nights))

        resumed = nights.run("--jobs", "1")
        assert resumed.returncode == 1, resumed.stderr
        assert re.search(rf"\b{finished} of {cases} results were reused", resumed.stderr)
        assert nights.query("PRAGMA integrity_check") == [("ok",)]
        assert nights.query("SELECT number FROM nights WHERE pass + wrong !="
                            " (SELECT count(*) FROM outcomes WHERE night = number)") == []
        assert [one["history"]["since"] for one in nights.results() if one["verdict"] != "pass"] == [1] * 6
    print(f"\n{kills} kills, {while_writing} of them inside the history's transaction")


def test_a_full_disk_is_an_error_that_leaves_the_history_whole(tmp_path):
    nights = Nights(tmp_path)
    nights.add_case("a")
    script = """
        mkdir small && mount -t tmpfs -o size=1m tmpfs small || exit 77
        "$0" nightly nightly.toml --folder small || exit
        cat /dev/zero > small/filler
        "$0" nightly nightly.toml --folder small; echo "full: $?"
        rm small/filler
        "$0" nightly nightly.toml --folder small"""
    done = subprocess.run(["unshare", "--map-root-user", "--mount", "sh", "-c", script, PROGRAM], cwd=tmp_path,
                          env=nights.environment, capture_output=True, text=True)
    assert "full: 2" in done.stdout and "Night 2 passes" in done.stdout, done.stderr
    assert re.search("lanediff: .*small.*(No space left on device|disk is full)", done.stderr)
