"""`trace`, and the values and steps that a failure carries."""

import json
import os
import re
import subprocess

import pytest
from conftest import ASSEMBLY, IN, OUT, PROGRAM, ROOT
from searches import SUNK

STORE = ";global_store_dword v1, v2, s[16:17];"
WAIT = ";s_waitcnt vmcnt(0) lgkmcnt(0);"
LOOP = "s_mov_b32 s9, {};v_mov_b32 v2, 0;again: v_add_u32 v2, 1, v2;s_sub_u32 s9, s9, 1;s_cbranch_scc0 again" + STORE


def words(project, body, case=OUT + IN):
    build = project.assemble("k", body)
    return ["trace", build, project.write("case.toml", f'source = "k.s"\n{case}')]


def traced(project, *arguments):
    outcome = project.run(*arguments, "--json", "-")
    assert outcome.code == 0, outcome.stderr
    return json.loads(outcome.stdout)


def values(registers):
    return {one["register"]: one["values"] for one in registers}


def test_one_command_shows_the_scalar_changing_while_the_lane_is_off(project):
    outcome = project.run("trace", "llc-15", SUNK)
    changes = re.findall(r"lane 0 off +s_mov_b32 s3, s2 .* -> s3=(\w+)  ; (\S+):(\d+)", outcome.stdout)
    assert outcome.code == 0 and "s3 changes while lane 0 is off" in outcome.stdout
    assert [int(value, 16) for value, _, _ in changes] == list(range(64 - len(changes), 64)) and len(changes) > 1
    _, file, line = changes[0]
    assert "phi" in (project.folder / file).read_text().splitlines()[int(line) - 1]


def test_the_chain_the_report_and_the_trace_agree(project):
    result = project.run("check", "llc-15", SUNK).result
    (finding,) = result["findings"]
    steps = {step["step"]: step for step in traced(project, "trace", "llc-15", SUNK)["steps"]}
    for own in finding["trace"]:
        step = steps[own["step"]]
        name, value = own["value"].split()[0].split("=")
        assert step["instruction"] == own["instruction"]
        assert values(step["reads" if own["role"] == "stored" else "writes"])[name][0] == int(value, 16)
    assert finding["trace"][0]["value"] == "v6=" + finding["values"]["rows"][0]["found"]

    state = values(result["wave_trace"]["registers"])
    assert finding["wave"]["step"] in [step["step"] for step in result["wave_trace"]["steps"]]
    for step in result["wave_trace"]["steps"]:
        assert {name: state[name] for name in values(step["reads"])} == values(steps[step["step"]]["reads"])
        state.update(values(step["writes"]))


def test_values_waits_addresses_and_other_lanes(project):
    body = ("global_load_dword v3, v1, s[18:19]" + WAIT + "s_nop 1;v_mov_b32_dpp v2, v3 quad_perm:[1,0,3,2];"
            "v_readlane_b32 s9, v3, 7;v_add_u32_dpp v4, v3, v3 row_shr:1 bound_ctrl:1" + STORE)
    lines = project.run(*words(project, body), "--lane", 2).stdout.splitlines()
    assert [re.split(r"  +", line.strip())[3:] for line in lines if re.match(r" +\d", line)][3:] == [
        ["global_load_dword v3, v1, s[18:19]", "v1=0x8 s18=0x10010000 s19=0x4008 -> v3=0x66", "[load in+0x8]"],
        ["s_waitcnt vmcnt(0) lgkmcnt(0)"], ["s_nop 1"],
        ["v_mov_b32_dpp v2, v3 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf", "v3@3=0x67 -> v2=0x67"],
        ["v_readlane_b32 s9, v3, 7", "v3@7=0x6b -> s9=0x6b"],
        ["v_add_u32_dpp v4, v3, v3 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1", "v3@1=0x65 v3=0x66 -> v4=0xcb"],
        ["global_store_dword v1, v2, s[16:17]", "v1=0x8 v2=0x67 s16=0x10000000 s17=0x4000", "[store out+0x8]"],
        ["s_endpgm"]]


def test_the_failing_wave_is_the_default(project):
    case = "block = [192]\n" + OUT.replace("64", "192") + f"expect = {[*range(133), *[0] * 59]}\n" + IN
    command = words(project, "v_mov_b32 v2, v0" + STORE, case)
    trace = traced(project, *command)
    assert (trace["workgroup"], trace["wave"], trace["lane"], trace["verdict"]) == (0, 2, 5, "wrong")
    assert values(traced(project, *command, "--wave", 1)["steps"][3]["writes"]) == {"v2": list(range(64, 128))}


def test_a_fault_ends_the_trace_and_a_later_workgroup_never_starts(project):
    command = words(project, "v_add_u32 v1, 8, v1;v_mov_b32 v2, v0" + STORE, "grid = [2, 2]\n" + OUT + IN)
    trace = traced(project, *command)
    assert (trace["lane"], trace["steps"][-1]["instruction"].split()[0]) == (62, "global_store_dword")
    assert trace["end"].startswith("The run stops here: ")
    late = project.run(*command, "--workgroup", "1,1")
    assert (late.code, late.stdout) == (2, "") and "wave 0 in workgroup (1, 1, 0) never starts" in late.stderr


def test_a_finding_that_needs_a_rerun_is_traced_in_that_rerun(project):
    trace = traced(project, *words(project, "v_mov_b32 v2, s9" + STORE, OUT + f"expect = {[0] * 64}\n" + IN))
    assert (trace["finding"].split(":")[0], trace["conditions"]) == ("undefined-lane", "with zeros in unwritten state")
    assert values(trace["steps"][3]["reads"]) == {"s9": [0]}


def test_a_missing_wait_has_its_steps_and_values(project):
    outcome = project.judge("global_load_dword v3, v1, s[18:19];v_not_b32 v2, v3;v_mov_b32 v4, 0" + STORE)
    (found,) = outcome.findings("missing-wait")
    assert [(own["step"], own["value"]) for own in found["trace"]] == [(4, "v3=0x64"), (5, "v3=0x64")]


@pytest.mark.parametrize("flags, numbers", [
    (["--from", 4, "--to", 6], [4, 5, 6]), (["--from", -2], [36, 37]), (["--from", 35, "--to", -2], [35, 36]),
    (["--from", -999, "--to", 1], [1]), (["--from", 37, "--to", 999], [37])])
def test_a_range_of_steps(project, flags, numbers):
    assert [step["step"] for step in traced(project, *words(project, LOOP.format(9)), *flags)["steps"]] == numbers


@pytest.mark.parametrize("flags, cause", [
    (["--wave", 2], "no such wave: a workgroup of 70 work-items has 2"), (["--lane", 64], "no such lane"),
    (["--wave", 1, "--lane", 6], "wave 1 has 6"), (["--workgroup", 6], "the grid is 3 x 2 x 1"),
    (["--workgroup", "0,2"], "no such workgroup"), (["--workgroup", "0,0,0,0"], "no such workgroup"),
    (["--lane", -1], "--lane"), (["--from", 0], "count from 1"), (["--from", 5, "--to", 4], "lies after"),
    (["--from", 99], "the wave runs only 6")])
def test_what_does_not_exist_is_refused(project, flags, cause):
    case = "grid = [3, 2]\nblock = [70]\n" + OUT.replace("64", "70") + IN
    earlier = project.write("trace.json", '{"format":1,"wave_size":64,"workgroup":0}')
    outcome = project.run(*words(project, "v_mov_b32 v2, v0" + STORE, case), *flags, "--json", earlier)
    assert (outcome.code, outcome.stdout) == (2, "") and cause in outcome.stderr
    assert earlier.read_text().endswith(":0}")


def test_a_users_file_is_not_written_over(project):
    mine = project.write("mine.json", "{}")
    assert project.run("trace", "llc-15", SUNK, "--json", mine).code == 2 and mine.read_text() == "{}"


def test_several_kernels_need_a_failure_or_a_choice(project):
    file = project.write("both.cl", """
        kernel void one(global int* out) { out[get_global_id(0)] = 1; }
        kernel void two(global int* out) {
          out[get_global_id(0)] = 2;
        }
    """)
    assert "--filter" in project.run("trace", "clang-22", file).stderr
    steps = traced(project, "trace", "clang-22", file, "--filter", "^two$")["steps"]
    assert [step["source"] for step in steps if "_store" in step["instruction"]] == ["both.cl:4"]


def test_a_shader(project):
    trace = traced(project, "trace", "llc-22", ROOT / "kernels/vulkan/saxpy")
    assert trace["verdict"] == "pass" and any(step["accesses"] for step in trace["steps"])


def test_a_longer_wave_takes_no_more_memory(project):
    def peak(trips):
        child = subprocess.Popen([PROGRAM, *words(project, LOOP.format(trips))], cwd=project.folder,
                                 stdout=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        assert child.returncode == 0
        return usage.ru_maxrss

    assert peak(200_000) < peak(1000) + 8192


def test_assembly_and_plain_functions_cite_the_users_file(project):
    source = project.write("k.s", ASSEMBLY.format(body="v_not_b32 v2, v0\nglobal_store_dword v1, v2, s[16:17]"))
    step = traced(project, "trace", "llc-22", project.write("case.toml", f'source = "k.s"\n{OUT}{IN}'))["steps"][3]
    assert step["source"] == f"k.s:{source.read_text().splitlines().index('v_not_b32 v2, v0') + 1}"
    project.write("f.ll", "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 77\n  ret i32 %y\n}\n")
    assert "f.ll:2" in {step["source"] for step in traced(project, "trace", "llc-22", "f.ll")["steps"]}
    project.write("f.ll", "define i32 @f(i32 %x) {\n  %y = udiv i32 %x, 0\n  ret i32 %y\n}\n")
    assert " f.ll:2: " in project.run("check", "llc-22", "f.ll").result["reason"]


def test_a_finding_of_memory_order_is_marked(project):
    outcome = project.run("trace", "llc-22", ROOT / "kernels/miscompiles/writeback-not-awaited")
    assert outcome.stdout.count("in the finding") == 1
