"""What each kind of finding says, and that its near miss says nothing."""

import pytest
from conftest import IN, OUT

STORE = ";global_store_dword v1, v2, s[16:17];"
WAIT = ";s_waitcnt vmcnt(0) lgkmcnt(0);"
TWO_WAVES = "block = [128]\n" + OUT.replace("64", "128") + IN


def remarks(finding):
    return " | ".join(step["remark"] for step in finding["trace"] if step["remark"])


def test_undefined_lane_names_the_lanes_the_witness_and_the_skipped_write(project):
    outcome = project.judge("s_mov_b64 exec, 0xffff;v_mov_b32 v3, v0;s_mov_b64 exec, -1;v_not_b32 v2, v3" + STORE)
    (found,) = outcome.findings("undefined-lane")
    assert found["lanes"] == list(range(16, 64))
    assert found["instruction"].startswith("global_store_dword")
    assert "with zeros 0xffffffff" in found["details"][0]["text"]
    assert remarks(found) == "v3 was never written in lane 16 | lane 16 is off, and keeps its older v3"
    assert found["trace"][-1]["exec"] == "000000000000ffff"


@pytest.mark.parametrize("body, cause", [
    ("v_mov_b32 v2, s9", "s9 was never written"),
    ("ds_read_b32 v2, v1" + WAIT, "LDS byte 0 was never written"),
    ("v_mov_b32_sdwa v2, v0 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE", "v2 was never written"),
    ("s_nop 1;v_mov_b32_dpp v2, v0 row_shr:1", "v2 was never written in lane 0"),
    ("v_mov_b32 v3, v0;s_mov_b64 exec, 1;v_mov_b32 v4, 0;s_mov_b64 exec, -1;s_nop 4;"
     "v_subrev_u32_dpp v2, v3, v4 quad_perm:[1,0,3,2]", "v4 was never written in lane 1"),
    ("s_load_dword s9, s[0:1], 16" + WAIT + "v_mov_b32 v2, s9", "padding"),
    ("v_mov_b32 v2, 0;s_cmp_eq_u32 s9, -1;s_cbranch_scc0 over;v_mov_b32 v2, 1;over:", "unwritten: s9"),
    ("v_mov_b32 v2, 0;v_and_b32 v1, 0x100, v9", "v9 was never written"),
])
def test_junk_that_reaches_an_output(project, body, cause):
    assert cause in remarks(project.judge(body + STORE).findings("undefined-lane")[0])


@pytest.mark.parametrize("body", [
    "v_cmp_eq_u32 vcc, v0, v0;v_cndmask_b32 v2, v9, v0, vcc",
    "s_cmp_eq_u32 s9, 0;s_cbranch_scc0 over;v_mov_b32 v3, 1;over: v_mov_b32 v2, v0",
])
def test_junk_that_is_dropped_is_no_finding(project, body):
    assert project.judge(body + STORE).verdict == "pass"


def test_a_loop_that_junk_keeps_going(project):
    body = "again: s_sub_u32 s9, s9, 1;s_cbranch_scc0 again;v_mov_b32 v2, v0" + STORE
    outcome = project.judge(body, flags=["--max-steps", "100000"])
    assert "with zeros, the kernel ends" in outcome.findings("undefined-lane")[0]["details"][0]["text"]


def test_out_of_bounds_names_the_buffer_the_lanes_and_the_address_chain(project):
    (found,) = project.judge("v_add_u32 v1, 8, v1;v_mov_b32 v2, v0" + STORE).findings()
    assert (found["kind"], found["argument"], found["lanes"]) == ("out-of-bounds", "out", [62, 63])
    assert "byte 256 of `out`, which has 256 bytes" in found["message"]
    assert found["trace"][1]["instruction"] == "v_add_u32_e32 v1, 8, v1"


def test_a_store_that_skips_a_lane_is_shown(project):
    case = OUT + f"expect = {[7] * 64}\n" + IN
    (found,) = project.judge("v_mov_b32 v2, 7;s_andn2_b64 exec, exec, 32" + STORE, case=case).findings()
    assert found["lanes"] == [5]
    assert "out[5], never stored" in found["details"][0]["text"]
    assert [step["role"] for step in found["trace"]] == ["skipped", "from"]


def test_the_chain_goes_through_lds_and_across_lanes(project):
    body = "v_add_u32 v3, 1, v0;ds_write_b32 v1, v3;v_xor_b32 v4, 4, v1;ds_read_b32 v2, v4" + WAIT + STORE
    (found,) = project.judge(body, case=OUT + "expect = " + str([0] * 64) + "\n" + IN).findings()
    assert (found["trace"][3]["instruction"], found["trace"][3]["remark"]) == ("v_add_u32_e32 v3, 1, v0", "in lane 1")


def test_source_lines_come_from_debug_info(project):
    project.write("k.cl", "kernel void k(global int* out) {\n  int id = get_local_id(0);\n  out[id + 1] = id;\n}\n")
    project.write("case.toml", 'source = "k.cl"\nflags = ["-g"]\n' + OUT)
    outcome = project.run("check", "clang-22", "case.toml")
    assert outcome.findings("out-of-bounds")[0]["source"] == "k.cl:3"
    assert "k.cl:3" in outcome.stdout


def test_missing_wait_names_both_instructions_and_can_be_ignored(project):
    load = "global_load_dword v2, v1, s[18:19]"
    outcome = project.judge(load + WAIT + STORE, load + STORE)
    (found,) = outcome.findings()
    assert (outcome.verdict, found["rule"], found["register"]) == ("regressed", "read-before-vmem", "v2")
    assert [step["instruction"].split()[0] for step in found["trace"]] == ["global_load_dword", "global_store_dword"]
    assert "s_waitcnt vmcnt(0)" in found["mend"] and "section 4.4" in found["citation"]
    assert project.judge(load + STORE, flags=["--ignore", "read-before-vmem"]).verdict == "pass"
    assert project.judge(load + STORE, flags=["--ignore", "write-before-vmem"]).verdict == "wrong"


def test_an_old_fault_does_not_hide_a_difference(project):
    unwaited = "global_load_dword v3, v1, s[18:19];v_mov_b32 v2, v3"
    assert project.judge(unwaited + STORE, unwaited + ";v_not_b32 v2, v2" + STORE).verdict == "differs"


def test_a_timing_fault_in_before_explains_no_difference(project):
    load = "global_load_dword v2, v1, s[18:19]"
    assert project.judge(load + STORE, load + WAIT + STORE).verdict == "fixed"
    assert project.judge(load + STORE, load + WAIT + "v_not_b32 v2, v2" + STORE).verdict == "differs"


def test_undefined_words_in_both_builds_hide_no_others(project):
    def all_but_lane_0(value):
        return f"s_mov_b64 exec, -2;v_mov_b32 v2, {value};s_mov_b64 exec, -1" + STORE

    assert project.judge(all_but_lane_0(1), all_but_lane_0(1)).verdict == "undecided"
    assert project.judge(all_but_lane_0(1), all_but_lane_0(2)).verdict == "differs"


def test_a_source_may_leave_bytes_undefined_unless_the_case_expects_them(project):
    project.write("k.ll", """
        @never_written = internal addrspace(3) global i32 undef
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %junk = load volatile i32, ptr addrspace(3) @never_written
          store i32 %junk, ptr addrspace(1) %out
          ret void
        }""")
    for content, verdict in ("count = 1", "undecided"), ("expect = [0]", "wrong"):
        project.write("case.toml", f'source = "k.ll"\narg = [{{type = "u32", {content}}}]')
        outcome = project.run("check", "llc-22", "case.toml", "--reference-steps", "0")
        assert outcome.verdict == verdict and outcome.findings("undefined-lane")
        # The reference knows that no compiler is at fault.
        assert "poison and undef" in project.run("check", "llc-22", "case.toml").result["reason"]


# The second load replaces the first one's address by another that is in bounds.
CLAUSE = ("v_mov_b32 v3, v1;global_load_dword v2, v3, s[18:19];{};global_load_dword v3, v1, s[16:17]" + WAIT + STORE)


def test_a_restart_shows_the_wrong_address(project):
    outcome = project.judge(CLAUSE.format("s_nop 0"), CLAUSE.format(""), target="gfx900:xnack+")
    (found,) = outcome.findings()
    assert (outcome.verdict, found["kind"], found["register"]) == ("regressed", "xnack-replay", "v3")
    assert found["lanes"] == list(range(1, 64))
    assert "lane 1 loads from 0x400810010004, and after the restart from 0x400810010000" in outcome.stdout


@pytest.mark.parametrize("target, rules", [("gfx900", ["vector-clause-overlap"]), ("gfx900:xnack-", [])])
def test_a_restart_is_a_finding_unless_xnack_is_off(project, target, rules):
    outcome = project.judge(CLAUSE.format(""), target=target)
    assert outcome.verdict == ("wrong" if rules else "pass")
    assert [found["rule"] for found in outcome.findings()] == rules


def test_a_restart_that_changes_nothing_is_no_finding(project):
    body = CLAUSE.format("").replace(STORE, ";v_mov_b32 v2, v0" + STORE)
    assert project.judge(body, target="gfx900:xnack+").verdict == "pass"


def exchange(barrier):
    return ("ds_write_b32 v1, v1" + WAIT + "s_barrier;ds_write_b32 v1, v0" + WAIT + barrier +
            ";v_xor_b32 v3, 0x100, v1;ds_read_b32 v2, v3" + WAIT + STORE)


def test_race(project):
    outcome = project.judge(exchange("s_barrier"), exchange(""), case=TWO_WAVES)
    assert (outcome.verdict, outcome.findings()[0]["kind"]) == ("regressed", "race")
    outcome = project.judge(exchange(""), exchange(""), case=TWO_WAVES)
    assert outcome.verdict == "undecided" and "scheduling" in outcome.result["reason"]


def test_a_lost_update_is_a_race_although_both_orders_agree(project):
    body = ("v_mov_b32 v3, 0;ds_write_b32 v3, v3" + WAIT + "s_barrier;ds_read_b32 v2, v3" + WAIT +
            "v_add_u32 v2, 1, v2;ds_write_b32 v3, v2" + WAIT + "s_barrier;ds_read_b32 v2, v3" + WAIT + STORE)
    assert project.judge(body, case=TWO_WAVES).faults == {("race", "only")}


@pytest.mark.parametrize("build", ["llc-19", "llc-22"])
def test_atomics_made_of_compare_and_swap_are_no_race_and_stay_in_bounds(project, build):
    project.write("k.ll", """
        @sum = internal addrspace(3) global double undef
        declare i32 @llvm.amdgcn.workitem.id.x()
        declare void @llvm.amdgcn.s.barrier()
        define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %byte) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %float = uitofp i32 %id to double
          %term = fmul double %float, 0.1
          store double 0.0, ptr addrspace(3) @sum
          fence syncscope("workgroup") seq_cst
          call void @llvm.amdgcn.s.barrier()
          %old = atomicrmw fadd ptr addrspace(3) @sum, double %term monotonic
          fence syncscope("workgroup") seq_cst
          call void @llvm.amdgcn.s.barrier()
          %total = load double, ptr addrspace(3) @sum
          store double %total, ptr addrspace(1) %out
          %older = atomicrmw add ptr addrspace(1) %byte, i8 1 monotonic
          ret void
        }""")
    project.write("case.toml", """
        source = "k.ll"
        block = [192]
        arg = [{type = "f64", expect = [1833.6], tolerance = 1e-12}, {type = "u8", expect = [192]}]""")
    outcome = project.run("check", build, "case.toml")
    assert outcome.verdict == "pass", outcome.stdout


def test_a_loop_that_waits_for_the_clock_is_no_hang(project):
    body = ("again: s_memtime s[20:21];s_waitcnt lgkmcnt(0);s_cmp_lt_u32 s20, 1000000;s_mov_b64 s[20:21], 0;"
            "s_cbranch_scc1 again;v_mov_b32 v2, v0" + STORE)
    assert project.judge(body).verdict == "pass"
    assert project.judge(body.replace("s_memtime s[20:21]", "s_mov_b32 s20, 0")).findings("hang")
