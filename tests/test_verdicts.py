"""The rules of docs/results.md, on kernels small enough to read."""

import pytest
from conftest import IN, OUT

STORE = ";global_store_dword v1, v2, s[16:17];"
IDS = "v_mov_b32 v2, v0" + STORE
EXPECT_IDS = OUT + f"expect = {list(range(64))}\n" + IN
# Lanes 0 to 15 alone write v2.
PARTLY_WRITTEN = "s_mov_b64 exec, 0xffff;v_mov_b32 v2, v0;s_mov_b64 exec, -1" + STORE
WILD_STORE = IDS + "global_store_dword v1, v2, s[16:17] offset:8"
COUNTS_FOREVER = IDS + "again: s_add_u32 s8, s8, 1;s_addc_u32 s9, s9, 0;s_branch again"
UNSUPPORTED = "image_load v[4:7], v0, s[8:15] dmask:0xf"


def wrong_in(lanes):
    mask = sum(1 << lane for lane in lanes)
    return f"v_mov_b32 v2, v0;s_mov_b64 exec, {mask};v_add_u32 v2, 1, v2;s_mov_b64 exec, -1" + STORE


@pytest.mark.parametrize("bodies, verdict, code, faults", [
    ([IDS], "pass", 0, set()),
    ([IDS, IDS], "pass", 0, set()),
    ([wrong_in([3])], "wrong", 1, {("mismatch", "only")}),
    ([IDS, wrong_in([3])], "regressed", 1, {("mismatch", "after")}),
    ([wrong_in([3]), IDS], "fixed", 0, {("mismatch", "before")}),
    ([wrong_in([3]), wrong_in([3])], "wrong", 1, {("mismatch", "before"), ("mismatch", "after")}),
    ([wrong_in([3]), wrong_in([3, 4])], "regressed", 1, {("mismatch", "before"), ("mismatch", "after")}),
    ([wrong_in([3]), WILD_STORE], "regressed", 1, {("mismatch", "before"), ("out-of-bounds", "after")}),
    ([WILD_STORE, WILD_STORE], "wrong", 1, {("out-of-bounds", "before"), ("out-of-bounds", "after")}),
    ([IDS, IDS + "s_trap 2"], "regressed", 1, {("mismatch", "after")}),
    ([IDS, ""], "regressed", 1, {("mismatch", "after")}),
    ([wrong_in([3]), UNSUPPORTED], "undecided", 3, {("mismatch", "before")}),
    ([UNSUPPORTED, wrong_in([3])], "wrong", 1, {("mismatch", "after")}),
    (["global_load_dword v2, v1, s[18:19]" + STORE + UNSUPPORTED, wrong_in([3])], "wrong", 1,
     {("missing-wait", "before"), ("mismatch", "after")}),
])
def test_with_expected_values(project, bodies, verdict, code, faults):
    outcome = project.judge(*bodies, case=EXPECT_IDS)
    assert (outcome.verdict, outcome.code, outcome.faults) == (verdict, code, faults)


@pytest.mark.parametrize("bodies, verdict, faults", [
    ([IDS, IDS], "pass", set()),
    ([IDS, wrong_in([3])], "differs", {("mismatch", "both")}),
    ([IDS, PARTLY_WRITTEN], "regressed", {("undefined-lane", "after")}),
    ([PARTLY_WRITTEN, IDS], "undecided", {("undefined-lane", "before")}),
    ([PARTLY_WRITTEN] * 2, "undecided", {("undefined-lane", "before"), ("undefined-lane", "after")}),
    ([WILD_STORE], "wrong", {("out-of-bounds", "only")}),
    ([WILD_STORE] * 2, "undecided", {("out-of-bounds", "before"), ("out-of-bounds", "after")}),
    ([PARTLY_WRITTEN, ""], "differs", {("undefined-lane", "before"), ("mismatch", "both")}),
    ([WILD_STORE, ""], "undecided", {("out-of-bounds", "before")}),
    ([UNSUPPORTED, WILD_STORE], "undecided", {("out-of-bounds", "after")}),
    ([IDS, IDS + "again: s_branch again"], "regressed", {("hang", "after")}),
])
def test_without_expected_values(project, bodies, verdict, faults):
    outcome = project.judge(*bodies)
    assert (outcome.verdict, outcome.faults) == (verdict, faults)


@pytest.mark.parametrize("bodies, cause", [
    (["", ""], "nothing stored"),
    ([IDS + UNSUPPORTED], "image_load"),
    ([IDS + UNSUPPORTED, IDS], "BEFORE: unsupported instruction `image_load"),
    ([IDS + "s_trap 2"] * 2, "traps"),
    ([COUNTS_FOREVER] * 2, "step limit"),
    (["s_memtime s[8:9];s_waitcnt lgkmcnt(0);v_mov_b32 v2, s8" + STORE,
      "s_nop 0;s_memtime s[8:9];s_waitcnt lgkmcnt(0);v_mov_b32 v2, s8" + STORE], "clock"),
])
def test_undecided_says_why(project, bodies, cause):
    outcome = project.judge(*bodies, flags=["--max-steps", "100000"])
    assert (outcome.verdict, outcome.code) == ("undecided", 3)
    assert cause in outcome.result["reason"]


def test_step_limit_is_a_hang_only_beside_a_far_shorter_run(project):
    counts = "s_mov_b64 s[8:9], 0;" + COUNTS_FOREVER
    assert project.judge(IDS, counts, flags=["--max-steps", "100000"]).faults == {("hang", "after")}
    assert project.judge(IDS, counts, flags=["--max-steps", "500"]).verdict == "undecided"


def test_a_kernels_own_faults_may_come_in_another_order(project):
    past_out = "global_load_dword v3, v1, s[16:17] offset:512;"
    past_in = "global_load_dword v4, v1, s[18:19] offset:512;"
    assert project.judge(past_out + past_in + IDS, past_in + past_out + IDS, case=EXPECT_IDS).verdict == "wrong"
    assert project.judge(past_out + IDS, past_in + IDS, case=EXPECT_IDS).verdict == "regressed"


def test_results_that_scheduling_decides_are_not_blamed(project):
    def tickets(step):
        return (f"v_mov_b32 v3, 0;v_mov_b32 v4, {step};global_atomic_add v2, v3, v4, s[18:19] glc;"
                f"s_waitcnt vmcnt(0)" + STORE + "global_store_dword v3, v3, s[18:19]")

    outcome = project.judge(tickets(1), tickets(2))
    assert outcome.verdict == "undecided"
    assert "scheduling" in outcome.result["reason"]


def test_scheduling_excuses_only_what_it_can_explain(project):
    def float_sum(scale):
        return (f"v_cvt_f32_u32 v2, v0;v_mul_f32 v2, {scale}, v2;v_mov_b32 v3, 0;ds_write_b32 v3, v3;"
                "ds_add_f32 v3, v2;ds_read_b32 v2, v3;s_waitcnt lgkmcnt(0)" + STORE)

    case = floats("201.6", "tolerance = 1e-6")
    assert project.judge(float_sum(0.1), float_sum(0.2), case=case).verdict == "regressed"


def test_lanes_that_collide_for_lack_of_a_mask_are_wrong(project):
    case = "block = [128]\n" + OUT.replace("count = 64", "expect = [0]") + IN
    assert project.judge("v_mov_b32 v1, 0;" + IDS, case=case).verdict == "wrong"


def floats(expected, tolerance=""):
    return f'{tolerance}\n[[arg]]\nname = "out"\ntype = "f32"\nexpect = [{", ".join([expected] * 64)}]\n' + IN


@pytest.mark.parametrize("bits, case, verdict", [
    (0x3f800001, floats("1.0"), "wrong"),
    (0x3f800001, floats("1.0", "tolerance = 1e-6"), "pass"),
    (0x3f800100, floats("1.0", "tolerance = 1e-6"), "wrong"),
    (0xffc12345, floats("nan"), "pass"),
    (0x80000000, floats("0.0"), "wrong"),
    (0x7f800000, floats("3e38", "tolerance = 0.5"), "wrong"),
])
def test_floats(project, bits, case, verdict):
    assert project.judge(f"v_mov_b32 v2, {bits}" + STORE, case=case).verdict == verdict


@pytest.mark.parametrize("flags, x, square, verdict", [
    ("contract", 3.1, 9.61001, "pass"), ("", 3.1, 9.61001, "wrong"), ("contract", 3, 9.000001, "wrong")])
def test_only_an_inexact_value_of_a_kernel_that_allows_contraction_gets_a_tolerance(project, flags, x, square, verdict):
    project.write("k.ll", f"""
        define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x) {{
          %y = fmul {flags} float %x, %x
          store float %y, ptr addrspace(1) %out
          ret void
        }}""")
    project.write("case.toml", f"""
        source = "k.ll"
        arg = [{{name = "out", type = "f32", expect = [{square}]}}, {{type = "f32", value = {x}}}]""")
    assert project.run("check", "llc-22", "case.toml").verdict == verdict
