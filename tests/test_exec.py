import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PROGRAM, Project
from hip_programs import PROGRAMS, SYSTEM, build_hip, build_host, change_instruction

STAND_INS = Path(PROGRAM).parent.parent / "lib/lanediff"


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    """With a compressed fat binary, and an RPATH that leads to the real runtime."""
    return build_hip(PROGRAMS / "features.hip", tmp_path_factory.mktemp("built") / "features", "--offload-arch=gfx90a",
                     "--offload-compress", f"-Wl,--disable-new-dtags,-rpath,{SYSTEM}")


def execute(project: Project, *words, flags=()):
    return project.run("exec", "--json", project.folder / "report.json", *flags, "--", *words)


def cases_in(folder):
    return sorted(folder.glob("*/case.toml"))


def verdicts(outcome):
    return {result["verdict"] for result in outcome.results}


def test_an_ordinary_program_gets_what_it_asks_for(project, features):
    outcome = execute(project, features, *"variables pointers memory large boxes streams properties".split())
    assert (outcome.code, verdicts(outcome)) == (0, {"pass"}), outcome.stdout + outcome.stderr
    assert outcome.stdout.count("ok ") == 10 and "gfx90a:sramecc+:xnack-\n" in outcome.stdout


def test_the_target_is_the_users(project, features):
    assert ":xnack+\n" in execute(project, features, "properties", flags=["--target", "gfx90a:xnack+"]).stdout
    outcome = execute(project, features, "pointers", flags=["--target", "gfx900"])
    assert outcome.code == 2 and "has no code for gfx900, only for gfx90a" in outcome.stderr


def test_a_program_for_rdna(project):
    program = build_hip(PROGRAMS / "features.hip", project.folder / "features", "--offload-arch=gfx1030")
    outcome = execute(project, program, "variables", "pointers", "properties", "printf", flags=["--capture", "cases"])
    assert (outcome.code, verdicts(outcome)) == (0, {"pass"}), outcome.stdout + outcome.stderr
    assert "\ngfx1030\nok properties" in outcome.stdout and "wave 065 16.25" in outcome.stdout
    assert {result["target"] for result in project.run("check", program, "cases").results} == {"gfx1030"}


def test_a_kernel_that_passes_before_it_fails_keeps_its_steps(project):
    source = project.write("twice.hip", """
        #include <hip/hip_runtime.h>
        __global__ void k(int* out, int stride) { out[threadIdx.x * stride] = 1; }
        int main() {
          int* out;
          hipMalloc(&out, 256);
          for (int stride : {1, 1000}) k<<<1, 64>>>(out, stride);
          hipDeviceSynchronize();
        }
    """)
    result = execute(project, build_hip(source, project.folder / "twice", "--offload-arch=gfx90a")).result
    assert result["wave_trace"]["steps"][-1]["step"] == result["findings"][0]["wave"]["step"]


def test_printf(project, features):
    outcome = execute(project, features, "printf")
    assert outcome.code == 0
    assert outcome.stdout == "wave 001  0.25 -1099511627776 x%\nwave 065 16.25 -1099511627776 x%\nhipSuccess\n"


@pytest.mark.parametrize("part, kind, errors", [
    ("overrun", "out-of-bounds", "hipErrorIllegalAddress\n" * 2),
    ("hang", "hang", "hipErrorLaunchTimeOut\n"),
    ("assert", "mismatch", "hipErrorLaunchFailure\n"),
])
def test_a_fault_is_a_finding_and_ends_as_on_a_gpu(project, features, part, kind, errors):
    outcome = execute(project, features, part)
    assert (outcome.code, outcome.verdict, outcome.faults) == (1, "wrong", {(kind, "only")})
    assert outcome.stdout == errors
    assert ("assertion `value == 1' failed" in outcome.findings()[0]["message"]) == (part == "assert")


@pytest.mark.parametrize("part, flags, reason", [
    ("lacking", [], "calls hipIpcGetMemHandle"),
    ("wait-for-host", [], "may be waiting for the host"),
    ("printf", ["--max-steps", "100"], "step limit"),
])
def test_what_was_not_run_is_undecided(project, features, part, flags, reason):
    outcome = execute(project, features, part, flags=flags)
    assert (outcome.code, outcome.verdict) == (3, "undecided") and reason in outcome.stderr


def test_junk_is_a_finding_once_it_reaches_the_host(project, features):
    unread = execute(project, features, "unread-junk")
    assert unread.code == 0 and "have not reached the host" in unread.stderr
    read = execute(project, features, "read-junk")
    assert [(result["name"], result["verdict"]) for result in read.results] == [("store_unwritten", "wrong"),
                                                                                ("copy_first", "pass")]
    assert read.code == 1 and "copies to the host" in read.stderr and "have not reached" not in read.stderr


def test_captured_junk_is_not_expected_on_replay(project, features):
    project.run("exec", "--capture", "cases", "--capture-expected", "--", features, "unread-junk")
    replay = project.run("check", features, "cases", "--filter", "store_unwritten")
    assert (replay.verdict, replay.faults) == ("undecided", {("undefined-lane", "only")})


def test_findings_come_from_descendants_that_are_killed(project, features):
    outcome = execute(project, "sh", "-c", '"$0" killed; true', features)
    assert (outcome.code, outcome.faults) == (1, {("out-of-bounds", "only")})


def test_the_programs_own_end_is_not_hidden(project, features):
    outcome = execute(project, "sh", "-c", '"$0" pointers; exit 7', features)
    assert (outcome.code, verdicts(outcome)) == (7, {"pass", "error"})
    assert execute(project, "true").code == 3
    missing = execute(project, "./absent")
    assert missing.code == 2 and "./absent: cannot run it" in missing.stderr


@pytest.mark.parametrize("name, release", [("libamdhip64.so.5", 5), ("/opt/rocm/lib/libamdhip64.so", 6),
                                           ("libamdhip64.so.7", 7)])
def test_each_release_is_found_by_dlopen(project, name, release):
    outcome = execute(project, sys.executable, "-c", f"""if True:
        import ctypes
        hip, version, properties = ctypes.CDLL("{name}"), ctypes.c_int(), ctypes.create_string_buffer(1472)
        hip.hipRuntimeGetVersion(ctypes.byref(version))
        hip.hipGetDevicePropertiesR0600(properties, 0)
        print(version.value // 10**7, properties[1160:1173].decode(), properties.raw[308])""")
    assert (outcome.code, outcome.stdout) == (3, f"{release} gfx900:xnack- 64\n")
    assert "launched no kernel" in outcome.stderr


def test_it_has_the_versions_of_rocm_7():
    listing = subprocess.check_output(["llvm-readelf-22", "-V", STAND_INS / "libamdhip64.so.7"], text=True)
    assert {"hip_4.2", "hip_6.4", "hip_7.1", "hip_7.14", "hip_7.18", "hip_profiler_ext"} <= set(listing.split())


TRIES_MODULES = """if True:
    import ctypes, sys
    hip, module, function = ctypes.CDLL("libamdhip64.so.6"), ctypes.c_void_p(), ctypes.c_void_p()
    for file in sys.argv[1:]:
        if hip.hipModuleLoad(ctypes.byref(module), file.encode()) == 0:
            break
    hip.hipModuleGetFunction(ctypes.byref(function), module, b"k")
    hip.hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, (ctypes.c_void_p * 1)(), None)"""


def test_a_module_that_does_not_load_counts_only_if_the_program_goes_on_with_it(project):
    source = project.write("k.ll", "define amdgpu_kernel void @k() {\n  ret void\n}\n")
    for target in ("gfx900", "gfx90a"):
        (project.folder / project.build(source, target)).rename(project.folder / target)
    flags = ["--target", "gfx90a"]
    assert execute(project, sys.executable, "-c", TRIES_MODULES, "gfx900", "gfx90a", flags=flags).code == 0
    outcome = execute(project, sys.executable, "-c", TRIES_MODULES, "gfx900", flags=flags)
    assert outcome.code == 2 and "has no code for gfx90a" in outcome.stderr


def test_code_in_a_kpack_file_is_named(project, features):
    program = project.folder / "packed"
    program.write_bytes(features.read_bytes().replace(b"FPIH\1\0\0\0", b"HIPK\1\0\0\0"))
    program.chmod(0o755)
    outcome = execute(project, program, "pointers")
    assert outcome.code != 0 and ".kpack" in outcome.stderr


def test_the_stand_in_has_every_c_function_of_the_real_runtime():
    def functions(library):
        listing = subprocess.check_output(["llvm-nm-22", "-D", "--defined-only", library], text=True)
        return {line.split()[2].split("@")[0] for line in listing.splitlines() if " T " in line and " _Z" not in line}
    assert functions(SYSTEM / "libamdhip64.so.5") <= functions(STAND_INS / "libamdhip64.so.5")


@pytest.mark.parametrize("in_front", [False, True])
def test_distinct_launches_replay_with_their_pointers(project, features, in_front):
    capture = ["--capture", "cases", "--capture-expected"]
    if in_front:
        outcome = execute(project, PROGRAM, "exec", "--device", "hip", *capture, "--", features)
    else:
        outcome = execute(project, features, flags=capture)
    assert outcome.code == 0, outcome.stderr
    # `follow` runs three times, and its last two launches are the same. The recorder sees that they change nothing.
    assert len(cases_in(project.folder / "cases")) == (3 if in_front else 4)
    replay = project.run("compare", features, features, "cases")
    assert (replay.code, verdicts(replay)) == (0, {"pass"}), replay.stdout
    assert 'value = "table+8"' in cases_in(project.folder / "cases")[-1].read_text()


def test_a_changed_instruction_in_a_library_shows_in_its_captures(project):
    library = SYSTEM / "librocrand.so.1"
    outcome = execute(project, build_host("rocrand", project.folder), "sobol32", flags=["--capture", "cases"])
    assert (outcome.code, verdicts(outcome)) == (0, {"pass"}), outcome.stdout + outcome.stderr
    first = cases_in(project.folder / "cases")[0]
    changed = change_instruction(library, project.folder / "changed.so", first, "v_xor_b32_e32", "v_or_b32_e32")
    replay = project.run("compare", library, changed, "cases")
    assert [result["verdict"] for result in replay.results] == ["differs"] + ["pass"] * 4


def test_a_real_miscompile_is_caught_from_a_program(project):
    source = PROGRAMS / "late_leavers.hip"
    outcome = project.run("compare", "llc-19", "llc-15", source, "--save", "saved")
    assert (outcome.code, outcome.verdict, outcome.result["kernel"]) == (1, "regressed", "climb_all"), outcome.stdout
    assert project.run("compare", "llc-15", "llc-19", source).verdict == "fixed"
    assert project.run("check", "llc-15", "saved").verdict == "wrong"
    assert project.run("check", "llc-19", source).verdict == "pass"


PRINTER = """
    #include <hip/hip_runtime.h>
    __global__ void say(int value) { printf("%d %s\\n", value + OFFSET, "bottles"); }
    int main() { say<<<1, 2>>>(98); return STATUS; }
"""


def test_what_a_kernel_prints_is_compared(project):
    source = project.write("say.hip", PRINTER)
    outcome = project.run("compare", "clang-22 -DOFFSET=0 -DSTATUS=0", "clang-22 -DOFFSET=1 -DSTATUS=0", source)
    assert outcome.verdict == "differs" and "99 bottles" in json.dumps(outcome.findings())


def test_the_reference_follows_a_programs_pointers_and_variables(project):
    outcome = project.run("check", "clang-22", PROGRAMS / "features.hip")
    assert (outcome.code, [result["kernel"] for result in outcome.results]) == (0, ["follow", "use_variables"])


def test_buffered_printf_prints_what_hostcalls_do(project):
    project.write("say.hip", PRINTER)
    case = project.write("case.toml", """
        source = "say.hip"
        flags = ["-DOFFSET=0", "-DSTATUS=0"]
        arg = [{ type = "i32", value = 7 }]""")
    # Debian's device libraries have the buffer's allocator only among OpenCL's.
    libraries = [f"-Xclang -mlink-builtin-bitcode -Xclang {SYSTEM}/amdgcn/bitcode/{name}.bc"
                 for name in ("opencl", "oclc_abi_version_500")]
    assert project.run("compare", "clang-22", " ".join(["clang-22 -mprintf-kind=buffered", *libraries]), case).code == 0


def test_a_program_that_fails_is_no_pass(project):
    outcome = project.run("check", "clang-22 -DOFFSET=0 -DSTATUS=4", project.write("say.hip", PRINTER))
    assert outcome.code == 3 and "exits with status 4" in outcome.stdout and "98 bottles" in outcome.stdout
