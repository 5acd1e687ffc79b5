import json
import re
import shutil
import tomllib


def files_of(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def hunt(project, build, *flags, seed=2):
    outcome = project.run("hunt", build, "--seed", seed, "--json", "hunt.json", *flags)
    return outcome, json.loads((project.folder / "hunt.json").read_text())


def test_a_seed_gives_the_same_kernels(project):
    for seed, folder in (5, "a"), (5, "b"), (6, "c"):
        assert project.run("generate", "--seed", seed, "--count", 3, "-o", folder).code == 0
    a, b, c = (files_of(project.folder / folder) for folder in "abc")
    assert a == b
    assert len({text for name, text in {**a, **c}.items() if name.suffix == ".ll"}) == 6


def test_generated_kernels_are_well_defined_and_an_old_release_reads_them(project):
    project.run("generate", "--seed", 2, "--count", 12, "-o", "kernels")
    outcome = project.run("compare", "llvm@13", "llc-22", "kernels")
    assert len(outcome.results) == 12
    assert {result["verdict"] for result in outcome.results} <= {"pass", "fixed"}
    assert {result["reference"]["outcome"] for result in outcome.results} == {"defined"}


def test_a_clean_hunt_covers_the_targets(project):
    outcome, report = hunt(project, "llc-22", "--count", 32, "--target", "gfx900", "--target", "gfx942")
    assert (outcome.code, report["verdicts"], report["causes"]) == (0, {"pass": 32}, [])
    assert not (project.folder / "lanediff-hunt").exists()


def test_a_fault_is_found_bisected_and_reduced_and_each_kernel_kept(project):
    build = "gcn:uniform-phi=faulty"
    outcome, report = hunt(project, build, "--count", 5, "--jobs", 1, "--target", "gfx900", seed=8)
    (cause,) = report["causes"]
    assert (outcome.code, cause["culprit"]) == (1, "gcn-uniform-phi-keep-scalar")
    assert len(cause["cases"]) == cause["kernels"] == report["verdicts"]["wrong"] > 1
    assert all(project.run("check", build, case).verdict == "wrong" for case in cause["cases"])
    assert [folder.name for folder in (project.folder / "lanediff-hunt").iterdir()] == [cause["name"]]
    assert project.run("compare", "gcn", build, cause["reduced"]).verdict == "regressed"
    original, reduced = ((project.folder / case).with_name("kernel.ll")
                         for case in (cause["cases"][0], cause["reduced"]))
    assert len(reduced.read_text().splitlines()) < len(original.read_text().splitlines()) / 2
    assert "chain" not in (project.folder / cause["reduced"]).read_text()


def test_a_crash_that_needs_two_kernels_is_kept_with_both(project):
    """It does not come back in the searches, whose file is kernel.ll, and is kept all the same."""
    llc = project.write("llc", f"""#!/bin/sh
        for word; do
          case $word in */kernel.ll) ;; *.ll) [ "$(grep -c ^define "$word")" -gt 1 ] && kill -SEGV $$;; esac
        done
        exec {shutil.which("llc-22")} "$@"
    """)
    llc.chmod(0o755)
    outcome, report = hunt(project, llc, "--count", 2, "--jobs", 1, "--target", "gfx900")
    (cause,) = report["causes"]
    assert (outcome.code, report["verdicts"]["wrong"]) == (1, 1)
    assert project.run("check", llc, cause["cases"][0]).findings("compiler-crash")


def test_a_hunt_leaves_nothing_in_the_cache(project):
    cache = project.folder / "cache"
    outcome = project.run("hunt", "llc-22", "--seed", 2, "--count", 4, "--target", "gfx900", LANEDIFF_CACHE=cache)
    assert outcome.code == 0 and not list(cache.glob("files/*"))


def test_rdna_kernels_come_in_both_wave_sizes(project):
    project.run("generate", "--seed", 2, "--count", 60, "--target", "gfx1100", "-o", "kernels")
    texts = {32: "", 64: ""}
    for case in (project.folder / "kernels").glob("*/case.toml"):
        texts[tomllib.loads(case.read_text())["wave_size"]] += case.with_name("kernel.ll").read_text()
    for size, text in texts.items():
        assert set(re.findall(r"amdgcn\.(?:icmp|ballot)\.i(\d+)", text)) == {str(size)}
        assert "amdgcn.permlane" in text


def test_built_code_cannot_be_hunted(project):
    outcome = project.run("hunt", project.assemble("built", "s_nop 0"), "--count", 1)
    assert outcome.code == 2 and "cannot compile LLVM IR" in outcome.stderr
