"""--device hip, driven through the stand-in runtime."""

import json
import re
import shutil
from pathlib import Path

import pytest
from conftest import OUT, PROGRAM, ROOT, Outcome

KERNEL = """
define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(1) %place
  {}
  ret void
}}
"""


def store_at(index):
    return f"%far = getelementptr i32, ptr addrspace(1) %out, i64 {index}\nstore i32 0, ptr addrspace(1) %far"


def on_gpu(project, *words, target="gfx900"):
    report = project.folder / "inner.json"
    outer = project.run("exec", "--target", target, "--", PROGRAM, *words, "--device", "hip", "--json", report)
    return Outcome(outer.code, outer.stdout, outer.stderr, json.loads(report.read_text())["results"])


def compare(project, before, after, *flags):
    builds = []
    for name, tail in ("before", before), ("after", after):
        builds.append(project.build(project.write(f"{name}.ll", KERNEL.format(tail))))
    project.write("case.toml", f'source = "before.ll"\n{OUT}')
    return on_gpu(project, "compare", *builds, "case.toml", *flags)


@pytest.mark.skipif(Path("/dev/kfd").exists(), reason="this machine has an AMD GPU")
def test_with_no_gpu_it_names_the_emulator(project):
    outcome = project.run("check", "llc-22", ROOT / "kernels/miscompiles/temporal-xor-sunk", "--device", "hip")
    assert outcome.code == 2
    assert "no AMD GPU" in outcome.stderr and "emulator" in outcome.stderr


def test_rocm_path_chooses_the_runtime_and_one_that_does_not_load_is_named(project):
    words = ["check", "llc-22", project.write("k.ll", KERNEL.format("")), "--device", "hip"]
    rocm = project.folder / "rocm"
    assert f"in $ROCM_PATH, which is {rocm}" in project.run(*words, ROCM_PATH=str(rocm)).stderr
    broken = project.write("rocm/lib/libamdhip64.so.6", "no library")
    outcome = project.run(*words, ROCM_PATH=str(rocm))
    assert outcome.code == 2 and f"{broken} does not load" in outcome.stderr


def test_no_ir_that_ships_or_is_generated_asks_for_a_hostcall_buffer(project):
    project.run("generate", "--seed", 1, "--count", 7, "-o", "generated")
    files = [*(ROOT / "kernels").rglob("*.ll"), *project.folder.rglob("*.ll")]
    assert len(files) > 60 and [file for file in files if '"amdgpu-no-hostcall-ptr"' not in file.read_text()] == []


def test_the_target_is_the_gpus(project):
    outcome = on_gpu(project, "compare", "llvm@13", "llvm@15", ROOT / "kernels/miscompiles/temporal-xor-sunk",
                     target="gfx906")
    assert (outcome.verdict, outcome.result["device"]) == ("regressed", "hip")
    assert outcome.result["target"].startswith("gfx906")
    assert outcome.findings("mismatch")[0]["instruction"].startswith("global_store")


@pytest.mark.parametrize("flags, message", [(["--gpu", "9"], "--gpu 9"), (["--target", "gfx90a"], "is gfx900")])
def test_a_gpu_that_is_not_there(project, flags, message):
    outcome = project.run("exec", "--target", "gfx900", "--", PROGRAM, "check", "llc-22",
                          ROOT / "kernels/miscompiles/temporal-xor-sunk", "--device", "hip", *flags)
    assert outcome.code != 0 and message in outcome.stderr


@pytest.mark.parametrize("index, message", [(64, "byte 256 of `out`"), (-1, "byte -4 of `out`"),
                                            (1 << 33, "hipErrorIllegalAddress")])
def test_a_wild_store_is_a_finding(project, index, message):
    outcome = compare(project, "", store_at(index))
    assert (outcome.verdict, outcome.faults) == ("regressed", {("out-of-bounds", "after")})
    assert message in outcome.findings()[0]["message"]


@pytest.mark.parametrize("loop", ["s_nop 0", "s_add_u32 s20, s20, 1\\0As_addc_u32 s21, s21, 0"])
def test_an_endless_loop_is_a_finding(project, loop):
    endless = f'call void asm sideeffect "again:\\0A{loop}\\0As_branch again", "~{{s20}},~{{s21}}"()'
    outcome = compare(project, "", endless, "--device-timeout", "3")
    assert (outcome.verdict, outcome.faults) == ("regressed", {("hang", "after")})


def test_the_reference_judges_a_case_with_no_expected_values(project):
    known = ROOT / "kernels/miscompiles/temporal-xor-sunk"
    shutil.copytree(known, project.folder / "case")
    project.write("case/case.toml", re.sub(r"(?m)^expect.*", "", (known / "case.toml").read_text()))
    assert on_gpu(project, "compare", "llvm@15", "llvm@13", "case").verdict == "fixed"


def test_a_shared_wild_store_may_be_the_kernels_own(project):
    assert compare(project, store_at(64), store_at(64)).verdict == "undecided"


def test_repeats_show_a_value_that_luck_decides(project):
    past_the_end = ("%far = getelementptr i32, ptr addrspace(1) %place, i32 64\n"
                    "%junk = load i32, ptr addrspace(1) %far\nstore volatile i32 %junk, ptr addrspace(1) %place")
    outcome = compare(project, "", past_the_end, "--repeat", "3")
    assert outcome.verdict in ("differs", "regressed")
    assert {"label": "repeats", "text": "in 2 of 3 runs"} in outcome.findings("mismatch")[0]["details"]


@pytest.mark.parametrize("case", ["opencl/dot-product", "miscompiles/postra-sink-subregister"])
def test_local_arguments_and_pointers_in_halves(project, case):
    assert on_gpu(project, "check", "clang-22", ROOT / "kernels" / case).verdict == "pass"


@pytest.mark.parametrize("target, build", [("gfx1030", "llc-22 -mattr=+wavefrontsize64"), ("gfx1100", "llc-22")])
def test_an_rdna_gpu_runs_both_wave_sizes(project, target, build):
    project.write("k.ll", KERNEL.format(""))
    project.write("case.toml", f'source = "k.ll"\n{OUT}expect = {list(range(64))}\n')
    outcome = on_gpu(project, "check", build, "case.toml", target=target)
    assert (outcome.verdict, outcome.result["target"]) == ("pass", target)


@pytest.mark.parametrize("target", ["gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1201"])
def test_doctor_holds_the_emulator_against_the_device(project, target):
    outcome = project.run("exec", "--target", target, "--", PROGRAM, "doctor", "--against", "hip")
    assert ": 0 of " in outcome.stdout
    assert int(outcome.stdout.split(": 0 of ")[1].split()[0]) > (500 if target == "gfx803" else 750)


def test_front_ends_that_disagree_differ_as_on_the_emulator(project):
    project.write("k.cl", "kernel void k(global int* out) { out[__builtin_amdgcn_workitem_id_x()] = X; }")
    project.write("case.toml", f'source = "k.cl"\n{OUT}')
    words = ["compare", "clang-22 -DX=1", "clang-22 -DX=2", "case.toml"]
    assert project.run(*words).verdict == on_gpu(project, *words).verdict == "differs"


def test_what_a_kernel_prints_is_compared(project):
    project.write("k.hip", """#include <hip/hip_runtime.h>
        __global__ void k(int* out) { out[threadIdx.x] = 1; if (threadIdx.x == 0) printf("%d\\n", X); }""")
    project.write("case.toml", f'source = "k.hip"\n{OUT}')
    assert on_gpu(project, "compare", "clang-22 -DX=1", "clang-22 -DX=2", "case.toml").verdict == "differs"


def test_a_static_variable_is_compared(project):
    project.write("k.hip", """#include <hip/hip_runtime.h>
        __global__ void k(int* out) {
          static int kept[64];
          out[threadIdx.x] = kept[threadIdx.x] + 1;
          kept[threadIdx.x] = X;
        }""")
    project.write("case.toml", f'source = "k.hip"\n{OUT}')
    assert on_gpu(project, "compare", "clang-22 -DX=1", "clang-22 -DX=2", "case.toml").verdict == "differs"
