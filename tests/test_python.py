import runpy
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, ROOT

PACKAGES = Path(PROGRAM).parent.parent / "python"
sys.path.insert(0, str(PACKAGES))
import lanediff  # noqa: E402

MISCOMPILE = ROOT / "kernels/miscompiles/temporal-xor-sunk"
ADD = """
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k({type} addrspace(1)* %data, {type} %step) {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr {type}, {type} addrspace(1)* %data, i32 %lane
  %old = load {type}, {type} addrspace(1)* %at
  %new = {add} {type} %old, %step
  store {type} %new, {type} addrspace(1)* %at
  ret void
}}
"""


def adding(project, data, step, type="i32", **rest):
    source = project.write("add é.ll", ADD.format(type=type, add="add" if type[0] == "i" else "fadd"))
    return lanediff.Case(source, {"data": data, "step": step}, **rest)


@pytest.mark.parametrize("dtype, type, step", [("i1", "i8", -3), (">u4", "i32", 7), ("u8", "i64", 2**63 + 5),
                                               ("f2", "half", 0.1), ("f4", "float", -np.inf), ("f8", "double", 1e-3)])
def test_run_gives_arrays_of_the_same_shape_and_type(project, dtype, type, step):
    data = np.arange(64).astype(dtype).reshape(4, 16).T
    step = data.dtype.type(step)
    out = lanediff.run("llc-22", adding(project, data, step, type))["data"]
    assert out.dtype == data.dtype.newbyteorder("=") and np.array_equal(out, data + step)
    assert data[1, 0] == 1


def test_check_holds_a_kernel_against_numpy(project):
    data = np.arange(64, dtype=np.int32)
    assert lanediff.check("llc-22", adding(project, data, np.int32(2), expect={"data": data + 2}))
    results = lanediff.check("llc-22", adding(project, data, np.int32(2), expect={"data": data + 2 + (data == 5)}),
                             target=["gfx900", "gfx942"])
    assert not results and [result.findings[0].lanes for result in results] == [(5,), (5,)]
    with pytest.raises(lanediff.Failure, match=r"data\[5\], lane 5: expected 8, found 7"):
        results.require()


@pytest.mark.parametrize("size, lane", [(32, 8), (64, 40)])
def test_a_finding_has_the_cases_wave_size(project, size, lane):
    data = np.arange(64, dtype=np.int32)
    case = adding(project, data, np.int32(0), expect={"data": data + (data == 40)}, wave_size=size,
                  block=np.array([64, 1]))
    (finding,) = lanediff.check("llc-22", case, target="gfx1100")[0].findings
    assert (finding.wave_size, finding.lanes, finding.trace[0].exec) == (size, (lane,), 2**size - 1)
    run = lanediff.run("llc-22", case, target="gfx1030")
    assert "data" in run and "step" not in run


def test_compare_and_bisect_a_real_miscompile():
    (result,) = lanediff.compare("llc-13", "llc-15", MISCOMPILE)
    assert result.verdict is lanediff.Verdict.REGRESSED and result.findings[0].trace[0].exec == 2**64 - 1
    assert lanediff.bisect("llc-15", MISCOMPILE).culprit == "machine-sink"
    with pytest.raises(lanediff.InputError, match="does not fail"):
        lanediff.bisect("llc-13", MISCOMPILE)
    with pytest.raises(lanediff.InputError, match="seconds must be"):
        lanediff.bisect("llc-15", MISCOMPILE, seconds=-1)


def test_bisect_against_a_good_build_with_another_wave_size():
    found = lanediff.bisect("gcn:xnor=faulty -mwavefrontsize64", ROOT / "kernels/xnor/mix/case.toml", good="gcn",
                            target="gfx1030")
    assert found.culprit == "gcn-xnor-first-lane"


def test_the_module_finds_lanediffs_own_files():
    assert not lanediff.check("gcn:xnor=faulty", ROOT / "kernels/xnor/mix/case.toml")
    program = subprocess.run([sys.executable, "-m", "lanediff", "--version"], cwd=PACKAGES, capture_output=True)
    assert program.stdout.decode() == f"lanediff {lanediff.__version__}\n"


def test_exceptions_say_what_is_wrong(project):
    data, one = np.zeros(64, np.int32), np.int32(1)
    for error, message, build, case, rest in [
            (lanediff.InputError, "no such compiler", "llc-none", adding(project, data, one), {}),
            (lanediff.InputError, "absent.toml", "llc-22", "absent.toml", {}),
            (lanediff.InputError, "complex64", "llc-22", adding(project, data.astype("c8"), one), {}),
            (lanediff.InputError, "cannot hold", "llc-22", adding(project, data, one, expect={"data": data + .5}), {}),
            (TypeError, r"np\.int32", "llc-22", adding(project, data, 1), {}),
            (lanediff.Error, "out-of-bounds", "llc-22", adding(project, data[:8], one), {}),
            (lanediff.Undecided, "step", "llc-22", adding(project, data, one), {"max_steps": 1})]:
        with pytest.raises(error, match=message):
            lanediff.run(build, case, **rest)
    assert not lanediff.run("llc-22", adding(project, data, one), max_steps=1, require=False)


def test_other_threads_run_meanwhile(project):
    """The compiler waits for a Python thread, which can answer only while the GIL is free."""
    asked, answer = project.folder / "asked", project.folder / "answer"
    compiler = project.write("llc", f"#!/bin/sh\ntouch {asked}\nuntil [ -e {answer} ]; do sleep 0.01; done\n"
                                    'exec llc-22 "$@"\n')
    compiler.chmod(0o755)

    def respond():
        while not asked.exists():
            threading.Event().wait(0.01)
        answer.touch()

    threading.Thread(target=respond, daemon=True).start()
    assert lanediff.check(compiler, adding(project, np.zeros(64, np.int32), np.int32(1)))


def test_the_example():
    example = ROOT / "examples/python/test_saxpy.py"
    assert len(example.read_text().splitlines()) <= 10
    runpy.run_path(example)["test_saxpy"](type("Request", (), {"path": example}))


def test_save_writes_over_its_own_files_until_they_are_edited(tmp_path):
    first, second = (lanediff.Case("k.ll", {"data": np.full(4, value, np.int32)}) for value in (1, 2))
    first.save(tmp_path)
    (tmp_path / ".lanediff-python").unlink()
    first.save(tmp_path)
    file = second.save(tmp_path)
    file.write_text("# mine")
    with pytest.raises(lanediff.InputError, match="case.toml: was edited"):
        first.save(tmp_path)
    assert file.read_text() == "# mine" and np.load(tmp_path / "arg0.npy")[0] == 2
