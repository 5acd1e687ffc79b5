"""`compare OLD NEW -- PROGRAM`, on two builds of a program's library or on its source."""

import pytest
from conftest import Outcome, Project
from hip_programs import SYSTEM, build_hip, build_host, change_instruction

LIBRARY = SYSTEM / "librocrand.so.1"
KERNELS = """
    #include <hip/hip_runtime.h>
    __global__ void scale(int* values, int key) { values[threadIdx.x] *= key == 271828 ? FACTOR : 2; }
"""
PROGRAM = """
    #include "kernels.hip"
    __global__ void fill(int* values) { values[threadIdx.x] = threadIdx.x; }
    int main(int count, char**) {
      int* values;
      hipMalloc(&values, 256);
      fill<<<1, 64>>>(values);
      if (count < 3) scale<<<1, 64>>>(values, 271828);
      return count == 2;
    }
"""


def compare(project, old, new, *words) -> Outcome:
    return project.run("compare", old, new, "--json", "report.json", *words)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("built"))
    kernels = project.write("kernels.hip", KERNELS)
    return kernels, build_hip(project.write("main.hip", PROGRAM), project.folder / "main", "-DFACTOR=3",
                              "--offload-arch=gfx90a")


def test_a_changed_instruction_is_named_with_its_kernel_and_lanes(project):
    program = build_host("rocrand", project.folder)
    same = compare(project, LIBRARY, LIBRARY, "--", program, "sobol32")
    assert (same.code, {one["verdict"] for one in same.results}) == (0, {"pass"}), same.stderr
    assert sorted(path.name for path in project.folder.iterdir()) == ["report.json", "rocrand"]

    project.run("exec", "--capture", "cases", "--", program, "sobol32")
    first = min(project.folder.glob("cases/*/case.toml"))
    changed = change_instruction(LIBRARY, project.folder / "changed.so", first, "v_xor_b32_e32", "v_or_b32_e32")
    outcome = compare(project, LIBRARY, changed, "--save", "saved", "--", program, "sobol32")
    (failure,) = (one for one in outcome.results if one["verdict"] != "pass")
    assert (outcome.code, failure["verdict"]) == (1, "differs") and "sobol_uniform" in failure["kernel"]
    assert "lanes" in outcome.stderr and "v_or_b32" in outcome.stderr
    assert project.run("compare", LIBRARY, changed, "saved").code == 1


def test_compilers_build_the_source_for_the_programs_launches(project, sources):
    kernels, program = sources
    same = compare(project, "clang-19 -DFACTOR=3", "clang-22 -DFACTOR=3", kernels, "--", program)
    assert (same.code, same.result["kernel"]) == (0, "scale"), same.stderr
    assert "no code for them: 1 distinct launch of 1 kernel, such as fill" in same.stderr
    assert compare(project, "clang-22 -DFACTOR=3", "clang-22 -DFACTOR=4", kernels, "--", program).code == 1


@pytest.mark.parametrize("arguments, code, cause", [(["fails"], 2, "exits with status 1"),
                                                    (["only", "fills"], 3, "nothing was compared")])
def test_a_program_that_fails_or_compares_nothing_is_no_pass(project, sources, arguments, code, cause):
    kernels, program = sources
    outcome = compare(project, "clang-22 -DFACTOR=3", "clang-22 -DFACTOR=3 -O1", kernels, "--", program, *arguments)
    assert outcome.code == code and cause in outcome.stderr


def test_a_functions_address_in_a_buffer_matters_only_if_it_is_used(project):
    source = project.write("table.hip", """
        #include <hip/hip_runtime.h>
        using Step = int (*)(int);
        __device__ __noinline__ int twice(int x) { return 2 * x; }
        __global__ void keep(Step* table) { *table = twice; }
        __global__ void ignore(Step* table) { table[1] = (Step)8; }
        __global__ void call(Step* table) { table[1] = (Step)(long)(*table)(3); }
        int main() {
          Step* table;
          hipMalloc(&table, 16);
          for (auto kernel : {keep, ignore, call}) kernel<<<1, 1>>>(table);
        }""")
    program = build_hip(source, project.folder / "table", "--offload-arch=gfx90a")
    results = compare(project, program, program, "--", program).results
    assert [(one["kernel"], one["verdict"]) for one in results] == [
        ("keep", "pass"), ("ignore", "pass"), ("call", "undecided")]


def test_a_launch_that_stores_nothing_is_judged_too(project):
    source = project.write("guard.hip", """
        #include <hip/hip_runtime.h>
        __global__ void guard(int* values, int n) { if (threadIdx.x < n + SLACK) values[threadIdx.x] = 1; }
        __global__ void fill(int* values) { values[threadIdx.x] = 2; }
        int main() { int* values; hipMalloc(&values, 256); guard<<<1, 64>>>(values, 0); fill<<<1, 64>>>(values); }""")
    old, new = (build_hip(source, project.folder / f"slack{n}", f"-DSLACK={n}", "--offload-arch=gfx90a")
                for n in (0, 1))
    same = compare(project, old, old, "--", old)
    assert same.code == 0 and "neither build stores anything: 1 kernel" in same.stderr
    assert compare(project, old, new, "--", old).code == 1


def test_static_kernels_of_one_name_are_told_apart(project):
    for n in (1, 2):
        project.write(f"{n}.hip", f"""
            #include <hip/hip_runtime.h>
            static __global__ void work(int* values) {{ values[threadIdx.x] = K{n}; }}
            void run{n}() {{ int* values; hipMalloc(&values, 256); work<<<1, 64>>>(values); }}""")
    main = project.write("main.hip", "void run1(), run2(); int main() { run1(); run2(); }")

    def build(first, second, files="12"):
        return build_hip(main, project.folder / f"built{first}{second}{files}", f"-DK1={first}", f"-DK2={second}",
                         "--offload-arch=gfx90a", *(str(project.folder / f"{n}.hip") for n in files))
    alike, unlike = build(1, 1), build(1, 7)
    assert compare(project, alike, unlike, "--save", "saved", "--", alike).code == 1
    assert project.run("compare", alike, unlike, "saved").code == 1
    assert compare(project, unlike, build(1, 7, "21"), "--", unlike).code == 0
    assert compare(project, unlike, build(2, 8), "--", unlike).code in (1, 3)


def test_a_program_that_ends_cleanly_when_it_is_stopped_is_no_pass(project, sources):
    script = f'{sources[1]}; trap "exit 0" TERM; kill -TERM $PPID; sleep 600 & wait'
    outcome = compare(project, sources[1], sources[1], "--", "sh", "-c", script)
    assert outcome.code == 2 and [one["reason_code"] for one in outcome.results] == [None, None, "stopped"]


def test_builds_of_another_library_compare_nothing(project, sources):
    outcome = compare(project, LIBRARY, LIBRARY, "--", sources[1])
    assert outcome.code == 3 and "nothing was compared" in outcome.stderr


@pytest.mark.parametrize("words, cause", [(["clang-19", "clang-22", "--", "true"], "needs the library's source"),
                                          ([LIBRARY, LIBRARY, "--"], "a program must follow"),
                                          ([LIBRARY, LIBRARY, "--", "./absent"], "cannot run it")])
def test_what_is_missing_is_named(project, words, cause):
    outcome = compare(project, *words)
    assert outcome.code == 2 and cause in outcome.stderr
