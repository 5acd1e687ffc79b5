"""The build `gcn` on the kernels of each transformation, and the programs behind it."""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import HAS_CONDA, PROGRAM, ROOT

NAMES = ["regseq-phi", "uniform-phi", "sink-exec", "xnor", "xnack-clause"]
OWN_FILES = Path(PROGRAM).parent.parent / "lib/lanediff"
KERNELS = ROOT / "kernels"
VOTE = KERNELS / "sink-exec/vote/kernel.ll"


def compare(project, before, after, path, *flags):
    """The results by name."""
    outcome = project.run("compare", f"gcn:{before} -verify-machineinstrs", f"gcn:{after} -verify-machineinstrs",
                          KERNELS / path, *flags)
    return {result["name"]: result for result in outcome.results}


def activity(result, name):
    return next(one for one in result["transformations"][-1]["passes"] if one["pass"] == name)


def llc(program, *flags, source=VOTE):
    return subprocess.run([program, "-mcpu=gfx900", source, "-o", "-", *flags], check=True, capture_output=True,
                          text=True)


def llc_gcn(*flags, source=VOTE):
    return llc(OWN_FILES / "llc-gcn", *flags, source=source)


@pytest.mark.parametrize("name, kernel", zip(NAMES, ["pairs", "horner", "vote", "mix", "chase"]))
def test_the_change_gives_other_code_and_the_same_lanes(project, name, kernel):
    results = compare(project, f"{name}=off", f"{name}=on", name)
    assert {result["verdict"] for result in results.values()} == {"pass"}
    for case in (kernel, f"{kernel}-hip", f"{kernel}-vulkan"):
        assert activity(results[case], f"gcn-{name}")["fired"] > 0
        # The old selection of xnor ends in the same instructions.
        assert name == "xnor" or not results[case]["transformations"][-1]["same_code"]


@pytest.mark.parametrize("variant, label, case, kind, shown", [
    ("regseq-phi=faulty", "observed", "pairs/case.toml", "mismatch", "v_mov_b32"),
    ("regseq-phi=faulty", "observed", "pairs/pairs-hip.toml", "mismatch", "v_mov_b32"),
    ("uniform-phi=faulty", "feared", "horner/case.toml", "compiler-crash", None),
    ("uniform-phi=wrong-fold", "injected", "horner/horner-hip.toml", "mismatch", "s_mov_b32"),
    ("sink-exec=faulty", "observed", "vote/vote-vulkan.toml", "mismatch", "v_cmp_"),
    ("sink-exec=into-loop", "feared", "skipped-loop/case.toml", "undefined-lane", "v_xor_b32"),
    ("sink-exec=out-of-loop", "observed", "last-trip/case.toml", "mismatch", "v_xor_b32"),
    ("xnor=faulty", "injected", "mix/case.toml", "mismatch", "v_readfirstlane_b32"),
    ("xnack-clause=faulty", "observed", "chase/case.toml", "out-of-bounds", "s_load_dword "),
    ("xnack-clause=unbroken", "injected", "chase/case.toml", "xnack-replay", "s_load_dword "),
])
def test_the_fault_is_caught_and_explained(project, variant, label, case, kind, shown):
    name = variant.partition("=")[0]
    (result,) = compare(project, f"{name}=on", variant, f"{name}/{case}").values()
    found = result["findings"][0]
    assert (result["verdict"], found["kind"], found["side"]) == ("regressed", kind, "after")
    (chosen,) = [one for one in result["transformations"][-1]["variants"] if one["label"]]
    assert (chosen["transformation"], chosen["label"]) == (name, label)
    if shown:
        assert any(step["instruction"].startswith(shown) for step in found["trace"])
        assert activity(result, chosen["pass"])["changes"]


def test_one_build_alone_shows_an_illegal_copy_as_a_crash(project):
    outcome = project.run("check", "gcn:uniform-phi=faulty", KERNELS / "uniform-phi/horner/case.toml")
    assert (outcome.verdict, outcome.faults) == ("wrong", {("compiler-crash", "only")})


def test_the_change_only_hides_the_subregister_fault(project):
    results = compare(project, "regseq-phi=on", "regseq-phi=masked", "regseq-phi")
    assert results["pairs"]["verdict"] == "pass"
    assert results["stored-pair"]["verdict"] == "regressed"


def test_sinking_into_a_loop_that_every_lane_enters_is_harmless(project):
    (result,) = compare(project, "sink-exec=on", "sink-exec=into-loop", "sink-exec/do-while").values()
    assert (result["verdict"], activity(result, "gcn-sink-exec-into-loop")["fired"]) == ("pass", 1)


def test_the_missing_peephole_is_a_cost(project):
    outcome = project.run("compare", "gcn", "gcn:xnor=no-peephole", KERNELS / "xnor/few-lanes")
    before, after = (side["code"] for side in outcome.result["transformations"])
    assert (outcome.verdict, after["valu"] - before["valu"]) == ("pass", 1)
    assert "xnor=no-peephole (observed)" in outcome.stdout
    assert f"VALU {before['valu']} -> {after['valu']} (+1)" in outcome.stdout.partition("  cost ")[2]


def test_the_scalar_not_of_few_lanes_runs_under_any_mask():
    assembly = llc_gcn(source=KERNELS / "xnor/few-lanes/kernel.ll").stdout
    assert "s_not_b32" in assembly.partition("s_and_saveexec_b64")[2].partition("s_or_b64 exec")[0]
    assert "s_cbranch" not in assembly


@pytest.mark.parametrize("word, message", [
    ("gcn:sink=off", "choose from regseq-phi, uniform-phi, sink-exec, xnor, xnack-clause"),
    ("gcn:xnor=masked", "choose from off, on, faulty, no-peephole"),
    ("gcn:xnor", "not a variant of xnor"), ("gcn:xnor=on,xnor=off", "named twice"), ("gcn:", "NAME=VARIANT")])
def test_a_bad_selection_is_refused(project, word, message):
    outcome = project.run("check", word, VOTE.parent)
    assert outcome.code == 2 and message in outcome.stderr


def test_doctor_lists_every_variant_and_each_has_its_passes(project):
    rows = [line.split() for line in project.run("doctor", "--transformations").stdout.splitlines()[1:]]
    assert {row[0].partition("=")[0] for row in rows} == set(NAMES)
    for variant, _, culprit, *_ in rows:
        log = llc_gcn(f"-gcn={variant}", "-opt-bisect-limit=-1").stderr
        assert culprit == "-" or f" {culprit} on function" in log


def test_the_bisect_limit_stops_just_short_of_the_fault(project):
    log = llc_gcn("-gcn=sink-exec=faulty", "-opt-bisect-limit=-1").stderr
    number = next(i for i, line in enumerate(log.splitlines(), 1) if "gcn-sink-exec-compare" in line)
    case = VOTE.parent / "case.toml"
    verdicts = [project.run("check", f"gcn:sink-exec=faulty -opt-bisect-limit={limit}", case).verdict
                for limit in (number - 1, number)]
    assert verdicts == ["pass", "wrong"]


@pytest.mark.parametrize("stop, start", [("-stop-after=amdgpu-isel", "-start-after=amdgpu-isel"),
                                         ("-stop-before=machine-sink", "-start-before=machine-sink"),
                                         ("-stop-after=gcn-sink-exec", "-start-after=gcn-sink-exec")])
def test_mir_goes_through_the_rest_of_the_pipeline(project, stop, start):
    project.write("kernel.mir", llc_gcn(stop).stdout)
    for data in VOTE.parent.glob("*.txt"):
        shutil.copy(data, project.folder)
    case = (VOTE.parent / "case.toml").read_text().replace('"kernel.ll"', f'"kernel.mir"\nflags = ["{start}"]')
    outcome = project.run("compare", "gcn", "gcn:sink-exec=faulty", project.write("case.toml", case))
    assert outcome.verdict == "regressed"


def test_without_optimisation_it_is_plain_llc():
    assert llc_gcn("-O0").stdout == llc("llc-22", "-O0").stdout


@pytest.mark.parametrize("variant, kernel", [
    ("regseq-phi=faulty", "pairs"), ("uniform-phi=off", "horner"), ("sink-exec=faulty", "vote"),
    ("xnor=faulty", "mix"), ("xnack-clause=unbroken", "chase")])
def test_the_plugin_gives_a_stock_llc_the_same_code(variant, kernel):
    source = KERNELS / variant.partition("=")[0] / kernel / "kernel.ll"
    loaded = llc("llc-22", f"-load={OWN_FILES}/gcn-plugin.so", f"-gcn={variant}", source=source).stdout
    assert loaded == llc_gcn(f"-gcn={variant}", source=source).stdout != llc_gcn(source=source).stdout


def test_the_plugin_loads_into_clang(project):
    clang = f"clang-22 -fplugin={OWN_FILES}/gcn-plugin.so"
    faulty = f"{clang} -Xclang -mllvm -Xclang -gcn=xnor=faulty"
    outcome = project.run("compare", clang, faulty, KERNELS / "xnor/mix/mix-hip.toml")
    assert outcome.verdict == "regressed"


@pytest.mark.parametrize("before, after, case, verdict", [
    (9, 10, "regseq-phi/pairs", "fixed"), (8, 9, "miscompiles/clause-drops-address", "fixed"),
    (13, 15, "sink-exec/last-trip", "regressed")])
def test_the_real_history(project, before, after, case, verdict):
    if not HAS_CONDA and not shutil.which(f"llc-{before}"):
        pytest.skip(f"LLVM {before} needs a conda client")
    assert project.run("compare", f"llvm@{before}", f"llvm@{after}", KERNELS / case / "case.toml").verdict == verdict
