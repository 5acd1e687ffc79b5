"""Cross-lane operations on the way out of a loop. The rules are under "Waves" in docs/reference.md."""

import subprocess

import pytest

KERNEL = """
#define first __builtin_amdgcn_readfirstlane
#define ballot(vote) __builtin_amdgcn_uicmp(!!(vote), 0, 33)
uint count() {{ return __builtin_popcountl(ballot(1)); }}
bool try_count(uint v, uint* r) {{
  if (first(v) != v) return false;
  *r = count();
  return true;
}}
uint count_alike(uint v) {{
  for (;;) {{ uint f = first(v); if (f == v) return count(); }}
}}
kernel void k(global uint* out, global const uint* in) {{
  uint id = __builtin_amdgcn_workitem_id_x(), v = in[id], r = 0;
  {body}
  out[id] = r;
}}
"""
CASE = f"""source = "k.cl"
flags = ["-nogpulib"]
arg = [{{name = "out", type = "u32", count = 64}},
       {{name = "in", type = "u32", data = {[lane * 3 % 8 for lane in range(64)]}}}]
"""
# Lane 0 leaves first, and no other can come before it.
ALL_BUT_FIRST_TRIP = 56


def waterfall(last_words):
    return f"for (;;) {{ uint f = first(v); if (f == v) {{ {last_words}; break; }} }}"


OPEN = {
    "ballot": waterfall("r = count()"),
    "first lane": waterfall("r = first(id)"),
    "dpp": waterfall("r = __builtin_amdgcn_update_dpp(99, id, 0x111, 15, 15, false)"),
    "permute": waterfall("r = __builtin_amdgcn_ds_permute(4 * (id ^ 1), id + 1)"),
    "lane read by the trip's value": waterfall("r = __builtin_amdgcn_readlane(id, f * 3 % 8)"),
    "one feeds another": waterfall("r = ballot(first(v) != v)"),
    "no cleanup block": "for (;;) { if (first(v) == v) { r = count(); break; } }",
    "after a continue": "for (;;) { uint f = first(v); if (f != v) continue; r = count(); break; }",
    "flag": "bool done = false; while (!done) { if (first(v) == v) { r = count(); done = true; } }",
    "short circuit": "while (!(first(v) == v && (r = count(), true))) {}",
    "loop in a callee": "r = count_alike(v);",
    "exit in a callee": "while (!try_count(v, &r)) {}",
    "return": "for (uint i = 0; i < 8; ++i) { uint x = in[i]; if (x == v) { out[id] = count(); return; } }",
    "search": "for (uint i = 0; i < 5; ++i) { if (in[i] == v) { r = count(); break; } }",
    "inner loop": "for (uint i = 0; i < in[1]; ++i) {" + waterfall("r += count()") + "}",
    "loop on the way out": waterfall("for (uint i = 0; i < in[1]; ++i) r += count()"),
    "out of two loops": "for (uint i = 0;; ++i) for (uint j = 0; j < in[1]; ++j)"
                        "{ if (i * 3 + j == v) { r = count(); goto end; } } end:",
}

EXACT = {
    "plain waterfall": waterfall("r = f + id"),
    "uniform value": waterfall("r = first(in[1])"),
    "no votes": waterfall("r = ballot(v > 8)"),
    "own bit": waterfall("r = ballot(id & 8) >> id & 1"),
    "source on the same trip": waterfall("r = __builtin_amdgcn_ds_bpermute(4 * (id ^ 8), id)"),
    "dpp within the trip": waterfall("r = __builtin_amdgcn_update_dpp(99, id, 0x128, 15, 15, false)"),
    "all leave at once": "v = in[1];" + waterfall("r = count()"),
    "before the test": "for (;;) { uint f = first(v); r = count(); if (f == v) break; }",
    "divergent if": "if (v < 3 || (id & 1 && id > 9)) r = count();",
    "loop body": "for (uint i = 0; i < v; ++i) r += count();",
    "if in a body": "for (uint i = 0; i < 8; ++i) { if (i == v) r = count(); }",
    "if in a body of two trips": "uint i = 0; do { if (i == v % 2) r = count(); } while (++i < 2);",
    "continue": "uint i = 0; while (i++ < v) { uint x = i ^ id; if (x & 1) continue; r += count(); }",
    "held by the next operation": "for (;;) { bool done = first(v) == v; if (done) r = count();"
                                  "r += count(); if (done) break; }",
    "after a loop": waterfall("r = f") + "r += count();",
    "after a loop with a return": "for (uint i = 0; i < v; ++i) { uint x = in[i]; if (x == 4) return; } r = count();",
    "after a label": "for (;;) { uint f = first(v); if (f == v) goto end; } end: r = count();",
    "after an inner loop": "for (uint i = 0; i < in[1]; ++i) {" + waterfall("r += f") + "r += count(); }",
}


def write_case(project, body):
    project.write("k.cl", KERNEL.format(body=body))
    return project.write("case.toml", CASE)


# Clang has cleanup blocks only where it will optimise.
@pytest.mark.parametrize("builds", [("clang-22 -O0", "clang-22"), ("clang-22", "clang-22 -O0")], ids=["O3", "O0"])
class TestBothFormsOfIr:
    @pytest.mark.parametrize("body", OPEN.values(), ids=OPEN)
    def test_an_open_set_unsettles_the_result(self, project, builds, body):
        outcome = project.run("compare", *builds, write_case(project, body))
        assert outcome.verdict in ("pass", "undecided"), outcome.stdout
        assert outcome.result["reference"]["outcome"] == "defined"
        assert outcome.result["reference"]["unsettled_bytes"] > 0

    @pytest.mark.parametrize("body", EXACT.values(), ids=EXACT)
    def test_the_rest_stays_exact(self, project, builds, body):
        outcome = project.run("compare", *builds, write_case(project, body))
        assert outcome.verdict == "pass", outcome.stdout
        reference = outcome.result["reference"]
        assert (reference["outcome"], reference["unsettled_bytes"], reference["undefined_bytes"]) == ("defined", 0, 0)


def test_only_the_lanes_that_others_can_change_are_unsettled(project):
    outcome = project.run("check", "clang-22", write_case(project, OPEN["first lane"]))
    assert outcome.result["reference"]["unsettled_bytes"] == ALL_BUT_FIRST_TRIP


def test_a_branch_on_such_a_result_leaves_the_run_open(project):
    outcome = project.run("check", "clang-22", write_case(project, waterfall("if (first(id) == id) r = in[1]")))
    assert outcome.verdict in ("pass", "undecided"), outcome.stdout
    assert outcome.result["reference"]["outcome"] == "open"


def test_a_fault_beside_an_open_set_is_caught(project):
    llc = project.faulty_llc("305419776", "305419520")
    outcome = project.run("check", llc, write_case(project, waterfall("r = first(id) ^ 305419776")))
    assert outcome.faults == {("mismatch", "only")}


def test_a_sum_over_an_open_set_may_carry_into_any_byte(project):
    case = write_case(project, waterfall("r = __builtin_amdgcn_wave_reduce_add_u32(in[3] * 4, 0)"))
    assert project.run("check", "clang-22", case).result["reference"]["unsettled_bytes"] == 4 * 64


def test_a_ballot_that_sinks_into_a_branch_after_a_waterfall_is_caught(project):
    case = write_case(project, waterfall("r = f") + "ulong votes = ballot(v > 2); if (id & 1) out[id] = votes; return;")
    assert project.run("compare", "gcn", "gcn:sink-exec=faulty", case).faults == {("mismatch", "after")}


def test_the_names_of_optimised_blocks_do_not_draw_them_into_a_loop(project):
    case = write_case(project, "for (;;) { if (first(v) == v) { out[id] = id; break; } } r = count();")
    subprocess.run(["clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-O2", "-S", "-emit-llvm",
                    "-fno-discard-value-names", "k.cl"], cwd=project.folder, check=True)
    case.write_text(CASE.replace("k.cl", "k.ll"))
    outcome = project.run("check", "llc-22", case)
    assert (outcome.verdict, outcome.result["reference"]["unsettled_bytes"]) == ("pass", 0)


def test_a_lock_that_is_released_on_the_way_out_may_hang_a_correct_build(project):
    case = write_case(project, "for (;;) { if (__sync_bool_compare_and_swap((global uint*)in, 0, 1))"
                               "{ __sync_fetch_and_sub((global uint*)in, 1); break; } }")
    outcome = project.run("check", "clang-22", case, "--reference-steps", "100000")
    assert (outcome.verdict, outcome.result["reference"]["outcome"]) == ("undecided", "open")
