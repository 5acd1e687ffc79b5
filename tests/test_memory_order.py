"""Order in global memory, on what the compilers make of fences, flags and barriers."""

import subprocess
from pathlib import Path

import pytest
from conftest import OUT, PROGRAM, ROOT

# Workgroup 0 fills `data`, turns it round between its waves, and hands it to workgroup 1.
KERNEL = """
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare void @llvm.amdgcn.s.barrier()

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %data, ptr addrspace(1) %flags) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %opposite = sub i32 127, %id
  %late = add i32 %id, 128
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %other = getelementptr i32, ptr addrspace(1) %data, i32 %opposite
  %turned = getelementptr i32, ptr addrspace(1) %data, i32 %late
  %flag = getelementptr i32, ptr addrspace(1) %flags, i32 %id
  %produces = icmp eq i32 %group, 0
  br i1 %produces, label %produce, label %poll
produce:
  store i32 %id, ptr addrspace(1) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %theirs = load i32, ptr addrspace(1) %other
  store i32 %theirs, ptr addrspace(1) %turned
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") {ordering}, align 4
  ret void
poll:
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") acquire, align 4
  %ready = icmp eq i32 %seen, 1
  br i1 %ready, label %consume, label %poll
consume:
  %value = load i32, ptr addrspace(1) %turned
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %to
  ret void
}}
"""

CASE = ('source = "k.ll"\ngrid = [2]\nblock = [128]\n' + OUT.replace("64", "128") +
        f"expect = {list(range(127, -1, -1))}\n" + OUT.replace("out", "data").replace("64", "256") +
        OUT.replace("out", "flags").replace("64", "128"))


def case_with(tmp_path, ordering="release", scope="agent"):
    (tmp_path / "k.ll").write_text(KERNEL.format(ordering=ordering).replace('"agent"', f'"{scope}"'))
    (tmp_path / "case.toml").write_text(CASE)
    return tmp_path / "case.toml"


@pytest.mark.parametrize("build, targets", [
    ("llc-22", ["gfx900", "gfx942", "gfx1030", "gfx1100"]), ("llc-15", ["gfx90a", "gfx1100"]),
    ("llc-22 -mattr=+cumode", ["gfx1030"]), ("llc-22 -mattr=+tgsplit", ["gfx90a", "gfx942"])])
def test_release_and_acquire_pass(project, tmp_path, build, targets):
    outcome = project.run("check", build, case_with(tmp_path, "release"), *(f"--target={name}" for name in targets))
    assert outcome.code == 0, outcome.stdout


@pytest.mark.parametrize("ordering, scope", [("monotonic", "agent"), ("release", "workgroup")])
def test_what_the_kernel_leaves_unordered_is_not_blamed(project, tmp_path, ordering, scope):
    outcome = project.run("check", "llc-22", case_with(tmp_path, ordering, scope), "--target", "gfx1100")
    assert outcome.verdict == "undecided"
    assert "data race" in outcome.stdout


def test_barrier_with_no_acquire_is_not_blamed(project, tmp_path):
    case = case_with(tmp_path)
    source = tmp_path / "k.ll"
    source.write_text(source.read_text().replace('fence syncscope("workgroup") acquire', ""))
    assert project.run("check", "llc-22", case, "--target", "gfx900").verdict == "pass"
    assert project.run("check", "llc-22", case, "--target", "gfx1100").verdict == "undecided"


@pytest.mark.parametrize("target, edit, kind, rule, mend", [
    ("gfx900", "/buffer_wbinvl1/d", "memory-order", "missing-invalidate", "buffer_wbinvl1_vol"),
    ("gfx900", "/buffer_wbinvl1/d; s/ glc//", "memory-order", "stale-spin", "`glc`"),
    ("gfx942", "/buffer_wbl2/d", "memory-order", "missing-write-back", "buffer_wbl2 sc1"),
    ("gfx942", "/global_store/s/ sc1//", "memory-order", "flag-not-written-back", "`sc1`"),
    ("gfx1030", "/buffer_gl1_inv/d", "memory-order", "missing-invalidate", "buffer_gl1_inv"),
    ("gfx1100", "/s_waitcnt_vscnt/d", "missing-wait", "store-at-barrier", "s_waitcnt_vscnt")])
def test_finding_names_what_is_missing(project, tmp_path, target, edit, kind, rule, mend):
    outcome = project.run("check", project.edited_llc(edit), case_with(tmp_path), "--target", target)
    assert outcome.verdict == "wrong"
    found = next(one for one in outcome.findings(kind) if one["rule"] == rule)
    assert mend in found["mend"]
    assert [step["instruction"].split("_")[1] for step in found["trace"]] == ["store", "load"]


COUNTER = """
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %old = atomicrmw add ptr addrspace(1) %out, i32 1 syncscope("agent") monotonic
  ret void
}
"""
SPLIT_ATOMIC = (r"s/global_atomic_add (v[0-9]+), (v[0-9]+), (s\[[0-9:]+\])/global_load_dword v3, \1, \3\n"
                r"s_waitcnt vmcnt(0)\nv_add_u32 v3, v3, \2\nglobal_store_dword \1, v3, \3/")


@pytest.mark.parametrize("jobs", [1, 4])
def test_atomic_turned_into_a_load_and_a_store_is_a_race(project, jobs):
    project.write("k.ll", COUNTER)
    case = project.write("case.toml", 'source = "k.ll"\ngrid = [32]\nblock = [1]\n' + OUT)
    outcome = project.run("check", project.edited_llc(SPLIT_ATOMIC), case, "--jobs", jobs)
    assert (outcome.verdict, [one["rule"] for one in outcome.findings("race")]) == ("wrong", ["global-race"])


def kernel_with(project, body, grid, block):
    project.write("k.ll", f"""
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) %data) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  {body}
  ret void
}}""")
    buffers = (OUT + OUT.replace("out", "data")).replace("64", "256")
    return project.write("case.toml", f'source = "k.ll"\ngrid = [{grid}]\nblock = [{block}]\n{buffers}')


BARRIER = """fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire"""

SUM_THEN_READ = f"""%old = atomicrmw add ptr addrspace(1) %data, i32 %id syncscope("agent") monotonic
  {BARRIER}
  %last = icmp eq i32 %id, 255
  br i1 %last, label %read, label %end
read:
  %sum = load i32, ptr addrspace(1) %data
  store i32 %sum, ptr addrspace(1) %to
  br label %end
end:"""

SET_THEN_ADD = f"""%first = icmp eq i32 %id, 0
  br i1 %first, label %set, label %add
set:
  store i32 100, ptr addrspace(1) %data
  br label %add
add:
  {BARRIER}
  %old = atomicrmw add ptr addrspace(1) %data, i32 %id syncscope("agent") monotonic"""


@pytest.mark.parametrize("body", [SUM_THEN_READ, SET_THEN_ADD], ids=["sum-then-read", "set-then-add"])
def test_lost_barrier_shows_behind_the_waves_own_atomic(project, body):
    case = kernel_with(project, body, 1, 256)
    assert project.run("check", "llc-22", case).verdict == "pass"
    outcome = project.run("check", project.edited_llc("/s_barrier/d"), case)
    assert (outcome.verdict, [one["rule"] for one in outcome.findings("race")]) == ("wrong", ["global-race"])


BYTE_BESIDE_ITS_FLAG = """%flag = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %byte = getelementptr i8, ptr addrspace(1) %flag, i32 1
  %sends = icmp eq i32 %group, 0
  br i1 %sends, label %send, label %poll
send:
  store i8 7, ptr addrspace(1) %byte
  %old = atomicrmw xchg ptr addrspace(1) %flag, i8 1 syncscope("agent") release
  ret void
poll:
  %seen = load atomic i8, ptr addrspace(1) %flag syncscope("agent") acquire, align 1
  %down = icmp eq i8 %seen, 0
  br i1 %down, label %poll, label %take
take:
  %value = load i8, ptr addrspace(1) %byte
  store i8 %value, ptr addrspace(1) %to"""


def test_widened_atomic_does_not_store_the_bytes_beside_it(project):
    case = kernel_with(project, BYTE_BESIDE_ITS_FLAG, 2, 64)
    assert project.run("check", "llc-22", case, "--target", "gfx900", "--target", "gfx1100").code == 0


THREE_OF_FOUR_WORDS = f"""%word = getelementptr i32, ptr addrspace(1) %data, i32 3
  %first = icmp eq i32 %id, 0
  br i1 %first, label %set, label %use
set:
  store i32 7, ptr addrspace(1) %word
  br label %use
use:
  {BARRIER}
  %three = load <3 x i32>, ptr addrspace(1) %data, align 16
  %sum = call i32 @llvm.vector.reduce.add(<3 x i32> %three)
  %fourth = load i32, ptr addrspace(1) %word
  %all = add i32 %sum, %fourth
  store i32 %all, ptr addrspace(1) %to"""


def test_load_that_is_widened_over_ordered_bytes_is_not_blamed(project):
    assert project.run("check", "llc-22", kernel_with(project, THREE_OF_FOUR_WORDS, 1, 128)).verdict == "pass"


def test_flag_that_starts_out_set_orders_nothing(project, tmp_path):
    case = case_with(tmp_path)
    case.write_text(case.read_text() + "fill = 1\n")
    assert project.run("check", "llc-22", case).verdict == "undecided"


def test_with_no_ir_a_finding_needs_a_stale_line_that_changes_an_output(project, tmp_path):
    def rules_with(edit):
        outcome = project.run("check", project.edited_llc(edit), case_with(tmp_path), "--reference-steps=0")
        return [one["rule"] for one in outcome.findings()]

    assert rules_with("/buffer_wbinvl1/d") == []
    assert rules_with("/buffer_wbinvl1/d; s/ glc//") == ["stale-spin"]


@pytest.mark.parametrize("target, cases", [
    ("gfx900", ["spin-lock", "message-fences"]), ("gfx942", ["round-trip", "look-back"]),
    ("gfx1030", ["barrier-rounds", "last-block"])])
def test_each_part_of_a_fence_is_missed_when_it_is_gone(target, cases):
    mutate = Path(PROGRAM).parent.parent / "tests/mutate"
    report = subprocess.run([mutate, target, *(ROOT / "kernels/hand-over" / case for case in cases)], check=True,
                            capture_output=True, text=True).stdout
    for purpose in ("needed: an invalidation", "needed: a wait for global memory"):
        caught, *others = next(line for line in report.splitlines() if purpose in line).split()[:3]
        assert (int(caught) >= 2, others) == (True, ["0", "0"])


@pytest.mark.parametrize("build, target", [("clang-22 -O3", "gfx1100"), ("clang-22 -O0", "gfx90a")])
def test_hand_over_kernels_pass(project, build, target):
    outcome = project.run("check", build, ROOT / "kernels/hand-over", "--target", target)
    assert outcome.code == 0, outcome.stdout


def dekker(ordering, between=""):
    return f"""%across = xor i32 %group, 1
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %group
  %other = getelementptr i32, ptr addrspace(1) %data, i32 %across
  store atomic i32 1, ptr addrspace(1) %own syncscope("agent") {ordering[0]}, align 4
  {between}
  %seen = load atomic i32, ptr addrspace(1) %other syncscope("agent") {ordering[1]}, align 4
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %group
  %mark = or i32 %seen, 1
  %shifted = shl i32 %mark, %group
  store i32 %shifted, ptr addrspace(1) %slot"""


NO_WAIT_FOR_STORE = {"gfx900": r"/global_store/,/global_load/{/s_waitcnt vmcnt/d}", "gfx1030": "/s_waitcnt_vscnt/d"}


@pytest.mark.parametrize("target", NO_WAIT_FOR_STORE)
@pytest.mark.parametrize("body, is_ordered", [
    (dekker(["seq_cst"] * 2), True), (dekker(["monotonic"] * 2, 'fence syncscope("agent") seq_cst'), True),
    (dekker(["release", "acquire"]), False), (dekker(["monotonic"] * 2, 'fence syncscope("agent") acq_rel'), False)],
    ids=["seq_cst", "fence", "release", "weak-fence"])
def test_only_seq_cst_keeps_a_load_behind_a_store(project, target, body, is_ordered):
    case = kernel_with(project, body, 2, 1)
    assert project.run("check", "llc-22", case, "--target", target).verdict == "pass"
    outcome = project.run("check", project.edited_llc(NO_WAIT_FOR_STORE[target]), case, "--target", target)
    assert [one["rule"] for one in outcome.findings()] == (["seq-cst-order"] if is_ordered else [])


IN_TURN = """
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %turn = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  br label %wait
wait:
  fence syncscope("agent") seq_cst
  %now = load i32, ptr addrspace(1) %turn
  %early = icmp ult i32 %now, %group
  br i1 %early, label %wait, label %go
go:
  fence syncscope("agent") seq_cst
  %again = load i32, ptr addrspace(1) %turn
  %next = add i32 %again, 1
  store i32 %next, ptr addrspace(1) %turn
  fence syncscope("agent") seq_cst
  ret void
}
"""


@pytest.mark.parametrize("target", ["gfx908", "gfx90a", "gfx1100"])
def test_a_plain_flag_that_a_wave_has_seen_is_its_to_read_again_and_overwrite(project, target):
    code = project.build(project.write("turns.ll", IN_TURN), target)
    case = project.write("case.toml", f'source = "{code}"\ngrid = [3]\nblock = [1]\n' +
                         '[[arg]]\ntype = "u32"\ndata = [0]\nexpect = [3]\n')
    assert project.run("check", code, case).verdict == "pass"


def sum_for_last_workgroup(ordering):
    return f"""%tickets = getelementptr i32, ptr addrspace(1) %data, i32 64
  %share = add i32 %group, 1
  %added = atomicrmw add ptr addrspace(1) %data, i32 %share syncscope("agent") monotonic
  %ticket = atomicrmw add ptr addrspace(1) %tickets, i32 1 syncscope("agent") {ordering}
  %last = icmp eq i32 %ticket, 3
  br i1 %last, label %collect, label %end
collect:
  %sum = atomicrmw xchg ptr addrspace(1) %data, i32 7 syncscope("agent") monotonic
  store i32 %sum, ptr addrspace(1) %out
  br label %end
end:"""


@pytest.mark.parametrize("ordering, verdict", [("acq_rel", "wrong"), ("monotonic", "pass")])
def test_a_sum_that_only_an_atomic_collects(project, ordering, verdict):
    case = kernel_with(project, sum_for_last_workgroup(ordering), 4, 1)
    assert project.run("check", "llc-22", case, "--target", "gfx1030").verdict == "pass"
    assert project.run("check", project.edited_llc("/s_waitcnt_vscnt/d"), case, "--target=gfx1030").verdict == verdict


@pytest.mark.parametrize("target, edit, rule", [
    ("gfx90a", "/buffer_wbl2/d", "missing-write-back"), ("gfx90a", "/buffer_invl2/d", "missing-invalidate"),
    ("gfx942", "/buffer_wbl2/s/ sc0//", "missing-write-back"), ("gfx942", "/buffer_inv/s/ sc0//", "missing-invalidate"),
    ("gfx942", "/global_store/s/ sc0//", "flag-not-written-back")])
def test_system_scope_reaches_another_gpu(project, tmp_path, target, edit, rule):
    case = case_with(tmp_path, scope="")
    assert project.run("check", "llc-22", case, "--target", target).verdict == "pass"
    outcome = project.run("check", project.edited_llc(edit), case, "--target", target)
    assert (outcome.verdict, [one["rule"] for one in outcome.findings()]) == ("wrong", [rule])


@pytest.mark.parametrize("between, edit, verdict", [
    ("%hint = load volatile i32, ptr addrspace(1) %other", "", "pass"),
    ('%hint = load atomic i32, ptr addrspace(1) %other syncscope("agent") monotonic, align 4', "", "pass"),
    ('%hint = load atomic i32, ptr addrspace(1) %own syncscope("agent") monotonic, align 4', "/vscnt/d", "wrong"),
    ("", "s/ glc dlc//", "wrong"), ("", "/vscnt/d; s/ glc dlc//", "wrong")])
def test_only_the_seq_cst_load_is_held_to_its_order(project, between, edit, verdict):
    case = kernel_with(project, dekker(["seq_cst"] * 2, between), 2, 1)
    assert project.run("check", project.edited_llc(edit), case, "--target", "gfx1030").verdict == verdict


def test_a_wide_atomic_is_not_out_of_order_with_itself(project):
    project.write("k.ll", """
        define amdgpu_kernel void @k(ptr addrspace(1) %p) {
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %long = zext i32 %lane to i64
          %wide = atomicrmw add ptr addrspace(1) %p, i64 %long syncscope("agent") seq_cst
          %upper = getelementptr i32, ptr addrspace(1) %p, i32 1
          %narrow = atomicrmw xor ptr addrspace(1) %upper, i32 %lane syncscope("agent") seq_cst
          ret void
        }""")
    assert project.run("check", "llc-22", "k.ll", "--target", "gfx1030").verdict == "pass"


def test_an_atomic_on_rdna4_needs_its_scope(project):
    project.write("k.ll", COUNTER)
    project.write("case.toml", 'source = "k.ll"\ntarget = "gfx1201"\ngrid = [4]\n'
                               '[[arg]]\nname = "out"\ntype = "u32"\ncount = 1\n')
    outcome = project.run("compare", "llc-22", project.edited_llc("s/ scope:SCOPE_DEV//"), "case.toml")
    assert (outcome.verdict, [found["rule"] for found in outcome.findings()]) == ("regressed", ["atomic-scope"])


def test_workgroups_on_different_threads_meet_in_their_atomics(project):
    # While workgroup 0 counts, another thread takes all the others.
    project.write("k.ll", """
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
        entry:
          %group = call i32 @llvm.amdgcn.workgroup.id.x()
          switch i32 %group, label %end [i32 0, label %loop  i32 7, label %add]
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          %next = add i32 %i, 1
          call void @llvm.amdgcn.s.nop(i16 0)
          %again = icmp ult i32 %next, 1000000
          br i1 %again, label %loop, label %add
        add:
          %old = atomicrmw add ptr addrspace(1) %out, i32 1 syncscope("agent") monotonic
          br label %end
        end:
          ret void
        }""")
    project.write("case.toml", 'source = "k.ll"\ntarget = "gfx1201"\ngrid = [8]\nblock = [1]\n'
                               '[[arg]]\nname = "out"\ntype = "u32"\nexpect = [2]\n')
    outcome = project.run("check", project.edited_llc("s/ scope:SCOPE_DEV//"), "case.toml", "--jobs", 2)
    assert [found["rule"] for found in outcome.findings()] == ["atomic-scope"]


def test_narrow_atomics_of_two_widths_overlap(project):
    project.write("k.ll", """
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %group = call i32 @llvm.amdgcn.workgroup.id.x()
          %first = icmp eq i32 %group, 0
          br i1 %first, label %wide, label %upper
        wide:
          %a = atomicrmw add ptr addrspace(1) %out, i64 1 syncscope("agent") monotonic
          ret void
        upper:
          %at = getelementptr i32, ptr addrspace(1) %out, i32 1
          %b = atomicrmw add ptr addrspace(1) %at, i32 1 syncscope("agent") monotonic
          ret void
        }""")
    project.write("case.toml", 'source = "k.ll"\ntarget = "gfx1201"\ngrid = [2]\nblock = [1]\n'
                               '[[arg]]\nname = "out"\ntype = "u32"\ncount = 2\n')
    outcome = project.run("compare", "llc-22", project.edited_llc("s/ scope:SCOPE_DEV//"), "case.toml")
    assert [found["rule"] for found in outcome.findings()] == ["atomic-scope"]
