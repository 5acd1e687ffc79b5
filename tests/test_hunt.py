import json


def files_of(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def hunt(project, build, *flags):
    outcome = project.run("hunt", build, "--seed", 2, "--json", "hunt.json", *flags)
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


def test_a_fault_is_found_bisected_and_reduced(project):
    build = "gcn:xnor=faulty"
    outcome, report = hunt(project, build, "--causes", 1, "--jobs", 1, "--minutes", 2, "--target", "gfx900")
    (cause,) = report["causes"]
    assert (outcome.code, cause["culprit"]) == (1, "gcn-xnor-first-lane")
    assert project.run("compare", "gcn", build, cause["reduced"]).verdict == "regressed"
    original, reduced = ((project.folder / case).with_name("kernel.ll")
                         for case in (cause["cases"][0], cause["reduced"]))
    assert len(reduced.read_text().splitlines()) < len(original.read_text().splitlines()) / 2


def test_built_code_cannot_be_hunted(project):
    outcome = project.run("hunt", project.assemble("built", "s_nop 0"), "--count", 1)
    assert outcome.code == 2 and "cannot compile LLVM IR" in outcome.stderr
