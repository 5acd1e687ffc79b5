"""Each gcn pass on a small piece of MIR: where it fires, and beside that what it must leave alone."""

import re
import subprocess
import textwrap
from pathlib import Path

import pytest
from conftest import PROGRAM

LLC_GCN = Path(PROGRAM).parent.parent / "lib/lanediff/llc-gcn"


def run(passes, body, cpu="gfx900", features="", header=""):
    """The function's body after `passes`."""
    lines = "".join(f"  {line.strip()}\n" if line.strip().startswith("bb.") else f"    {line.strip()}\n"
                    for line in textwrap.dedent(body).strip().splitlines())
    done = subprocess.run(
        [LLC_GCN, "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", f"-mattr={features}", "-x", "mir", "-o", "-",
         f"-run-pass={passes}", "-verify-machineinstrs", "-simplify-mir"],
        input=f"---\nname: f\ntracksRegLiveness: true\n{header}\nbody: |\n{lines}...\n", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.partition("body:")[2]


def leaves_alone(passes, body, **target):
    return run(passes, body, **target) == run("none", body, **target)


def block_of(text, body):
    return int(re.findall(r"^  bb\.(\d+)", body[:body.index(text)], re.MULTILINE)[-1])


def regseq(first="%3:sreg_64 = COPY %2", second="%4:vreg_64 = COPY %3, implicit $exec",
           pair="REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1"):
    return f"""
        bb.0:
        %0:sreg_32 = S_MOV_B32 1
        %1:sreg_32 = S_MOV_B32 2
        %2:sreg_64 = {pair}
        %9:vreg_64 = IMPLICIT_DEF
        {first}
        S_CBRANCH_SCC1 %bb.2, implicit undef $scc
        bb.1:
        {second}
        bb.2:
        %5:vreg_64 = PHI %9, %bb.0, %4, %bb.1
        S_ENDPGM 0, implicit %5
    """


def test_a_chain_across_blocks_becomes_a_sequence_of_vgprs():
    after = run("gcn-regseq-phi", regseq())
    assert "sreg_64" not in after
    assert block_of("vreg_64 = REG_SEQUENCE", after) == 1


@pytest.mark.parametrize("change", [
    dict(first="%3:sreg_64 = COPY %2\nS_NOP 0, implicit %3"),
    dict(second="%4:vreg_64 = COPY %3, implicit $exec\nS_NOP 0, implicit %4"),
    dict(pair="S_MOV_B64 5"),
    dict(first="%3:sreg_64 = S_NOT_B64 %2, implicit-def dead $scc"),
    dict(first="%3:sgpr_128 = REG_SEQUENCE %2, %subreg.sub0_sub1, %2, %subreg.sub2_sub3",
         second="%4:vreg_64 = COPY %3.sub2_sub3, implicit $exec"),
], ids=["shared first copy", "shared last copy", "no sequence", "not a copy", "part of the sequence"])
def test_regseq_phi_leaves_alone(change):
    assert leaves_alone("gcn-regseq-phi", regseq(**change))


def copies_after_allocation(taken_path_live_ins):
    return f"""
        bb.0:
        liveins: $sgpr4, $sgpr6
        renamable $sgpr7 = COPY $sgpr4
        renamable $vgpr0_vgpr1 = COPY $sgpr6_sgpr7, implicit $exec
        S_CBRANCH_SCC1 %bb.2, implicit undef $scc
        bb.1:
        liveins: $sgpr7
        S_ENDPGM 0, implicit $sgpr7
        bb.2:
        liveins: {taken_path_live_ins}
        S_ENDPGM 0, implicit $vgpr0_vgpr1
    """


def test_the_subregister_sinks_away_only_from_a_partly_live_register():
    partly_live = copies_after_allocation("$vgpr0_vgpr1, $sgpr6_sgpr7:0x3")
    assert block_of("$sgpr7 = COPY", run("gcn-regseq-phi-postra-sink", partly_live)) == 1
    assert block_of("$sgpr7 = COPY", run("postra-machine-sink", partly_live)) == 0
    assert block_of("$sgpr7 = COPY", run("gcn-regseq-phi-postra-sink", copies_after_allocation("$vgpr0_vgpr1"))) == 0


def uniform(move="%2:vgpr_32 = V_MOV_B32_e32 7, implicit $exec", copy="%3:sreg_32 = COPY %2", uses=""):
    return f"""
        bb.0:
        %0:sreg_32 = S_MOV_B32 1
        bb.1:
        %1:sreg_32 = PHI %0, %bb.0, %3, %bb.1
        %4:sreg_32 = S_MUL_I32 %1, %1
        {uses}
        {move}
        {copy}
        S_CBRANCH_SCC1 %bb.1, implicit undef $scc
        bb.2:
        S_ENDPGM 0
    """


SDWA_MOVE = "%8:sreg_32 = S_MOV_B32 7\n%2:vgpr_32 = V_MOV_B32_sdwa 0, %8, 0, 5, 0, 4, implicit $exec"


def test_a_constant_in_a_vgpr_leaves_the_phi_scalar():
    after = run("gcn-uniform-phi,si-fix-sgpr-copies", uniform(uses="%5:vgpr_32 = COPY %1"))
    assert "= S_MOV_B32 7" in after and "sreg_32 = PHI" in after and "S_MUL_I32" in after


@pytest.mark.parametrize("passes, change", [
    ("gcn-uniform-phi-undo", {}),
    ("gcn-uniform-phi", dict(move=SDWA_MOVE)),
    ("gcn-uniform-phi", dict(uses="%5:vgpr_32 = COPY %1\n%6:vgpr_32 = COPY %1")),
    ("gcn-uniform-phi", dict(move="%2:vreg_64 = V_MOV_B64_PSEUDO 7, implicit $exec", copy="%3:sreg_32 = COPY %2.sub1")),
], ids=["off", "SDWA move", "several VGPR uses", "part of the move"])
def test_the_phi_moves_to_the_valu(passes, change):
    after = run(f"{passes},si-fix-sgpr-copies", uniform(**change))
    assert "vgpr_32 = PHI" in after and "V_MUL_LO_U32" in after


def test_a_copy_that_writes_a_subregister_is_not_folded():
    body = uniform(copy="undef %3.sub0:sreg_64 = COPY %2").replace("%3, %bb.1", "%3.sub0, %bb.1")
    # LLVM 22's verifier refuses such a copy, unless the function is exempt.
    assert "S_MOV_B32 7" not in run("gcn-uniform-phi", body, header="failedISel: true")


def test_a_phi_that_no_move_feeds_is_left_to_llvm():
    conversion = "%2:vgpr_32 = V_CVT_F32_U32_e32 %1, implicit $mode, implicit $exec"
    assert leaves_alone("gcn-uniform-phi", uniform(move=conversion))


def test_the_wrong_fold_takes_an_sdwa_move_for_a_plain_one():
    after = run("gcn-uniform-phi-wrong-fold", uniform(move=SDWA_MOVE))
    assert "S_MOV_B32 7" in after and "V_MOV_B32_sdwa" not in after


def divergent_if(instruction, before_branch="", use="S_NOP 0, implicit %2"):
    return f"""
        bb.0:
        liveins: $vgpr0
        %0:vgpr_32 = COPY $vgpr0
        %1:sreg_64 = V_CMP_EQ_U32_e64 0, %0, implicit $exec
        {instruction}
        {before_branch}
        %3:sreg_64 = SI_IF %1, %bb.2, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
        S_BRANCH %bb.1
        bb.1:
        {use}
        bb.2:
        SI_END_CF %3, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
        S_ENDPGM 0
    """


XOR = "%2:vgpr_32 = V_XOR_B32_e64 5, %0, implicit $exec"
FLOAT_ADD = "%2:vgpr_32 = nofpexcept V_ADD_F32_e32 %0, %0, implicit $mode, implicit $exec"
COMPARE = "%2:sreg_64 = V_CMP_GT_U32_e64 7, %0, implicit $exec"
FIRST_LANE = "%2:sreg_32_xm0 = V_READFIRSTLANE_B32 %0, implicit $exec"


@pytest.mark.parametrize("instruction", [XOR, FLOAT_ADD], ids=["EXEC", "a constant register"])
def test_a_valu_instruction_sinks_by_our_pass_alone(instruction):
    body = divergent_if(instruction)
    assert block_of("%2:", run("gcn-sink-exec", body)) == 1
    assert leaves_alone("gcn-sink-exec-pin,machine-sink,gcn-sink-exec-unpin", body)


@pytest.mark.parametrize("body", [
    divergent_if(COMPARE),
    divergent_if(FIRST_LANE),
    divergent_if("%2:vgpr_32 = V_MOV_B32_dpp %0, %0, 1, 15, 15, 0, implicit $exec"),
    divergent_if("%2:vgpr_32 = V_MBCNT_LO_U32_B32_e64 $exec_lo, %0, implicit $exec"),
    divergent_if(XOR, before_branch="S_NOP 0, implicit %2"),
    divergent_if(XOR, use="$exec = S_MOV_B64 -1\nS_NOP 0, implicit %2"),
    divergent_if(FLOAT_ADD, before_branch="S_SETREG_IMM32_B32 0, 2177, implicit-def $mode, implicit $mode"),
], ids=["compare", "readfirstlane", "DPP", "EXEC as a source", "used above", "EXEC is rewritten", "mode changes"])
def test_sink_exec_leaves_alone(body):
    assert leaves_alone("gcn-sink-exec", body)


@pytest.mark.parametrize("instruction", [COMPARE, FIRST_LANE], ids=["compare", "readfirstlane"])
def test_the_faulty_sink_moves_what_reads_exec_as_data(instruction):
    assert block_of("%2:", run("gcn-sink-exec-compare", divergent_if(instruction))) == 1


def divergent_loop(before="", inside=""):
    return f"""
        bb.0:
        liveins: $vgpr0
        %0:vgpr_32 = COPY $vgpr0
        %1:sreg_64 = S_MOV_B64 0
        {before}
        bb.1:
        %3:sreg_64 = PHI %1, %bb.0, %5, %bb.1
        %6:sreg_32 = S_GETREG_B32 1, implicit $mode
        {inside}
        %4:sreg_64 = V_CMP_EQ_U32_e64 %6, %0, implicit $exec
        %5:sreg_64 = SI_IF_BREAK %4, %3, implicit-def dead $scc
        SI_LOOP %5, %bb.1, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
        S_BRANCH %bb.2
        bb.2:
        SI_END_CF %5, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
        S_ENDPGM 0, implicit %2
    """


def test_only_what_reads_no_sgpr_of_a_divergent_loop_leaves_it():
    after = run("gcn-sink-exec", divergent_loop(inside=XOR))
    assert after.index("SI_END_CF") < after.index("V_XOR")
    direct = "%2:vgpr_32 = V_XOR_B32_e64 %6, %0, implicit $exec"
    for inside in (direct, "%7:vgpr_32 = COPY %6\n" + direct.replace("%6", "%7")):
        assert leaves_alone("gcn-sink-exec", divergent_loop(inside=inside))
        assert block_of("V_XOR", run("gcn-sink-exec-out-of-loop", divergent_loop(inside=inside))) == 2


def test_nothing_sinks_into_a_loop():
    body = divergent_loop(before=XOR, inside="S_NOP 0, implicit %2")
    assert leaves_alone("gcn-sink-exec", body)
    assert block_of("V_XOR", run("gcn-sink-exec-into-loop", body)) == 1


def straight(instructions):
    return f"""
        bb.0:
        liveins: $vgpr0, $vgpr1, $sgpr0
        %0:vgpr_32 = COPY $vgpr0
        %1:vgpr_32 = COPY $vgpr1
        %2:sreg_32 = COPY $sgpr0
        {instructions}
        S_ENDPGM 0, implicit %4
    """


def not_of_xor(source, between="", after=""):
    return straight(f"""%3:vgpr_32 = V_XOR_B32_e64 {source}, %0, implicit $exec
                        {between}
                        %4:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec
                        {after}""")


def operations(body):
    return re.findall(r"\b[SV]_(?:XNOR|XOR|NOT|READFIRSTLANE)", body)


@pytest.mark.parametrize("cpu, source, expected", [
    ("gfx900", "%2", ["S_NOT", "V_XOR"]), ("gfx900", "%1", ["V_XOR", "V_NOT"]),
    ("gfx906", "%2", ["V_XNOR"]), ("gfx906", "%1", ["V_XNOR"])])
def test_xnor_is_selected_by_divergence(cpu, source, expected):
    assert operations(run("gcn-xnor-undo,gcn-xnor,gcn-xnor-peephole", not_of_xor(source), cpu)) == expected
    assert operations(run("gcn-xnor-undo,si-fix-sgpr-copies", not_of_xor(source), cpu)) == expected


@pytest.mark.parametrize("passes", ["gcn-xnor-undo", "gcn-xnor-undo,gcn-xnor"])
def test_a_long_chain_of_xnors_is_never_taken_for_uniform(passes):
    names = ["%0", *(f"%{number}" for number in range(10, 20)), "%4"]
    chain = "\n".join(f"{result}:vgpr_32 = V_XNOR_B32_e64 %1, {source}, implicit $exec"
                      for source, result in zip(names, names[1:]))
    assert operations(run(f"{passes},si-fix-sgpr-copies", straight(chain), "gfx906")) == ["V_XNOR"] * 11


@pytest.mark.parametrize("body", [
    not_of_xor("%1"),
    not_of_xor("%2", between="S_NOP 0, implicit %3"),
    not_of_xor("%2", between="S_CMP_EQ_U32 %2, 0, implicit-def $scc", after="S_NOP 0, implicit $scc"),
    not_of_xor("%2", between="bb.1:"),
    straight("%3:sreg_32 = S_XNOR_B32 %2, %2, implicit-def dead $scc\n%4:vgpr_32 = COPY %3"),
], ids=["two divergent sources", "the xor has another use", "SCC is live", "two blocks", "uniform"])
def test_xnor_leaves_alone(body):
    assert leaves_alone("gcn-xnor,gcn-xnor-peephole", body)


def loads(first="%2:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %0, 0, 0", between="",
          second="%3:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %1, 0, 0"):
    return f"""
        bb.0:
        liveins: $sgpr0_sgpr1, $sgpr2_sgpr3
        %0:sreg_64_xexec = COPY $sgpr0_sgpr1
        %1:sreg_64_xexec = COPY $sgpr2_sgpr3
        {first}
        {between}
        {second}
        S_ENDPGM 0
    """


COALESCED = "%0.sub0:sreg_64_xexec = S_LOAD_DWORD_IMM %0, 0, 0"


def test_a_clause_keeps_its_sources_alive():
    assert "KILL %0, %1" in run("gcn-xnack-clause", loads(), features="+xnack")
    assert "KILL" not in run("gcn-xnack-clause,gcn-xnack-clause-undo", loads(), features="+xnack")


@pytest.mark.parametrize("body, target", [
    (loads(), dict(features="-xnack")),
    (loads(), dict(cpu="gfx1030")),
    (loads(first=COALESCED), {}),
    (loads(between="S_NOP 0"), {}),
    (loads(first="%1:sreg_64_xexec = S_LOAD_DWORDX2_IMM %0, 0, 0"), {}),
    (loads(second="%3:vgpr_32 = GLOBAL_LOAD_DWORD undef %4:vreg_64, 0, 0, implicit $exec"), {}),
], ids=["XNACK off", "no XNACK", "coalesced", "apart", "dependent", "scalar and vector"])
def test_xnack_clause_leaves_alone(body, target):
    assert "KILL" not in run("gcn-xnack-clause", body, **target)


def test_the_faulty_clause_takes_in_a_coalesced_load():
    assert "early-clobber %0.sub0" in run("gcn-xnack-clause-coalesced", loads(first=COALESCED))
    assert "BUNDLE" not in run("gcn-xnack-clause-coalesced", loads())
