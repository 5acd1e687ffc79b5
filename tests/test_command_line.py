"""Flags, reports, bad input and failing compilers."""

import json
import os
import pty
import subprocess

import pytest
from conftest import OUT, PROGRAM

KERNEL = """
    declare i32 @llvm.amdgcn.workitem.id.x()
    define amdgpu_kernel void @triple(ptr addrspace(1) %out, i32 %n) #0 {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
      %value = mul i32 %id, %n
      store i32 %value, ptr addrspace(1) %at
      ret void
    }
    attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }
"""
SCALAR = '[[arg]]\nname = "n"\ntype = "i32"\nvalue = 3\n'
CASE = 'source = "../k.ll"\n' + OUT + SCALAR


@pytest.fixture
def cases(project):
    project.write("k.ll", KERNEL)
    project.write("good/case.toml", CASE)
    project.write("wrong/case.toml", CASE.replace("count = 64", f"expect = {[1] * 64}"))
    return project


def compiler_that(project, name, action):
    script = project.write(name, f'#!/bin/sh\n[ "$1" = --version ] && exec llc-22 "$@"\n{action}\n')
    script.chmod(0o755)
    return script


def test_run_prints_a_buffer_alone_and_leaves_expected_values_aside(cases):
    outcome = cases.run("run", "llc-22", "wrong", "--print", "out")
    assert (outcome.code, outcome.stdout.split()) == (0, [str(3 * lane) for lane in range(64)])
    assert outcome.stderr.startswith("PASS")


def test_json_has_the_contracts_fields(cases):
    report = json.loads(cases.run("compare", "llc-19", "llc-22", "wrong", "--json", "-").stdout)
    (result,) = report["results"]
    assert report["format"] == 1
    assert result.items() >= {"case": "wrong/case.toml", "kernel": "triple", "target": "gfx900", "coverage": 1,
                              "device": "emulator", "verdict": "wrong", "compared": 1,
                              "reason_code": "expect-contradicts-source"}.items()
    assert result["findings"][0].keys() >= {"kind", "side", "message", "lanes", "pc", "instruction"}


def test_targets_filters_and_shards(cases):
    def tasks(*flags):
        outcome = cases.run("check", "--target", "gfx906", "llc-22", "--target", "gfx942:xnack+", ".", *flags)
        return [(result["name"], result["target"]) for result in outcome.results]

    everything = [(name, target) for name in ("good", "wrong") for target in ("gfx906", "gfx942:xnack+")]
    assert tasks() == tasks("--jobs", "1") == everything
    assert tasks("--filter", "^go+d") == everything[:2]
    assert tasks("--filter", "^triple$") == everything
    assert sorted(tasks("--shard", "1/3") + tasks("--shard", "2/3") + tasks("--shard", "3/3")) == everything


def test_exit_code_over_many_cases(cases):
    cases.write("broken/case.toml", "source = ")
    cases.write("bare/k.ll", KERNEL.replace("store", "; store"))

    def code(*words):
        return cases.run("check", "llc-22", *words).code

    assert [code("."), code("good", "broken", "bare"), code("good", "bare"), code("good")] == [1, 2, 3, 0]
    assert code(".", "--fail-on", "regressed,undecided") == 3
    assert code(".", "--fail-on", "regressed") == 0


def test_a_bare_kernel_is_judged(cases):
    result = cases.run("check", "llc-22", "k.ll").result
    assert (result["kernel"], result["verdict"]) == ("triple", "pass")


@pytest.mark.parametrize("case, cause", [
    (CASE + "colour = 1\n", "colour"),
    (CASE.replace("k.ll", "gone.ll"), "gone.ll"),
    ('kernel = "other"\n' + CASE, "triple"),
    ('target = "gfx9000"\n' + CASE, "gfx9000"),
    ("block = [128]\n" + CASE, "at most 64 work-items"),
    ("lds = 70000\n" + CASE, "70000 bytes of LDS"),
    (CASE.replace("count = 64", "count = 999999999999"), "limit"),
    (CASE.replace(SCALAR, ""), "takes 2 arguments, but the case gives 1"),
    (CASE.replace('"i32"', '"i64"'), "the kernel takes 4 bytes, and the case gives 8"),
    (CASE.replace("count = 64", "value = 1"), "the kernel takes a pointer"),
    (CASE.replace("value = 3", "count = 3"), "not a buffer"),
    (CASE + '[[variable]]\nname = "gone"\ntype = "u32"\ncount = 1\n', "no device variable `gone`"),
    (CASE.replace("k.ll", "bad.ll"), "expected top-level entity"),
    (CASE.replace("k.ll", "cut.hsaco"), "cut.hsaco"),
])
def test_bad_input_is_named_and_stops_no_other_case(cases, case, cause):
    cases.write("bad.ll", "no IR at all")
    whole = cases.folder / cases.assemble("whole", "")
    (cases.folder / "cut.hsaco").write_bytes(whole.read_bytes()[:300])
    cases.write("bad/case.toml", case)
    outcome = cases.run("compare", "llc-19", "llc-22", "bad", "good")
    assert (outcome.code, [result["verdict"] for result in outcome.results]) == (2, ["error", "pass"])
    assert "bad/case.toml" in outcome.results[0]["reason"] and cause in outcome.results[0]["reason"]


@pytest.mark.parametrize("words, cause", [
    (["check", "llc-99", "good"], "llc-99"),
    (["check", "llc-22", "good", "--target", "sm_90"], "sm_90"),
    (["check", "llc-22", "good", "--shard", "3/2"], "--shard"),
    (["check", "llc-22", "good", "--filter", "("], "--filter"),
    (["check", "llc-22", "good", "--filter", "nothing"], "no case or kernel matches"),
    (["check", "llc-22", "good", "--fail-on", "bad"], "regressed"),
    (["check", "llc-22", "good", "--ignore", "bad"], "no such rule"),
    (["check", "llc-22", "good", "--max-steps", "-1"], "--max-steps"),
    (["check", "llc-22", "good", "--json", "gone/report.json"], "gone/report.json"),
    (["check", "llc-22", "gone"], "gone"),
    (["run", "llc-22", "good", "--print", "in"], "it has: out"),
    (["compare", "llc-22", "good"], "PATH"),
    (["frobnicate"], "frobnicate"),
    ([], "compare"),
])
def test_bad_command_lines(cases, words, cause):
    outcome = cases.run(*words)
    assert outcome.code == 2 and cause in outcome.stdout + outcome.stderr


def test_a_target_that_the_emulator_lacks_is_undecided(cases):
    result = cases.run("check", "llc-22", "good", "--target", "gfx700").result
    assert result["verdict"] == "undecided" and "gfx700" in result["reason"] and "gfx801" in result["reason"]


def test_failing_compilers(cases):
    crashes = compiler_that(cases, "crashes", "echo 'Assertion failed \x1b[2J'; kill -SEGV $$")
    rejects = compiler_that(cases, "rejects", "echo 'error: no thanks'; exit 1")
    sleeps = compiler_that(cases, "sleeps", "sleep 60")

    outcome = cases.run("compare", "llc-22", crashes, "good")
    assert (outcome.verdict, outcome.faults) == ("regressed", {("compiler-crash", "after")})
    assert "Assertion failed" in outcome.stdout and "\x1b" not in outcome.stdout
    assert cases.run("compare", crashes, "llc-22", "good").verdict == "fixed"
    assert cases.run("compare", crashes, "llc-22", "wrong").verdict == "regressed"
    assert cases.run("compare", "llc-22", rejects, "good").verdict == "regressed"
    assert cases.run("compare", rejects, rejects, "good").verdict == "error"
    assert cases.run("compare", "llc-22", crashes, "k.ll").verdict == "regressed"
    assert cases.run("compare", crashes, "llc-22", "k.ll").verdict == "fixed"
    assert cases.run("check", sleeps, "good", "--compile-timeout", "1").faults == {("compiler-crash", "only")}


def test_built_code_brings_its_own_target(project):
    project.write("case.toml", 'source = "k.hsaco"\n' + OUT + OUT.replace("out", "in"))
    project.assemble("k", "global_store_dword v1, v0, s[16:17]", "gfx906")
    result = project.run("run", "k.hsaco", "case.toml").result
    assert (result["verdict"], result["target"]) == ("pass", "gfx906")
    project.write("case.toml", 'source = "k.s"\n' + OUT + OUT.replace("out", "in"))
    assert project.run("check", "k.o", "case.toml").result["target"] == "gfx906"


def test_colour_only_on_a_terminal(cases):
    assert "\x1b" not in cases.run("check", "llc-22", "good").stdout
    screen, terminal = pty.openpty()
    subprocess.run([PROGRAM, "check", "llc-22", "good"], cwd=cases.folder, stdout=terminal, check=True,
                   env={**os.environ, "NO_COLOR": ""})
    assert b"\x1b[" in os.read(screen, 4096)


@pytest.mark.parametrize("command", [[], ["compare"], ["check"], ["run"], ["doctor"]])
def test_help_has_examples(project, command):
    outcome = project.run(*command, "--help")
    assert outcome.code == 0 and "Examples:\n  lanediff" in outcome.stdout


def test_doctor(project):
    assert all(word in project.run("doctor").stdout for word in ("llc-22", "clang-22", "emulator", "gfx950"))
    support = dict(line.split()[:2] for line in project.run("doctor", "--isa", "gfx90a").stdout.splitlines())
    assert [support[name] for name in ("v_add_f32", "v_rcp_f32", "image_load")] == [
        "exact", "approximate", "unsupported"]
    assert "lds-race" in project.run("doctor", "--rules").stdout
