"""The IR interpreter's part in a verdict. The rules are in docs/reference.md."""

import json
import re
import shutil

import pytest
from conftest import IN, OUT, ROOT

KERNEL = """@lds = internal addrspace(3) global [128 x i32] undef
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %own = getelementptr i32, ptr addrspace(3) @lds, i32 %id
{body}
  ret void
}}
{rest}
"""
FIRST_LINE = 9
CASE = f"""source = "k.ll"
block = [128]
arg = [{{name = "out", type = "u32", count = 128}}, {{name = "in", type = "u32", data = {list(range(128))}}}]
"""
STORE = ";store i32 %r, G %to"
BARRIER = "call void @llvm.amdgcn.s.barrier()"
FENCED_BARRIER = f'fence syncscope("workgroup") release;{BARRIER};fence syncscope("workgroup") acquire'


def write_case(project, body, rest="", case=CASE):
    text = KERNEL.format(body=body.replace(";", "\n"), rest=rest)
    for word, space in ("G", 1), ("L", 3), ("P", 5):
        text = re.sub(rf"\b{word}\b", f"ptr addrspace({space})", text)
    project.write("k.ll", text)
    return project.write("case.toml", case)


def exchange(between, distance=64, manner=""):
    return (f"%other = xor i32 %id, {distance};%theirs = getelementptr i32, L @lds, i32 %other;"
            f"store {manner}i32 %x, L %own;{between};%r = load {manner}i32, L %theirs" + STORE)


# Each with its cause, and the line of the body where it shows.
UNDEFINED = {
    "load past a buffer": ("%p = getelementptr i32, G %from, i32 1;%r = load i32, G %p" + STORE,
                           "offset 512 of `in`", 1),
    "store before LDS": ("%p = getelementptr i32, L %own, i32 -1;store i32 1, L %p", "offset -4 of `lds`", 1),
    "stack overrun": ("%a = alloca [4 x i32], addrspace(5);%p = getelementptr i32, P %a, i32 %x;store i32 1, P %p",
                      "work-item 4 of workgroup 0 stores", 2),
    "misaligned": ("%p = getelementptr i8, G %in, i32 2;%r = load i32, G %p" + STORE, "misaligned", 1),
    "branch on overflow": ("%s = add nsw i32 %x, 2147483600;%c = icmp slt i32 %s, 0;br i1 %c, label %a, label %b;"
                           "a:;store i32 1, G %to;br label %b;b:", "branch on poison in work-item 48", 2),
    "switch on undef": ("%u = load i32, L %own;switch i32 %u, label %a [];a:", "branch on undef", 1),
    "division by zero": ("%r = udiv i32 7, %x" + STORE, "division by zero", 0),
    "poison pointer": ("%s = shl i32 1, %x;%m = and i32 %s, 1;%p = getelementptr i32, G %in, i32 %m;"
                       "%r = load i32, G %p" + STORE, "pointer that is poison in work-item 32", 3),
    "noundef": ("%r = load i32, G %from, !range !{i32 0, i32 9}, !noundef !{}" + STORE, "noundef is poison", 0),
    "assumption": ("%c = icmp ne i32 %x, 9;call void @llvm.assume(i1 %c)", "assumption", 1),
    "unreachable": ("%c = icmp eq i32 %x, 9;br i1 %c, label %a, label %b;a:;unreachable;b:", "unreachable", 3),
    "no barrier": (exchange(""), "data race", 2),
    "barrier with no fence": (exchange(BARRIER), "data race", 4),
    "lanes with no fence": (exchange("", distance=1), "data race", 4),
    "colliding stores": ("store i32 %x, G %out", "data race", 0),
    "lost update": ("%v = load i32, G %out;%r = add i32 %v, 1;store i32 %r, G %out", "data race", 2),
    "barrier divergence": (f"%c = trunc i32 %x to i1;br i1 %c, label %a, label %b;"
                           f"a:;{BARRIER};br label %b;b:;{BARRIER}", "barrier divergence", 6),
}


@pytest.mark.parametrize("name", UNDEFINED)
def test_undefined_behaviour_is_named_and_never_blamed(project, name):
    body, cause, line = UNDEFINED[name]
    case = write_case(project, body)
    for builds in ["check", "llc-22"], ["compare", "llc-22 -O0", "llc-22"]:
        outcome = project.run(*builds, case)
        assert (outcome.verdict, outcome.result["reference"]["outcome"]) == ("undecided", "undefined")
        assert cause in outcome.result["reason"]
        assert f".ll:{FIRST_LINE + line}: " in outcome.result["reason"]


def test_undefined_behaviour_outweighs_expected_values_but_not_a_crash(project):
    expects = CASE.replace("count = 128", f"expect = {[5] * 128}")
    case = write_case(project, UNDEFINED["colliding stores"][0], case=expects)
    assert project.run("check", "llc-22", case).verdict == "undecided"
    crashes = project.faulty_llc("ret void", "call void @llvm.amdgcn.s.wait.dscnt(i16 0) ret void")
    outcome = project.run("compare", "llc-22", crashes, case)
    assert (outcome.verdict, outcome.faults) == ("regressed", {("compiler-crash", "after")})


DEFINED = {
    "fenced barrier": exchange(FENCED_BARRIER),
    "volatile lanes": exchange("", distance=1, manner="volatile "),
    "wave fence": exchange('fence syncscope("wavefront") seq_cst', distance=1),
    "stores of one value": "store i32 7, L @lds;%r = load i32, L @lds" + STORE,
    "poison selected away": "%s = shl i32 1, %x;%c = icmp ult i32 %x, 32;%r = select i1 %c, i32 %s, i32 9" + STORE,
    "undef masked away": "%u = load i32, L %own;%h = and i32 %u, -256;%o = or i32 %h, 5;%r = and i32 %o, 7" + STORE,
    "early return before a barrier": "%c = icmp ult i32 %x, 70;br i1 %c, label %a, label %b;a:;"
                                     f"{FENCED_BARRIER};store i32 %x, G %to;br label %b;b:",
    "counter": "%old = atomicrmw add G %out, i32 %x monotonic",
    "ballots in a loop with two latches":
        "br label %head;head:;%i = phi i32 [0, %entry], [%n, %odd], [%n, %even];"
        "%sum = phi i32 [0, %entry], [%s, %odd], [%s, %even];"
        "%m = call i64 @llvm.amdgcn.ballot(i1 true);%k = call i64 @llvm.ctpop(i64 %m);%t = trunc i64 %k to i32;"
        "%s = add i32 %sum, %t;%n = add i32 %i, 1;%c = trunc i32 %x to i1;%more = icmp ult i32 %i, %x;"
        "br i1 %more, label %body, label %end;body:;br i1 %c, label %odd, label %even;"
        "odd:;store i32 1, G %to;br label %head;even:;br label %head;end:;store i32 %s, G %to",
    "swapping phis": "br label %l;l:;%a = phi i32 [%x, %entry], [%b, %l];%b = phi i32 [1, %entry], [%a, %l];"
                     "%i = phi i32 [0, %entry], [%n, %l];%n = add i32 %i, 1;%c = icmp ult i32 %i, %x;"
                     "br i1 %c, label %l, label %e;e:;store i32 %a, G %to",
    "irreducible": "%c = trunc i32 %x to i1;br i1 %c, label %a, label %b;a:;%i = phi i32 [%x, %entry], [%m, %b];"
                   "%n = add i32 %i, 3;%d = icmp ugt i32 %n, 150;br i1 %d, label %e, label %b;"
                   "b:;%j = phi i32 [%x, %entry], [%n, %a];%m = add i32 %j, 4;br label %a;e:;store i32 %n, G %to",
    "whole wave": "%c = trunc i32 %x to i1;br i1 %c, label %a, label %b;a:;"
                  "%v = call i32 @llvm.amdgcn.set.inactive(i32 %x, i32 1000);"
                  "%d = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %v, i32 273, i32 15, i32 15, i1 false);"
                  "%s = add i32 %v, %d;%r = call i32 @llvm.amdgcn.strict.wwm(i32 %s)"
                  + STORE + ";br label %b;b:",
    "buffer range": "%b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(G %in, i16 0, i64 100, i32 131072);"
                    "%o = shl i32 %id, 2;"
                    "%r = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %b, i32 %o, i32 0, i32 0)" + STORE,
    "masked": "%c = trunc i32 %x to i1;%m = insertelement <2 x i1> zeroinitializer, i1 %c, i32 0;"
              "%v = call <2 x i32> @llvm.masked.load(G align 4 %from, <2 x i1> %m, <2 x i32> poison);"
              "call void @llvm.masked.store(<2 x i32> %v, G align 4 %to, <2 x i1> %m)",
    "overlapping move": "%a = alloca [8 x i32], addrspace(5);call void @llvm.memset(P %a, i8 3, i32 32, i1 0);"
                        "store i32 %x, P %a;%b = getelementptr i8, P %a, i32 2;%n = and i32 %x, 15;"
                        "call void @llvm.memmove(P %b, P %a, i32 %n, i1 0);"
                        "call void @llvm.memcpy(G %to, P %b, i64 4, i1 0)",
    "junk from DPP that is dropped":
        "%d = call noundef i32 @llvm.amdgcn.update.dpp(i32 poison, i32 %x, i32 273, i32 15, i32 15, i1 0);"
        "%m = and i32 %id, 15;%c = icmp eq i32 %m, 0;%r = select i1 %c, i32 0, i32 %d" + STORE,
    "empty assembly": '%r = call i32 asm "", "=v,0"(i32 %x)' + STORE,
    "difference of stack addresses": "%a = alloca [200 x i8], addrspace(5);%p = getelementptr i8, P %a, i32 %x;"
                                     "%i = ptrtoint P %a to i32;%j = ptrtoint P %p to i32;%r = sub i32 %j, %i" + STORE,
}


@pytest.mark.parametrize("name", DEFINED)
def test_sound_kernels_are_compared_in_full(project, name):
    result = project.run("check", "llc-22", write_case(project, DEFINED[name])).result
    reference = result["reference"]
    assert (result["verdict"], reference["outcome"]) == ("pass", "defined"), result
    assert (reference["undefined_bytes"], reference["unsettled_bytes"]) == (0, 0)


def test_workgroups_that_wait_for_later_ones_get_their_turn(project):
    case = write_case(project, """%g = call i32 @llvm.amdgcn.workgroup.id.x();br label %wait;wait:
        %turn = load atomic i32, G %out acquire, align 4;%mine = sub i32 2, %g;%go = icmp eq i32 %turn, %mine
        br i1 %go, label %work, label %wait;work:
        %p = getelementptr i32, G %out, i32 1;%v = load i32, G %p;%t = mul i32 %v, 10;%r = add i32 %t, %g
        store i32 %r, G %p
        %old = atomicrmw add G %out, i32 1 release""", case=CASE.replace("block = [128]", "grid = [3]\nblock = [1]"))
    result = project.run("check", "llc-22", case).result
    reference = result["reference"]
    assert (result["verdict"], reference["outcome"], reference["unsettled_bytes"]) == ("pass", "defined", 0)


def test_volatile_vectors_that_overlap_between_lanes_have_no_one_result(project):
    case = write_case(project, "%m = and i32 %id, 1;%p = getelementptr i32, G %out, i32 %m;"
                               "store volatile <2 x i32> <i32 1, i32 2>, G %p, align 4",
                      case=CASE.replace("[128]", "[2]"))
    assert project.run("check", "llc-22", case).verdict != "wrong"


def test_the_reference_says_who_is_wrong(project):
    case = write_case(project, "%r = mul i32 %x, 3" + STORE)
    faulty = project.faulty_llc("mul i32", "add i32")
    for builds, verdict in [(["check", faulty], "wrong"), (["compare", "llc-22", faulty], "regressed"),
                            (["compare", faulty, "llc-22"], "fixed"), (["compare", faulty, faulty], "wrong")]:
        assert project.run(*builds, case).verdict == verdict
    assert "reference 0x00000000, found 0x00000003" in project.run("check", faulty, case).stdout
    assert project.run("run", faulty, case).result["reference"] is None
    assert project.run("compare", "llc-22", faulty, case, "--reference-steps", "0").verdict == "differs"
    over_budget = project.run("compare", "llc-22", faulty, case, "--reference-steps", "3")
    assert (over_budget.verdict, over_budget.result["reference"]["outcome"]) == ("differs", "step-limit")


@pytest.mark.parametrize("old, new, kind", [("%out, i32 %id", "%out, i32 999", "out-of-bounds"),
                                            ("@lds, i32 %id", "@lds, i32 0", "undefined-lane")])
def test_a_shared_fault_in_a_cleared_kernel_is_wrong(project, old, new, kind):
    case = write_case(project, exchange(FENCED_BARRIER))
    faulty = project.faulty_llc(old, new)
    outcome = project.run("compare", faulty, faulty, case)
    assert outcome.verdict == "wrong" and outcome.findings(kind)


def test_undefined_bytes_are_not_compared_but_their_neighbours_are(project):
    case = write_case(project, "%b = trunc i32 %x to i8;%u = load i16, L %own;%f = freeze i16 %u;"
                      "%s = insertvalue {i8, i16} poison, i8 %b, 0;%t = insertvalue {i8, i16} %s, i16 %f, 1;"
                      "store {i8, i16} %t, G %to")
    result = project.run("compare", "llc-22 -O0", "llc-22", case).result
    assert (result["verdict"], result["reference"]["undefined_bytes"]) == ("pass", 3 * 128)
    assert project.run("check", project.faulty_llc("trunc i32 %x to i8", "add i8 0, 0"), case).verdict == "wrong"


ROUNDING_ERROR = ("%f = uitofp i32 %x to float;%a = fadd float %f, 0x3FB99999A0000000;%p = fmul contract float %a, %a;"
                  "%h = fmul float %a, %a;%n = fneg float %h;%e = fadd contract float %p, %n;")


@pytest.mark.parametrize("body, old, new", [
    (ROUNDING_ERROR + "%c = fcmp ogt float %e, 0.0;%r = zext i1 %c to i32" + STORE, "fcmp ogt", "fcmp oge"),
    (ROUNDING_ERROR + "%c = fcmp ogt float %e, 0.0;br i1 %c, label %y, label %z;y:;store i32 1, G %to;br label %z;z:",
     "fcmp ogt", "fcmp oge"),
    ("%r = atomicrmw add G %in, i32 1 monotonic" + STORE, "store i32 %r", "store i32 7"),
])
def test_what_rounding_or_order_decides_raises_no_alarm(project, body, old, new):
    case = write_case(project, FENCED_BARRIER + ";" + body)
    outcome = project.run("compare", "llc-22", project.faulty_llc(old, new), case)
    assert (outcome.verdict, outcome.findings()) == ("undecided", [])
    assert outcome.result["reason_code"] == "builds-may-differ"


@pytest.mark.parametrize("body, cause", [
    ('%r = call i32 asm "v_ffbl_b32 $0, $1", "=v,v"(i32 %x)' + STORE, "inline assembly, at k.ll:9"),
    ("%t = call i64 @llvm.amdgcn.s.getpc();store i32 %x, G %to", "llvm.amdgcn.s.getpc"),
])
def test_what_is_not_known_is_named_and_the_builds_are_still_compared(project, body, cause):
    outcome = project.run("compare", "llc-19", "llc-22", write_case(project, body))
    assert (outcome.verdict, outcome.result["reference"]["outcome"]) == ("pass", "unknown")
    assert cause in outcome.stdout


def test_a_kernels_own_trap_or_endless_loop_is_no_fault(project):
    for body, cause in ("call void @llvm.trap()", "traps"), ("br label %l;l:;br label %l;dead:", "kernel's own"):
        outcome = project.run("check", "llc-22", write_case(project, body), "--reference-steps", "10000")
        assert outcome.verdict == "undecided" and cause in outcome.result["reason"]


def test_front_ends_that_read_a_source_differently_differ(project):
    project.write("k.cl", "kernel void k(global int* out) { out[get_local_id(0)] = VALUE; }")
    case = project.write("case.toml", 'source = "k.cl"\narg = [{type = "i32", count = 64}]')
    assert project.run("compare", "clang-22 -DVALUE=1", "clang-22 -DVALUE=2", case).verdict == "differs"


def test_known_miscompiles_are_blamed_without_expected_values(project):
    judged = 0
    for known in sorted((ROOT / "kernels/miscompiles").glob("*/known.json")):
        facts = json.loads(known.read_text())
        bad, good = ([f"llc-{one}" for one in facts[key] if shutil.which(f"llc-{one}")] for key in ("bad", "good"))
        if not (bad and good and "mismatch" in facts["findings"]):
            continue
        case = shutil.copytree(known.parent, project.folder / known.parent.name) / "case.toml"
        case.write_text(re.sub(r"(?m)^expect = .*", "", case.read_text()))
        assert project.run("compare", good[0], bad[0], case).verdict == "regressed", case
        assert project.run("compare", bad[0], good[0], case).verdict == "fixed", case
        judged += 1
    assert judged >= 5


def test_an_index_that_reaches_another_variable_is_the_kernels_fault(project):
    tables = "".join(f"@g{n} = addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 {n}]\n" for n in range(3))
    project.write("k.ll", tables + """
        define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) {
          %at = getelementptr inbounds [4 x i32], ptr addrspace(4) @g0, i32 0, i32 %i
          %x = load i32, ptr addrspace(4) %at
          store i32 %x, ptr addrspace(1) %out
          ret void
        }""")
    # The IR interpreter keeps its variables 2^30 bytes apart.
    project.write("case.toml", 'source = "k.ll"\narg = [{type = "u32", count = 1}, {type = "u32", value = 268435456}]')
    outcome = project.run("check", "llc-22", "case.toml")
    assert (outcome.verdict, outcome.result["reference"]["outcome"]) == ("undecided", "undefined")


@pytest.mark.parametrize("target, flags", [("gfx803", 0x27fac), ("gfx900", 0x27fac), ("gfx1100", 0x31016fac)])
def test_the_records_of_a_strided_buffer_count_as_on_the_target(project, target, flags):
    project.write("k.ll", f"""
        define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) noalias %in) {{
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 4, i64 40,
                                                                              i32 {flags})
          %x = call i32 @llvm.amdgcn.struct.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %lane, i32 0, i32 0,
                                                                i32 0)
          %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
          store i32 %x, ptr addrspace(1) %to
          ret void
        }}""")
    case = project.write("case.toml", f'source = "k.ll"\n{OUT}{IN}')
    assert project.run("check", "llc-22", case, "--target", target).verdict == "pass"
