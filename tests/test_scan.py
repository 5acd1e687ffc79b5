import json
import shutil
import subprocess

import pytest
from conftest import IN, OUT, ROOT

LOAD = "global_load_dword v2, v1, s[18:19]"
WAIT = "s_waitcnt vmcnt(0)"
STORE = "global_store_dword v1, v2, s[16:17]"
GOOD = f"{LOAD}; {WAIT}; {STORE}"
# No launch takes the branch.
RARE = f"{LOAD}; s_cmp_eq_u32 s16, 1; s_cbranch_scc1 1f; {WAIT}; 1: {STORE}"

HIP = """\
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
template <int N> __attribute__((global)) void scale(int* out, const int* in) { *out = N * *in; }
template __attribute__((global)) void scale<3>(int*, const int*);
template __attribute__((global)) void scale<5>(int*, const int*);
"""

CALLS = [ROOT / "kernels/hip" / name for name in ("calls-indirect", "calls-noinline", "recursion")]

# Case, bad release, good release, rule, and whether it is only a note.
KNOWN = [
    ("found/dgemm-read-on-short-path", 15, 19, "mfma-valu-read", False),
    ("found/mfma-read-on-short-path", 22, 19, "mfma-valu-read", False),
    ("found/sgpr-read-on-short-path", 22, None, "sgpr-valu", False),
    ("found/long-clause-overwrites-address", 22, 19, "scalar-clause-overlap", False),
    ("miscompiles/scalar-load-behind-base", 15, 19, "scalar-negative-offset", False),
    ("miscompiles/store-data-scalar-offset", 22, None, "store-data-sgpr-offset", False),
    ("found/fence-wait-dropped-in-loop", 22, 15, "lds-store-at-barrier", True),
    ("miscompiles/cu-mode-release-not-passed-on", 19, 22, "store-at-barrier", True),
    ("miscompiles/l0-invalidated-before-l1", 15, 22, "invalidate-order", True),
    ("miscompiles/writeback-not-awaited", 22, None, "write-back-not-awaited", True),
    ("miscompiles/xnack-sload-overlap", 15, 19, "split-scalar-load", True),
]


def rules(result, key="findings"):
    return {finding["rule"] for finding in result[key]}


def verdicts(outcome):
    return [result["verdict"] for result in outcome.results]


@pytest.mark.parametrize("case, bad, good, rule, is_note", KNOWN, ids=[row[0] for row in KNOWN])
def test_known_bugs_show_with_no_launch(project, case, bad, good, rule, is_note):
    result = project.run("scan", ROOT / "kernels" / case, "--build", f"llc-{bad}").result
    assert result["verdict"] == ("pass" if is_note else "wrong")
    assert rule in rules(result, "notes" if is_note else "findings")
    if good:
        result = project.run("scan", ROOT / "kernels" / case, "--build", f"llc-{good}").result
        assert result["verdict"] == "pass" and rule not in rules(result, "notes")


@pytest.mark.parametrize("build, target", [("clang-22 -O0", "gfx90a"), ("clang-22 -O3", "gfx1201"),
                                           ("clang-15 -O0", "gfx1030")])
def test_calls_are_followed(project, build, target):
    assert verdicts(project.run("scan", *CALLS, "--build", build, "--target", target)) == ["pass"] * 3


def test_a_fault_in_a_callee_is_the_kernels(project):
    llc = project.edited_llc(r"/s_setpc_b64 s\[30:31\]/i ds_read_b32 v0, v0\nv_mov_b32 v1, v0")
    for result in project.run("scan", *CALLS, "--build", llc, "--target", "gfx90a").results:
        assert result["verdict"] == "wrong" and result["findings"][0]["function"]


def test_a_finding_can_be_repeated_and_ignored(project):
    outcome = project.run("scan", project.assemble("rare", RARE))
    assert (outcome.code, outcome.verdict, outcome.result["scanned"]) == (1, "wrong", 9)
    assert [step["role"] for step in outcome.findings()[0]["trace"]] == ["first", "via", "then"]
    assert outcome.result["command"] == "lanediff scan rare.hsaco --target gfx900 --filter '^k$'"
    assert project.run("scan", "rare.o").verdict == "wrong"
    assert project.run("scan", "rare.hsaco", "--ignore", "missing-wait").code == 0


def test_what_it_cannot_follow_is_undecided(project):
    outcome = project.run("scan", project.assemble("jump", "s_setpc_b64 s[16:17]"))
    assert (outcome.code, outcome.verdict) == (3, "undecided")


@pytest.fixture
def library(project):
    """A folder with a library for two targets under two names, an archive, and files that hold no GPU code."""
    (project.folder / "lib").mkdir()
    subprocess.run(["clang++-22", "-x", "hip", "-O2", "-c", "-fPIC", "--offload-arch=gfx900,gfx1100", "-nogpulib",
                    "-nogpuinc", "--offload-compress", "-o", "k.o", project.write("k.hip", HIP)],
                   cwd=project.folder, check=True)
    subprocess.run("ld.lld-22 -shared k.o -o lib/libk.so.1 && ln -s libk.so.1 lib/libk.so.2 && ar rc lib/libk.a k.o",
                   shell=True, cwd=project.folder, check=True)
    shutil.copy("/bin/true", project.folder / "lib")
    project.write("lib/notes.txt", "")
    return project.folder / "lib"


def test_a_folder_is_searched_by_content(project, library):
    found = {(result["name"], result["target"], result["kernel"]) for result in project.run("scan", "lib").results}
    assert found == {(name, target, f"scale<{n}>") for name in ("libk.a", "libk.so.1")
                     for target in ("gfx900", "gfx1100") for n in (3, 5)}
    assert len(project.run("scan", "lib", "--target", "gfx1100", "--filter", "<5>").results) == 2
    assert "only for gfx1100, gfx900" in project.run("scan", "lib/libk.a", "--target", "gfx942").result["reason"]


def test_shards_make_the_whole(project, library):
    for index in (1, 2, 3):
        project.run("scan", "lib", "--shard", f"{index}/3", "--json", f"{index}.json")
    assert project.run("merge", "1.json", "2.json", "3.json", "--json", "all.json").code == 0
    assert json.loads((project.folder / "all.json").read_text())["results"] == project.run("scan", "lib").results


@pytest.mark.parametrize("name", ["libk.so.1", "libk.a", "good.hsaco"])
def test_a_file_that_is_cut_short_is_an_error(project, library, name):
    shutil.copy(project.folder / project.assemble("good", GOOD), library)
    (library / name).write_bytes((library / name).read_bytes()[:1000])
    outcome = project.run("scan", "lib")
    assert outcome.code == 2 and "pass" in verdicts(outcome)
    assert [result["name"] for result in outcome.results if result["verdict"] == "error"] == [name]


def test_sources_need_a_build(project):
    assert "--build" in project.run("scan", project.write("source/k.hip", HIP)).result["reason"]
    assert "--build" in project.run("scan", project.assemble("good", GOOD), "source").stderr


def test_a_baseline_tells_what_is_new(project):
    for folder, bodies in (("old", dict(a=GOOD, b=RARE, c=RARE, d=RARE)),
                           ("new", dict(a=RARE, b=RARE, c=GOOD, d=f"{RARE}; ds_read_b32 v3, v1; v_mov_b32 v4, v3",
                                        e=RARE))):
        for name, body in bodies.items():
            project.assemble(name, body)
            (project.folder / folder).mkdir(exist_ok=True)
            (project.folder / f"{name}.hsaco").rename(project.folder / folder / f"{name}.hsaco")
    outcome = project.run("scan", "new", "--baseline", "old")
    assert verdicts(outcome) == ["regressed", "wrong", "fixed", "regressed", "wrong"]
    assert rules(outcome.results[3]) == {"read-before-lds"}
    assert "read-before-lds: 1 kernel" in outcome.stdout


def test_a_baseline_that_is_of_no_use_makes_nothing_new(project):
    project.assemble("new", RARE)
    other = project.run("scan", "new.hsaco", "--baseline", project.assemble("other", RARE, "gfx906"))
    assert other.verdict == "wrong" and "no code for this file and target" in other.stdout
    damaged = project.write("cut.hsaco", "x")
    assert verdicts(project.run("scan", "new.hsaco", "--baseline", damaged)) == ["wrong", "error"]


def test_a_library_finds_its_baseline_under_any_of_its_names(project):
    for folder, name, body in (("old", "lib.1.0", GOOD), ("new", "lib.1.1", RARE)):
        (project.folder / folder).mkdir()
        (project.folder / project.assemble("k", body)).rename(project.folder / folder / name)
        (project.folder / folder / "lib.so").symlink_to(name)
    assert project.run("scan", "new", "--baseline", "old").verdict == "regressed"


def test_code_may_run_on_into_the_next_symbol(project):
    body = f"s_cbranch_scc0 1f; s_endpgm; 1: {LOAD}; .type more,@function; more: {STORE}"
    assert project.run("scan", project.assemble("k", body)).verdict == "wrong"


def test_stripping_hides_no_callee(project):
    callees = f"s_endpgm; .size k, . - k; s_setpc_b64 s[30:31]; {LOAD}; {STORE}; s_setpc_b64 s[30:31]"
    assert project.run("scan", project.assemble("k", f"s_swappc_b64 s[30:31], s[16:17]; {callees}")).verdict == "wrong"


def test_check_and_compare_cover_the_path_that_no_launch_takes(project):
    expecting = OUT + f"expect = {list(range(100, 164))}\n" + IN
    assert project.judge(RARE, case=expecting).verdict == "wrong"
    assert [project.judge(*pair).verdict for pair in ((GOOD, RARE), (RARE, GOOD), (RARE, RARE))] == [
        "regressed", "fixed", "wrong"]


def test_an_incomplete_scan_changes_no_verdict(project):
    jump = "s_cmp_eq_u32 s16, 1; s_cbranch_scc0 2f; s_setpc_b64 s[18:19]; 2:"
    assert project.judge(GOOD, f"{jump} {GOOD}").verdict == "pass"


def test_an_old_fault_on_another_path_hides_no_difference(project):
    assert project.judge(RARE, f"{RARE}; global_store_dword v1, v0, s[16:17]").verdict == "differs"


def test_a_nightly_job_can_scan(project):
    project.assemble("lib", GOOD)
    project.write("nightly.toml", '[[job]]\nname = "shipped"\nscan = true\nsuites = ["lib.hsaco"]\n')
    assert project.run("nightly", "nightly.toml").code == 0
    project.assemble("lib", RARE)
    outcome = project.run("nightly", "nightly.toml")
    assert outcome.code == 1 and "read-before-vmem" in outcome.stdout
