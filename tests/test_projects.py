"""Whole projects, from compile_commands.json."""

import json

import pytest

# With no HIP headers it compiles in a moment.
SMALL = """
#include "factor.h"
#define KERNEL __attribute__((global)) void
template <class T> KERNEL scale(T* const* rows, int n) {
  int i = __builtin_amdgcn_workitem_id_x();
  if (i < n) rows[__builtin_amdgcn_workgroup_id_x()][i] *= FACTOR;
}
template KERNEL scale<int>(int* const*, int);
template KERNEL scale<float>(float* const*, int);
#if __clang_major__ > 19
KERNEL newcomer(int* out) { *out = 1; }
#endif
typedef short pair __attribute__((ext_vector_type(2)));
extern "C" KERNEL guarded(pair* out, unsigned key) {
  out[__builtin_amdgcn_workitem_id_x()] += key * key * key == 27000000u ? pair{2, 2} : pair{4, 4};
}
"""
BARE = "-nogpuinc -nogpulib"

ROCPRIM = """
#include <hip/hip_runtime.h>
#include <rocprim/block/block_reduce.hpp>
#include <rocprim/block/block_scan.hpp>

__global__ __launch_bounds__(128) void totals(const float* in, float* out, unsigned n) {
  unsigned i = blockIdx.x * 128 + threadIdx.x;
  float sum;
  rocprim::block_reduce<float, 128>().reduce(i < n ? in[i] : 0, sum);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ __launch_bounds__(256) void running_totals(unsigned* values) {
  unsigned& mine = values[blockIdx.x * 256 + threadIdx.x];
  unsigned total;
  rocprim::block_scan<unsigned, 256>().inclusive_scan(mine, total);
  mine = total;
}
"""


def write_database(project, *entries):
    file = project.write("build/compile_commands.json", "")
    text = json.dumps([{"directory": str(file.parent), **entry} for entry in entries], indent=1)
    file.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    return file


@pytest.fixture
def database(project):
    project.write("src/small.cu", SMALL)
    project.write("src/no_kernels.hip", "int host_only() { return 1; }")
    project.write("my headers/factor.h", "#define FACTOR (BASE + 1)")
    project.write("build/flags.rsp", '-I "../my headers"\r\n-DBASE=2')
    return write_database(
        project,
        {"file": "../src/small.cu",
         "command": f"ccache /opt/rocm/bin/hipcc @flags.rsp {BARE} -march=native -mno-avx -fPIC -Wall -Werror -MD "
                    "-MT x.o -MF x.d --offload-arch=gfx803 --offload-arch=gfx90a:xnack- -Xarch_host -fbad "
                    "-mllvm -amdgpu-early-inline-all=true -o x.o -c ../src/small.cu"},
        {"file": "../src/no_kernels.hip", "arguments": ["amdclang++", *BARE.split(), "-c", "../src/no_kernels.hip"]},
        {"file": "../src/missing.cpp", "command": "g++ -c ../src/missing.cpp"},
        {"file": "../src/missing.hip", "command": "clang++ --cuda-host-only -c ../src/missing.hip"})


def test_kernels_are_paired_by_name(project, database):
    outcome = project.run("compare", "clang-19", "clang-22", database)
    assert {one["kernel"]: (one["verdict"], one["reason"]) for one in outcome.results} == {
        "scale<int>": ("pass", None), "scale<float>": ("pass", None), "guarded": ("pass", None),
        "newcomer": ("undecided", "only AFTER has this kernel")}
    assert {one["target"] for one in outcome.results} == {"gfx90a:xnack-"}
    assert "4 results: 3 pass, 1 undecided" in outcome.stdout
    assert project.run("compare", "clang-19", "clang-22", database, "--jobs", 3).results == outcome.results
    picked = project.run("compare", "clang-19", "clang-22", database, "--filter", "scale<f")
    assert (picked.code, picked.result["kernel"]) == (0, "scale<float>")


def test_a_filter_that_names_a_file_spares_the_others(project):
    project.write("good.hip", "__attribute__((global)) void one(int* out) { *out = 1; }")
    project.write("other.hip", "#error this file is compiled")
    database = write_database(project, *({"file": f"../{name}", "command": f"hipcc {BARE} -c ../{name}"}
                                         for name in ("good.hip", "other.hip")))
    assert project.run("check", "clang-22", database, "--filter", r"good\.hip").verdict == "pass"
    assert project.run("check", "clang-22", database, "--filter", "one").code == 2
    assert project.run("check", "clang-22", database, "--filter", r"(good\.hip|two)").code == 2


RELOCATABLE = """
__attribute__((device)) int elsewhere(int);
extern "C" __attribute__((global)) void alone(int* out) { out[__builtin_amdgcn_workitem_id_x()] = VALUE; }
extern "C" __attribute__((global)) void needy(int* out) { *out = elsewhere(*out); }
"""


def test_targets_that_are_lacking_flags_for_one_target_and_relocatable_code(project):
    project.write("a.hip", RELOCATABLE)
    database = write_database(project, {
        "file": "../a.hip",
        "command": f"hipcc {BARE} -fgpu-rdc --offload-arch=gfx700,gfx90a --offload-arch=gfx1250 "
                   "-Xarch_gfx90a -DVALUE=3 -Xarch_gfx700 -DVALUE=nonsense -c ../a.hip"})
    results = project.run("check", "clang-22", database).results
    assert {one["kernel"]: (one["verdict"], one["target"]) for one in results} == {
        "alone": ("pass", "gfx90a"), "needy": ("undecided", "gfx90a")}
    assert "elsewhere" in results[1]["reason"]


def test_failures_with_one_cause_are_grouped(project, database):
    outcome = project.run("compare", "clang-22", "clang-22 -UBASE -DBASE=4", database, "--filter", "scale")
    assert outcome.code == 1 and "mismatch in small:scale\n       such as small:scale<" in outcome.stdout


def test_a_capture_runs_on_what_the_builds_make_of_the_source(project, database):
    project.write("captures/1/old.hsaco", "never read")
    project.write("captures/1/case.toml", f"""
        source = "old.hsaco"
        kernel = "guarded"
        [[arg]]
        type = "u16"
        count = 128
        expect = {[3] * 128}
        [[arg]]
        type = "u32"
        value = 300
        """)
    outcome = project.run("check", "clang-22", database, "captures", "--filter", "guarded", "--save", "saved")
    assert outcome.verdict == "wrong" and "captured in captures/1/case.toml" in outcome.stdout
    (saved,) = (project.folder / "saved").glob("*/case.toml")
    assert "small.cu" in saved.read_text()
    assert project.run("check", "clang-22", saved).verdict == "wrong"


@pytest.mark.parametrize("text, cause", [
    ("[{", "not valid JSON"), ("{}", "no array"), ('[{"file": "a.hip"}]', 'entry 1: it has no text for "command"'),
    ('[{"file": "a.c", "command": "cc a.c"}]', "none of its 1 entries compiles HIP"),
    ('[{"file": "a.hip", "command": "hipcc @gone.rsp"}]', "gone.rsp"),
])
def test_a_bad_database_is_refused_with_the_cause(project, text, cause):
    outcome = project.run("check", "clang-22", project.write("compile_commands.json", text))
    assert outcome.code == 2 and cause in outcome.stderr


def test_rocprims_block_algorithms_pass(project):
    project.write("blocks.cpp", ROCPRIM)
    database = write_database(project, {"file": "../blocks.cpp",
                                        "command": "hipcc -std=c++17 --offload-arch=gfx90a -c ../blocks.cpp"})
    results = project.run("compare", "clang-19", "clang-22", database).results
    assert {one["kernel"]: one["verdict"] for one in results} == {"totals": "pass", "running_totals": "pass"}
    assert all(one["coverage"] > 0.9 for one in results)
