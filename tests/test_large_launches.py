"""The shortcuts that make large launches fast, and where they must not be taken."""

import pytest

KERNEL = """
@tile = internal addrspace(3) global [128 x i32] poison
define internal i32 @add(ptr addrspace(1) %place, i32 %value) {{
  %old = atomicrmw add ptr addrspace(1) %place, i32 %value syncscope("agent") monotonic
  ret i32 %old
}}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %data) {{
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, 128
  %id = add i32 %first, %lane
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
  {}
  ret void
}}
"""
BARRIER = """fence syncscope("workgroup") release
call void @llvm.amdgcn.s.barrier()
fence syncscope("workgroup") acquire"""


def case_of(project, body, groups):
    project.write("k.ll", KERNEL.format(body))
    buffers = "".join(f'[[arg]]\nname = "{name}"\ntype = "u32"\ncount = {128 * groups}\n' for name in ("out", "data"))
    return project.write("case.toml", f'source = "k.ll"\ngrid = [{groups}]\nblock = [128]\n{buffers}')


def outcome_of(project, body, groups=2):
    result = project.run("check", "llc-22", case_of(project, body, groups)).result
    assert result["verdict"] in ("pass", "undecided")
    return result["reference"]


@pytest.mark.parametrize("barrier, outcome", [(BARRIER, "defined"), ("", "undefined")])
@pytest.mark.parametrize("space, memory", [(1, "%data"), (3, "@tile")])
def test_a_load_races_with_a_store_that_comes_long_after(project, barrier, outcome, space, memory):
    assert outcome_of(project, f"""%across = xor i32 %lane, 64
        %theirs = getelementptr i32, ptr addrspace({space}) {memory}, i32 %across
        %ours = getelementptr i32, ptr addrspace({space}) {memory}, i32 %lane
        {"store i32 5, ptr addrspace(3) %ours" if space == 3 else ""}
        {BARRIER}
        %is.first = icmp ult i32 %lane, 64
        br i1 %is.first, label %read, label %meet
      read:
        %value = load i32, ptr addrspace({space}) %theirs
        store i32 %value, ptr addrspace(1) %mine
        br label %meet
      meet:
        {barrier}
        br i1 %is.first, label %end, label %write
      write:
        store i32 %lane, ptr addrspace({space}) %ours
        br label %end
      end:""", groups=1)["outcome"] == outcome


@pytest.mark.parametrize("then, is_settled", [
    ("store i32 1, ptr addrspace(1) %mine", True),
    ("store i32 %ticket, ptr addrspace(1) %mine", False),
    ('%x = atomicrmw umin ptr addrspace(1) %data, i32 %id syncscope("agent") monotonic', False),
    ('%x = load atomic i32, ptr addrspace(1) %data syncscope("agent") monotonic, align 4\n'
     "store i32 %x, ptr addrspace(1) %mine", False)])
def test_only_atomics_that_commute_and_are_not_read_need_no_other_order(project, then, is_settled):
    reference = outcome_of(project, f"%ticket = call i32 @add(ptr addrspace(1) %data, i32 %id)\n{then}")
    assert (reference["outcome"], reference["unsettled_bytes"] == 0) == ("defined", is_settled)


MARKED = "%y = add i32 %id, 77777\nstore i32 %y, ptr addrspace(1) %mine"


def test_a_sample_of_workgroups_shows_a_fault_but_clears_no_build(project):
    case = case_of(project, MARKED, 1000)
    good = project.run("check", "llc-22", case, "--reference-steps", 2000)
    assert good.verdict == "undecided" and "of 1000 workgroups" in good.result["reference"]["message"]
    last = "%is.last = icmp eq i32 %group, 999\n%k = select i1 %is.last, i32 77777, i32 5\n"
    last += MARKED.replace("77777", "%k")
    case, bad = case_of(project, last, 1000), project.edited_llc("s/0x12fd1/0x12fd2/")
    assert project.run("check", bad, case, "--reference-steps", 2000).verdict == "wrong"
    assert project.run("compare", "llc-22", bad, case, "--reference-steps", 2000).verdict == "regressed"
    assert project.run("compare", bad, "llc-22", case, "--reference-steps", 2000).verdict == "differs"


def test_no_sample_where_other_workgroups_overwrite_it(project):
    body = f"""{MARKED}
        %is.odd = icmp eq i32 %group, 501
        br i1 %is.odd, label %overwrite, label %end
      overwrite:
        %early = getelementptr i32, ptr addrspace(1) %out, i32 %lane
        store i32 3, ptr addrspace(1) %early
        br label %end
      end:"""
    case = case_of(project, body, 1000)
    assert project.run("check", "llc-22", case, "--reference-steps", 2000).verdict == "undecided"


NARROW_ATOMIC = """%half = urem i32 %id, 64000
    %place = getelementptr i32, ptr addrspace(1) %out, i32 %half
    %old = atomicrmw add ptr addrspace(1) %place, i32 1 syncscope("workgroup") monotonic"""


def test_no_sample_where_atomics_may_meet(project):
    outcome = project.run("check", "llc-22", case_of(project, NARROW_ATOMIC, 1000), "--reference-steps", 2000)
    assert outcome.verdict == "undecided" and "sample" not in outcome.result["reference"]["message"]


def test_no_sample_where_the_lanes_of_a_ballot_are_open(project):
    project.write("k.hip", """
        __attribute__((device)) unsigned count() { return __builtin_popcountl(__builtin_amdgcn_ballot_w64(true)); }
        __attribute__((global)) void k(unsigned* out) {
          unsigned lane = __builtin_amdgcn_workitem_id_x(), found = 0;
          for (unsigned i = 0; i < 5; ++i) if (lane % 7 == i) { found = count(); break; }
          out[__builtin_amdgcn_workgroup_id_x() * 64 + lane] = found;
        }""")
    case = project.write("case.toml", 'source = "k.hip"\nflags = ["-nogpuinc"]\ngrid = [100]\nblock = [64]\n'
                                      'arg = [{ type = "u32", count = 6400 }]')
    outcome = project.run("check", "clang-22", case, "--reference-steps", 2000)
    assert outcome.verdict == "undecided" and "sample" not in outcome.result["reference"]["message"]


def test_a_load_to_lds_is_remembered_behind_many_finished_stores(project):
    body = ("s_mov_b32 m0, 0; s_mov_b64 s[20:21], s[18:19]; s_mov_b32 s22, 256; s_mov_b32 s23, 0x20000;"
            "buffer_load_dword v1, s[20:23], 0 offen lds;" +
            "ds_write_b32 v1, v0 offset:512; s_waitcnt lgkmcnt(0);" * 200 +
            "ds_read_b32 v2, v1; s_waitcnt vmcnt(0) lgkmcnt(0); global_store_dword v1, v2, s[16:17]")
    outcome = project.judge(body, case="block = [128]\n" + 2 * '[[arg]]\ntype = "u32"\ncount = 128\n')
    assert "lds-before-copy" in {finding["rule"] for finding in outcome.findings()}


# Long enough for the IR interpreter to share the grid out.
BUSY = """br label %loop
  loop:
    %trip = phi i32 [0, %entry], [%next, %loop]
    %next = add i32 %trip, 1
    %more = icmp ult i32 %next, 2000
    br i1 %more, label %loop, label %done
  done:
    %sum = add i32 %next, %id
    store i32 %sum, ptr addrspace(1) %mine
    %is.chosen = icmp eq i32 %group, {}
    br i1 %is.chosen, label %then, label %end
  then:
    %first.out = getelementptr i32, ptr addrspace(1) %out, i32 %lane
    %first.data = getelementptr i32, ptr addrspace(1) %data, i32 %lane
    {}
    br label %end
  end:"""


@pytest.mark.parametrize("group", [3, 15])
@pytest.mark.parametrize("then, outcome", [
    ("", "defined"),
    ("store i32 7, ptr addrspace(1) %first.data", "defined"),
    ("store i32 undef, ptr addrspace(1) %own", "defined"),
    ("%x = load i32, ptr addrspace(1) %mine\nstore i32 %x, ptr addrspace(1) %own", "defined"),
    ("store i32 7, ptr addrspace(1) %first.out", "undefined"),
    ("%x = load i32, ptr addrspace(1) %first.out\nstore i32 %x, ptr addrspace(1) %own", "undefined"),
    ("store volatile i32 7, ptr addrspace(1) %first.out", "undefined"),
    ("%x = udiv i32 %id, 0", "undefined"),
    ('%x = atomicrmw add ptr addrspace(1) %data, i32 %id syncscope("agent") monotonic', "defined")])
def test_threads_change_nothing_of_what_the_reference_says(project, group, then, outcome):
    case = case_of(project, BUSY.format(group, then), 16)
    one, three = (project.run("check", "llc-22", case, "--jobs", jobs).result for jobs in (1, 3))
    assert one["reference"]["outcome"] == outcome
    assert (three["verdict"], three["reference"]) == (one["verdict"], one["reference"])


def test_a_wave_that_spins_soon_lets_the_others_run(project):
    body = """%is.last = icmp eq i32 %group, 7
        %ahead = getelementptr i32, ptr addrspace(1) %own, i32 128
        br i1 %is.last, label %go, label %wait
      wait:
        %flag = load atomic i32, ptr addrspace(1) %ahead syncscope("agent") monotonic, align 4
        %is.clear = icmp eq i32 %flag, 0
        br i1 %is.clear, label %wait, label %go
      go:
        store atomic i32 1, ptr addrspace(1) %own syncscope("agent") monotonic, align 4"""
    assert project.run("run", "llc-22", case_of(project, body, 8), "--max-steps", 1000000, "-j1").verdict == "pass"
