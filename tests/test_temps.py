"""--save-temps, and that a message which cites a line names a file that exists."""

import re
import subprocess

import pytest
from conftest import ASSEMBLY, IN, OUT, ROOT
from searches import SUNK
from test_bisect import CRASH

UNDEFINED = """
    kernel void k(global int* out) {
      int zero = out[0];
      out[get_global_id(0)] = 7 / zero;
    }
"""


def names_in(folder):
    return " ".join(sorted(file.name for file in folder.glob("[!.]*")))


def code_of(file):
    return subprocess.check_output(["llvm-objdump-22", "-s", "-j", ".text", file], text=True).split(".text")[1]


@pytest.mark.parametrize("build, case, files", [
    ("llc-15", SUNK, "kernel.ll"), ("clang-22", "hip/collatz", "kernel.ll source.ll"),
    ("llc-22", "hip/collatz", "kernel.ll source.ll"), ("clang-22", "opencl/dot-product", "kernel.ll source.ll"),
    ("llc-22", "vulkan/saxpy", "kernel.ll"), ("clang-22", SUNK, "kernel.ll")])
def test_the_commands_make_the_files_again(project, build, case, files):
    folder = project.folder / project.run("check", build, ROOT / "kernels" / case, "--save-temps", "t").result["temps"]
    assert set(names_in(folder).split()) == {"commands.sh", "kernel.hsaco", "kernel.s", *files.split()}
    code, assembly = code_of(folder / "kernel.hsaco"), (folder / "kernel.s").read_text()
    assert "s_endpgm" in assembly
    for name in ("kernel.hsaco", "kernel.s"):
        (folder / name).unlink()
    subprocess.run([folder / "commands.sh"], check=True)
    assert code_of(folder / "kernel.hsaco") == code and "s_endpgm" in (folder / "kernel.s").read_text()


def test_each_side_and_target_has_a_folder(project):
    outcome = project.run("compare", "llc-13", "llc-15", SUNK, "--target", "gfx900,gfx906", "--save-temps", "t")
    first, second = (project.folder / result["temps"] for result in outcome.results)
    assert (names_in(first), names_in(second)) == ("after before",) * 2 and f"temps   t/{first.name}" in outcome.stdout
    assert "llc-13" in (first / "before/commands.sh").read_text()
    assert "gfx906" in (second / "after/kernel.s").read_text()


def test_assembly_built_code_and_a_crash(project):
    source = project.write("k.s", ASSEMBLY.format(body="global_store_dword v1, v0, s[16:17]"))
    case = project.write("case.toml", f'source = "k.s"\n{OUT}{IN}')
    for build in ("llc-22", project.build(source)):
        folder = project.folder / project.run("run", build, case, "--save-temps", "t").result["temps"]
        assert names_in(folder) == "commands.sh kernel.hsaco kernel.s"
        assert "global_store_dword" in (folder / "kernel.s").read_text()
    crashed = project.run("check", "llc-15", project.write("crash.ll", CRASH), "--save-temps", "t")
    folder = project.folder / crashed.results[0]["temps"]
    assert names_in(folder) == "commands.sh kernel.ll"
    assert subprocess.run([folder / "commands.sh"], capture_output=True).returncode != 0


def test_an_edited_file_stays_and_no_search_finds_the_files(project):
    project.write("k.ll", (SUNK / "kernel.ll").read_text())
    first, again = (project.run("check", "llc-22", ".", "--save-temps", "t").result["temps"] for _ in range(2))
    edited = project.write(f"{first}/kernel.s", "mine")
    third = project.run("check", "llc-22", ".", "--save-temps", "t").result["temps"]
    assert (again, third, edited.read_text()) == (first, first + "_", "mine")


def test_a_folder_that_cannot_be_made_stops_the_run(project):
    outcome = project.run("check", "llc-22", SUNK, "--save-temps", project.write("file", ""))
    assert (outcome.code, outcome.stdout) == (2, "") and "cannot make this folder" in outcome.stderr


@pytest.mark.parametrize("flags", [[], ["--save-temps", "t"]])
def test_a_cited_line_can_be_opened(project, flags):
    project.write("src/k.cl", UNDEFINED)
    case = project.write("case.toml", f'source = "src/k.cl"\n{OUT}')
    reason = project.run("check", "clang-22 -g", case, *flags).result["reason"]
    file, line, instruction = re.search(r"at (\S+):(\d+) \(src/k.cl:4\): `(.*)`", reason).groups()
    assert instruction in (project.folder / file).read_text().splitlines()[int(line) - 1]
    assert file.endswith("source.ll") == bool(flags)
