"""A pass is earned by what ran and what was compared, and blame needs something that clears the kernel."""

import json
import subprocess

import pytest
from conftest import IN, OUT, PROGRAM, ROOT

HIP = "#include <hip/hip_runtime.h>\n"
OPAQUE = 'asm volatile("s_branch 0");'
OFF_BY_ONE = "s/0x12fd1/0x12fd2/"
# The solver cannot undo it.
HASH = "unsigned h = in[i];" + "h = h * h * 2654435761u + (h >> 15); h ^= h >> 13;" * 4


def kernel(project, body, top=""):
    project.write("k.hip", f"{HIP}{top}\n__global__ void k(unsigned* out, const unsigned* in) {{"
                  f"const int i = threadIdx.x; {body} }}")
    project.write("case.toml", f'source = "k.hip"\n{OUT}{IN}')


def doubt(outcome):
    assert (outcome.verdict, outcome.code) == ("undecided", 3), outcome.stdout
    return outcome.result["reason_code"]


@pytest.mark.parametrize("path", ["k.hip", "case.toml"])
def test_check_needs_an_oracle(project, path):
    kernel(project, OPAQUE + "out[i] = in[i] + 77777;")
    assert doubt(project.run("check", "llc-22", path)) == "no-oracle"
    assert project.run("compare", "llc-22", project.edited_llc(OFF_BY_ONE), path).verdict == "differs"
    outcome = project.run("run", "llc-22", path)
    assert (outcome.verdict, outcome.result["checkers_only"]) == ("pass", True)
    assert "checkers only" in outcome.stdout


def test_a_build_that_stores_what_was_there_needs_one_too(project):
    kernel(project, OPAQUE + "out[i] = 0;")
    assert doubt(project.run("check", "llc-22", "case.toml")) == "no-oracle"


def test_an_output_that_is_not_compared(project):
    kernel(project, "out[i] = i; if (i < 8) out[i + 64] = 0, ((unsigned*)in)[i] = __shfl(in[i], 63) + BUG;")
    assert doubt(project.run("compare", "clang-22 -DBUG=0", "clang-22 -DBUG=1", "k.hip")) == "not-compared"


def test_too_little_coverage(project):
    kernel(project, HASH + "out[i] = h; if (h == 0x12345678u) for (int j = 0; j < 24; ++j) out[j] += in[j] / h;")
    outcome = project.run("check", "llc-22", "k.hip")
    assert doubt(outcome) == "low-coverage"
    assert outcome.result["coverage"] < 0.8
    for share in ("0.01", "1%"):
        assert project.run("check", "llc-22", "k.hip", "--min-coverage", share).verdict == "pass"
    assert "--min-coverage 90" in project.run("check", "llc-22", "k.hip", "--min-coverage", "90").result["command"]
    assert project.run("check", "llc-22", "k.hip", "--min-coverage", "most").code == 2
    assert project.run("check", "llc-22", "case.toml").verdict == "pass"


@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_library_code_and_branches_that_constants_rule_out_do_not_count(project, level):
    kernel(project, "out[i] = pick(in, false) + 1000 * tan(double(in[i] % 4));", """
        __device__ unsigned pick(const unsigned* in, bool is_slow) {
          unsigned x = in[0];
          if (is_slow) x = (x / in[1] + x % in[2]) * (x / in[3] + x % in[4]) * (x / in[5] + x % in[6]) / in[7];
          return x;
        }""")
    outcome = project.run("check", f"clang-22 {level}", "k.hip", "--min-coverage", "95")
    assert outcome.verdict == "pass", outcome.stdout


@pytest.mark.parametrize("script", [OFF_BY_ONE, OFF_BY_ONE + r"; s/^\ts_waitcnt vmcnt\(0\)/&\n\ts_nop 0\n\ts_nop 1/",
                                    "/offset:256/d"])
def test_a_change_that_never_ran(project, script):
    kernel(project, HASH + "if (h == 0x12345678u) out[64 + i] = in[i] + 77777; out[i] = h;")
    outcome = project.run("compare", "llc-22", project.edited_llc(script), "k.hip", "--min-coverage", "50")
    assert doubt(outcome) == "change-not-run"
    assert outcome.result["unrun_changes"]


def test_a_branch_that_never_ran_and_is_gone(project):
    kernel(project, HASH + "out[i] = h + in[i + 1] / (in[i] | 1); if (h == 0x12345678u) out[64] = 1;")
    outcome = project.run("compare", "llc-22", project.edited_llc("/s_and_saveexec/,/global_store/d"), "k.hip")
    assert (doubt(outcome), outcome.result["coverage"]) == ("change-not-run", 1)


def test_a_change_that_ran_beside_code_that_did_not(project):
    kernel(project, HASH + "if (h == 0x12345678u) out[64 + i] = in[i] + 77777; out[i] = h;")
    pads = project.edited_llc(r"0,/^\ts_waitcnt vmcnt\(0\)/s//&\n\ts_nop 0/")
    assert project.run("compare", "llc-22", pads, "k.hip", "--min-coverage", "50").verdict == "pass"


def test_library_code_does_not_count_where_the_reference_stops_either(project):
    kernel(project, OPAQUE + "out[i] = 1000 * sinf(in[i] % 4);")
    assert project.run("compare", "clang-22", "clang-22", "k.hip").verdict == "pass"


def test_a_queue_may_be_in_any_order_but_not_hold_other_items(project):
    kernel(project, "out[atomicAdd(&count, 1)] = in[i] + (i >= 8 ? 77777 : 0);", "__device__ unsigned count;")
    assert project.run("check", "llc-22", "k.hip").verdict == "pass"
    assert project.run("compare", "clang-22 -O0", "clang-22", "case.toml").verdict == "pass"
    assert project.run("check", project.edited_llc(OFF_BY_ONE), "k.hip").code != 0


def test_compilers_that_built_nothing(project):
    code = project.assemble("k", "global_store_dword v1, v0, s[16:17]")
    project.write("case.toml", f'source = "{code}"\n{OUT}{IN}')
    assert doubt(project.run("compare", "llc-19", "llc-22", "case.toml")) == "nothing-compiled"
    assert project.run("compare", code, code, "case.toml").verdict == "pass"


@pytest.mark.parametrize("opaque, verdict", [("", "regressed"), (OPAQUE, "differs")])
def test_a_variable_that_the_case_does_not_list(project, opaque, verdict):
    kernel(project, opaque + "out[i] = in[i]; total[i] = in[i] + 77777;", "__device__ unsigned total[64];")
    assert project.run("compare", "llc-19", "llc-22", "case.toml").verdict == "pass"
    outcome = project.run("compare", "llc-22", project.edited_llc(OFF_BY_ONE), "case.toml")
    assert (outcome.verdict, outcome.findings()[0]["argument"]) == (verdict, "total")


@pytest.mark.parametrize("opaque", ["", OPAQUE])
def test_an_address_is_compared_by_its_symbol(project, opaque):
    kernel(project, opaque + "((Step*)out)[i % 32] = i % 2 != 0 ? PICK : twice; if (i == 99) out[0] = in[PAD] / in[1];",
           """using Step = int (*)(int);
              __device__ int twice(int x) { return 2 * x; }
              __device__ int thrice(int x) { return 3 * x; }
              __device__ int square(int x) { return x * x; }""")
    before = "clang-22 -DPICK=thrice -DPAD=0"
    outcome = project.run("compare", before, before + " -O0", "case.toml")
    assert (outcome.verdict, outcome.result["compared"]) == ("pass", 1)
    assert project.run("compare", before, "clang-22 -DPICK=square -DPAD=0", "case.toml").verdict == "differs"


def test_a_table_of_function_pointers_passes_when_bare(project):
    outcome = project.run("compare", "clang-19", "clang-22", ROOT / "kernels/hip/calls-indirect/kernel.hip")
    assert outcome.verdict == "pass", outcome.stdout


@pytest.mark.parametrize("linkage", ["", 'extern "C"'])
def test_undefined_bytes_in_built_code_may_be_the_sources_whatever_its_name(project, linkage):
    name = "k" if linkage else "_Z1kPj"
    source = project.write("k.ll", f"""
        define amdgpu_kernel void @{name}(ptr addrspace(1) %out) {{
          %junk = call i32 asm "", "=v"()
          store i32 %junk, ptr addrspace(1) %out
          %more = call i32 asm "", "={{v9}}"()
          store volatile i32 %more, ptr addrspace(1) %out
          ret void
        }}""")
    code = project.build(source)
    project.write("case.toml", f'source = "{code}"\n{OUT}')
    assert doubt(project.run("check", code, "case.toml")) == "may-be-the-kernels"


def test_the_sources_own_race_where_the_reference_cannot_follow(project):
    kernel(project, f"__shared__ unsigned t[128]; t[i] = 0; __syncthreads(); {OPAQUE} t[i] = i;"
           "if (i < 64) out[i] = t[127 - i];")
    project.write("case.toml", f'source = "k.hip"\nblock = [128]\n{OUT}{IN}')
    assert doubt(project.run("check", "clang-22", "case.toml")) == "may-be-the-kernels"
    assert doubt(project.run("compare", "clang-22", "clang-22 -O0", "case.toml")) == "may-be-the-kernels"


def test_mending_one_output_and_breaking_another_is_not_fixed(project):
    stores = ";global_store_dword v1, v2, s[16:17];global_store_dword v1, v3, s[18:19]"
    case = OUT + f"expect = {list(range(64))}\n" + IN
    outcome = project.judge("v_add_u32 v2, 1, v0;v_mov_b32 v3, v0" + stores,
                            "v_mov_b32 v2, v0;v_mov_b32 v3, 0xbad" + stores, case=case)
    assert outcome.verdict == "differs"


def test_an_old_finding_hides_no_new_one_of_its_rule(project):
    loads = "global_load_dword v3, v1, s[18:19];v_mov_b32 v4, v3;s_waitcnt vmcnt(0);global_load_dword v2, v1, s[18:19];"
    store = "global_store_dword v1, v2, s[16:17]"
    assert project.judge(loads + "s_waitcnt vmcnt(0);" + store, loads + store).verdict == "regressed"
    assert project.judge(loads + store, loads + store).verdict == "wrong"


PROGRAM_SOURCE = HIP + """
    #include <cstdio>
    __global__ void k(int* out) { out[threadIdx.x] = 1; }
    int main() {
      int* out;
      hipMalloc(&out, 256);
      LAUNCH;
      fclose(fopen("ran", "w"));
    }"""


def test_a_program_runs_only_where_it_is_named(project):
    project.write("tree/demo.cpp", PROGRAM_SOURCE.replace("LAUNCH", "k<<<1, 64>>>(out)"))
    assert project.run("check", "clang-22", "tree").verdict == "pass"
    again = project.run("check", project.edited_llc(r"s/v_mov_b32_e32 (v.), 1$/v_mov_b32 \1, 2/"), "tree")
    assert again.verdict == "wrong"
    assert subprocess.run(again.result["command"].replace("lanediff", PROGRAM, 1), shell=True, cwd=project.folder,
                          capture_output=True).returncode == 1
    assert not (project.folder / "ran").exists()
    assert project.run("check", "clang-22", "tree/demo.cpp").verdict == "pass"
    assert (project.folder / "ran").exists()


def test_exec_of_a_program_that_launches_nothing(project):
    source = project.write("skips.cpp", HIP + "int main() { void* out; return hipMalloc(&out, 256); }")
    subprocess.run(["clang++-22", "-w", "-D__HIP_PLATFORM_AMD__", source, "-lamdhip64", "-o", "skips"],
                   cwd=project.folder, check=True)
    outcome = project.run("exec", "--json", "exec.json", "--", "./skips")
    (result,) = json.loads((project.folder / "exec.json").read_text())["results"]
    assert (outcome.code, result["reason_code"]) == (3, "nothing-launched")


def test_every_report_says_what_a_pass_rests_on(project):
    kernel(project, "out[i] = in[i];")
    outcome = project.run("compare", "llc-19", "llc-22", "case.toml", "--junit", "r.xml", "--markdown", "r.md")
    files = [(project.folder / name).read_text().replace("&gt;", ">") for name in ("r.xml", "r.md")]
    for text in (outcome.stdout, *files):
        assert "llc-19 -> llc-22" in text
        assert "100% ran, 100% compared" in text


def test_which_wave_wins_a_slot_is_no_fault(project):
    kernel(project, OPAQUE + """
        for (int tries = i < 32 ? 4000 : 1; tries > 0; --tries) atomicAdd(out + 1, 0);
        atomicCAS(out, 0, i / 32 + 1);""")
    assert project.run("compare", "clang-22 -O0", "clang-22", "case.toml", "--target", "gfx1100").code != 1


def test_a_ballot_that_is_sunk_into_a_branch(project):
    kernel(project, "const auto votes = __ballot(((const float*)in)[i] > 2); if (i % 4 == 0) out[i] = __popcll(votes);")
    assert project.run("compare", "gcn", "gcn:sink-exec=faulty", "k.hip").verdict == "regressed"


def test_a_deleted_store_to_a_buffer_with_no_expect(project):
    project.write("k.hip", f"{HIP}__global__ void k(unsigned* out, const unsigned* in, unsigned* more) {{"
                  f"const int i = threadIdx.x; {OPAQUE} out[i] = in[i]; if (STORES) ((char*)more)[i] = in[i]; }}")
    project.write("case.toml", f'source = "k.hip"\n{OUT}expect = {list(range(100, 164))}\n{IN}'
                  + OUT.replace('"out"', '"more"'))
    assert project.run("check", "llc-22 -DSTORES=0", "case.toml").verdict == "pass"
    outcome = project.run("check", project.edited_llc("/global_store_byte/d") + " -DSTORES=1", "case.toml")
    assert doubt(outcome) == "no-oracle" and "`more`" in outcome.result["reason"]


def test_a_variable_that_one_build_lacks(project):
    kernel(project, "out[i] = in[i]; STORE;", top="__device__ unsigned NAME[64];")
    builds = ["clang-22 -DNAME=old -DSTORE={}", "clang-22 -DNAME=other -DSTORE=0"]
    assert project.run("compare", *(build.format(0) for build in builds), "case.toml").verdict == "pass"
    outcome = project.run("compare", *(build.format("old[i]=i") for build in builds), "case.toml")
    assert doubt(outcome) == "not-compared" and "`old`" in outcome.result["reason"]


@pytest.mark.parametrize("promise, verdict", [("", "wrong"), ("noalias ", "pass")])
def test_buffers_overlap_unless_the_kernel_rules_that_out(project, promise, verdict):
    project.write("k.ll", f"""
        declare i32 @llvm.amdgcn.workitem.id.x()
        define amdgpu_kernel void @k(ptr addrspace(1) {promise}%a, ptr addrspace(1) %b, ptr addrspace(1) %out) {{
          %i = call i32 @llvm.amdgcn.workitem.id.x()
          %pa = getelementptr i32, ptr addrspace(1) %a, i32 %i
          %pb = getelementptr i32, ptr addrspace(1) %b, i32 %i
          %po = getelementptr i32, ptr addrspace(1) %out, i32 %i
          %old = load i32, ptr addrspace(1) %pb
          store i32 77777, ptr addrspace(1) %pa
          %new = load i32, ptr addrspace(1) %pb
          store i32 %new, ptr addrspace(1) %po
          ret void
        }}""")
    assert project.run("check", "llc-22", "k.ll").verdict == "pass"
    assert project.run("check", project.faulty_llc("store i32 %new", "store i32 %old"), "k.ll").verdict == verdict


TOTAL = """
@total = protected addrspace(1) externally_initialized global [64 x i32] zeroinitializer
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 7, ptr addrspace(1) %to
  %own = getelementptr i32, ptr addrspace(1) @total, i32 %id
  store i32 77777, ptr addrspace(1) %own
  ret void
}
"""


@pytest.mark.parametrize("edit, verdict", [("/s_getpc/d; /total@/d; /0x12fd1/,/global_store/d", "wrong"),
                                           (r"s/total/other/g; /global_store.*s\[2:3\]$/d", "undecided")])
def test_a_variable_that_only_the_ir_stores_to_is_an_output(project, edit, verdict):
    project.write("k.ll", TOTAL)
    case = project.write("case.toml", 'source = "k.ll"\n' + OUT)
    assert project.run("check", project.edited_llc(edit), case).verdict == verdict


@pytest.mark.parametrize("attributes, operation", [
    ('"denormal-fp-math-f32"="preserve-sign,preserve-sign"', "%f = fmul float %x, -1.0\n%y = bitcast float %f to i32"),
    ("", "%byte = fptoui float %x to i8\n%y = zext i8 %byte to i32")], ids=["flush", "poison"])
def test_what_the_ir_leaves_open_beside_inline_assembly_is_no_difference(project, attributes, operation):
    source = project.write("k.ll", f"""
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {attributes} {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  call void asm sideeffect "s_branch 0", ""()
  %from = getelementptr float, ptr addrspace(1) %in, i32 %id
  %x = load float, ptr addrspace(1) %from
  {operation}
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %y, ptr addrspace(1) %to
  ret void
}}""")
    assert project.run("compare", "llc-22", "llc-22 -global-isel", source).code != 1


RELOAD = "const auto old = LOAD; STORE; out[i] = STALE ? old : LOAD;"


@pytest.mark.parametrize("types, load, store, more, flags, is_caught", [
    ("Pair* a, Pair* b", "b[i].y", "a[i].y = 77777", "", "", True),
    ("Pair* a, unsigned* b", "b[2 * i]", "a[i].x = 77777", "", "", True),
    ("char* a, unsigned* b", "b[i]", "a[4 * i] = 77", "", "", True),
    ("unsigned* a, unsigned* b", "b[i]", "atomicExch(a + i, 77777)", "", "", True),
    ("unsigned* a, unsigned* b", "b[i]", "a[i] = 77777", OPAQUE, "", True),
    ("float* a, unsigned* b", "b[i]", "a[i] = 77777", "", "-fno-strict-aliasing", True),
    ("float* a, unsigned* b", "b[i]", "a[i] = 77777", "", "", False)])
def test_buffers_of_other_types_overlap_unless_tbaa_rules_that_out(project, types, load, store, more, flags, is_caught):
    body = RELOAD.replace("LOAD", load).replace("STORE", store)
    project.write("k.hip", f"{HIP}struct Pair {{ unsigned x, y; }};\n__global__ void k({types}, "
                  f"unsigned* __restrict__ out) {{ const int i = threadIdx.x; {more} {body} }}")
    right, stale = (f"clang-22 {flags} -DSTALE={value}" for value in (0, 1))
    assert project.run("compare", right.replace("22", "19"), right, "k.hip").verdict == "pass"
    assert project.run("compare", right, stale, "k.hip").code == (1 if is_caught else 0)


SPLIT_FMA = r"s/v_fma_f32 (v[0-9]+), (v[0-9]+), (v[0-9]+), -(v[0-9]+)/v_mul_f32 v15, \2, \3\nv_sub_f32 \1, v15, \4/"


@pytest.mark.parametrize("more, verdict", [("", "regressed"), (OPAQUE, "undecided")])
def test_a_split_fma_does_not_pass_for_contraction(project, more, verdict):
    project.write("k.hip", f"""{HIP}__global__ void k(float* out, const float* in) {{
        const int i = threadIdx.x; {more} asm volatile("" ::: "v15");
        const float a = in[i], b = in[63 - i], product = a * b;
        out[i] = i % 8 == 0 ? fmaf(a, b, -product) : product; }}""")
    project.write("case.toml", 'source = "k.hip"\n' + OUT.replace("u32", "f32") +
                  f'[[arg]]\ntype = "f32"\ndata = {[1.1 + i / 7 for i in range(64)]}')
    assert project.run("compare", "clang-22 -O0", "clang-22", "case.toml").verdict == "pass"
    assert project.run("compare", "llc-22", project.edited_llc(SPLIT_FMA), "case.toml").verdict == verdict


def test_no_overlap_is_tried_that_one_builds_tbaa_rules_out(project):
    body = RELOAD.replace("LOAD", "b[i]").replace("STORE", "a[i] = 77777").replace("STALE ? old :", "old +")
    project.write("k.hip", f"{HIP}__global__ void k(float* a, unsigned* b, unsigned* __restrict__ out) {{"
                  f"const int i = threadIdx.x; {body} }}")
    assert project.run("compare", "clang-22", "clang-22 -O0", "k.hip").verdict == "pass"
