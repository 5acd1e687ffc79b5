"""Faults that show on so few inputs that only the solver finds one."""

import pytest

# The body has %a and %b from each lane and %u and %v for all, and defines %r. T is their type.
KERNEL = """\
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %as,
                             ptr addrspace(1) noalias %bs, {T} %u, {T} %v) {{
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at.a = getelementptr {T}, ptr addrspace(1) %as, i32 %lane
  %at.b = getelementptr {T}, ptr addrspace(1) %bs, i32 %lane
  %a = load {T}, ptr addrspace(1) %at.a
  %b = load {T}, ptr addrspace(1) %at.b
  {body}
  %to = getelementptr {T}, ptr addrspace(1) %out, i32 %lane
  store {T} %r, ptr addrspace(1) %to
  ret void
}}
"""


def bound(number, x="%a", y="%b", predicate="slt"):
    return (f"%m = mul T {x}, 91; %s = add T %m, {y}; %c = icmp {predicate} T %s, {number};"
            "%r = select i1 %c, T %a, T 5")


def loop(step, test):
    return (f"br label %loop; loop:; %i = phi T [0, %entry], [%j, %loop]; %x = phi T [%a, %entry], [%y, %loop];"
            f"%n = phi T [0, %entry], [%r, %loop]; {step}; %c = {test}; %z = zext i1 %c to T; %r = add T %n, %z;"
            "%j = add T %i, 1; %more = icmp ult T %j, 5; br i1 %more, label %loop, label %done; done:")


FAULTS = {
    "bound-i8": ("i8", "%m = mul T %a, 91; %s = xor T %m, %b; %c = icmp ult T %s, 173; %e = icmp eq T %b, 57;"
                       "%both = and i1 %c, %e; %r = zext i1 %both to T", "icmp ult", "icmp ule"),
    "bound-i16": ("i16", bound(21345), "icmp slt", "icmp sle"),
    "bound-i32": ("i32", bound(7654321), "icmp slt", "icmp sle"),
    "bound-i64": ("i64", bound(0x123456789abcd, predicate="ugt"), "icmp ugt", "icmp uge"),
    "bound-i48": ("i48", bound(2**40 + 12345), "icmp slt", "icmp sle"),
    "two-computed": ("i32", "%m = mul T %a, 40503; %s = add T %b, 991177; %c = icmp ult T %m, %s;"
                            "%r = zext i1 %c to T", "icmp ult", "icmp ule"),
    "carry": ("i32", "%m = mul T %a, 77; %x = xor T %b, 19088743; %s = add T %m, %x; %c = icmp ult T %s, %m;"
                     "%r = zext i1 %c to T", "icmp ult i32 %s, %m", "icmp ule i32 %s, %m"),
    "count-of-zero": ("i32", "%m = mul T %a, 12345; %s = sub T %m, 777777; %n = call T @llvm.ctlz(T %s, i1 false);"
                             "%r = and T %n, 63", "%n, 63", "%n, 31"),
    "count-of-zero-i64": ("i64", "%s = xor T %a, %b; %t = add T %s, 987654321987;"
                                 "%n = call T @llvm.cttz(T %t, i1 false); %r = and T %n, 127", "%n, 127", "%n, 63"),
    "saturation": ("i32", "%m = mul T %a, 91; %s = add T %m, %b; %h = call T @llvm.umin(T %s, T 1000003);"
                          "%c = icmp eq T %s, 1000002; %r = select i1 %c, T 7, T %h", "%s, 1000002", "%s, 1000001"),
    "exact-multiple": ("i32", "%s = add T %a, 4099; %x = or T %s, 1073741824; %y = sub T %x, 0;"
                              "%r = udiv T %y, 1000003", "%x, 0", "%x, 1"),
    "branch-on-a-hash": ("i32", "%m = mul T %a, -1640531535; %h = lshr T %m, 15; %x = xor T %m, %h;"
                                "%c = icmp eq T %x, 305419896; br i1 %c, label %rare, label %done; rare:;"
                                "store volatile T 77777, ptr addrspace(1) %at.b; br label %done; done:;"
                                "%r = add T %x, 1", "77777", "77778"),
    "float-bound": ("float", "%m = fmul T %a, 3.0; %s = fadd T %m, %b; %c = fcmp olt T %s, 1234.5625;"
                             "%r = select i1 %c, T 1.0, T 2.0", "fcmp olt", "fcmp ole"),
    "double-bound": ("double", "%s = fadd T %a, 17.25; %c = fcmp ogt T %s, 98765.4375;"
                               "%r = select i1 %c, T 1.0, T 2.0", "fcmp ogt", "fcmp oge"),
    "half-bound": ("half", "%s = fsub T %a, 17.25; %c = fcmp olt T %s, 613.0; %r = select i1 %c, T 1.0, T 2.0",
                   "fcmp olt", "fcmp ole"),
    "rounding-tie": ("double", "%s = fadd T %a, 0x3FD3333333400000; %r = call T @llvm.roundeven.f64(T %s)",
                     "llvm.roundeven", "llvm.round"),
    "uniform-i16": ("i16", bound(21345, "%u", "%v"), "icmp slt", "icmp sle"),
    "uniform-i32": ("i32", bound(7654321, "%u", "%v"), "icmp slt", "icmp sle"),
    "uniform-i64": ("i64", bound(0x123456789abcd, "%u", "%v", "ult"), "icmp ult", "icmp ule"),
    "uniform-float": ("float", "%s = fadd T %u, 17.25; %c = fcmp olt T %s, 1234.5625; %r = select i1 %c, T %a, T 2.0",
                      "fcmp olt", "fcmp ole"),
    "uniform-and-lane": ("i32", bound(7654321, "%u", "%b"), "icmp slt", "icmp sle"),
    "uniform-double": ("double", "%m = fmul T %u, 5.0; %c = fcmp ogt T %m, 49382.8125; %r = select i1 %c, T %a, T 0.75",
                       "fcmp ogt", "fcmp oge"),
    "two-conditions": ("i32", "%m = mul T %a, 91; %c = icmp ult T %m, 7654321; %x = xor T %b, 99991;"
                              "%s = mul T %x, 13; %e = icmp eq T %s, 1299883; %both = select i1 %e, i1 %c, i1 false;"
                              "%r = zext i1 %both to T", "icmp ult", "icmp ule"),
    "loop-bound-i16": ("i16", loop("%m = mul T %x, 33; %y = add T %m, %b", "icmp sgt T %y, 12345"),
                       "icmp sgt", "icmp sge"),
    "loop-bound": ("i32", loop("%m = mul T %x, 33; %y = add T %m, %b", "icmp sgt T %y, 123456789"),
                   "icmp sgt", "icmp sge"),
    "loop-bound-i64": ("i64", loop("%y = add T %x, 1000000007", "icmp slt T %y, 555555555555555"),
                       "icmp slt", "icmp sle"),
    "loop-uniform": ("i32", loop("%m = mul T %i, 1009; %y = add T %m, %u", "icmp sgt T %y, 87654321"),
                     "icmp sgt", "icmp sge"),
}


def write_kernel(project, kind, body):
    lines = body.replace(";", "\n").replace(" T ", f" {kind} ").replace("(T ", f"({kind} ")
    return project.write("k.ll", KERNEL.format(T=kind, body=(lines + "\n").replace(" T\n", f" {kind}\n")))


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_on_few_inputs_is_caught(project, name):
    kind, body, old, new = FAULTS[name]
    kernel = write_kernel(project, kind, body)
    outcome = project.run("compare", "llc-22", project.faulty_llc(old, new), kernel)
    assert outcome.verdict == "regressed", outcome.stdout
    assert outcome.faults == {("mismatch", "after")}
    assert project.run("check", "llc-22", kernel).verdict == "pass"


def test_an_edge_that_only_the_machine_code_has_is_found(project):
    kernel = write_kernel(project, "i32", "%m = mul T %a, 91; %r = add T %m, %b")
    llc = project.edited_llc(r"s/^\s*global_store_dword (v[0-9]+), (v[0-9]+),.*/"
                             r"v_cmp_ne_u32 vcc, 0x1234567, \2\nv_cndmask_b32 \2, 0, \2, vcc\n&/")
    assert project.run("compare", "llc-22", llc, kernel, "--target", "gfx900").verdict == "regressed"


def test_the_same_launch_is_found_each_time(project):
    kernel = write_kernel(project, "i32", bound(7654321))
    llc = project.faulty_llc("icmp slt", "icmp sle")
    first, second = (project.run("compare", "llc-22", llc, kernel, "--jobs", jobs).findings() for jobs in (1, 2))
    assert first and first == second


def test_code_that_cannot_run_leaves_the_coverage(project):
    stores = "".join(f"store volatile T {n}, ptr addrspace(1) %at.b;" for n in range(100, 140))
    body = ("%m = mul T %a, %a; %low = and T %m, 7; %c = icmp eq T %low, 5; br i1 %c, label %rare, label %done;"
            f"rare:; {stores} br label %done; done:; %r = add T %m, %b")
    # No square leaves 5 when divided by 8.
    outcome = project.run("check", "llc-22", write_kernel(project, "i32", body))
    assert (outcome.verdict, outcome.result["coverage"]) == ("pass", 1), outcome.stdout
