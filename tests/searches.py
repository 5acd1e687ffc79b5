"""What the tests of `bisect` and `reduce` share."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

MISCOMPILES = Path(__file__).resolve().parent.parent / "kernels/miscompiles"
SUNK = MISCOMPILES / "temporal-xor-sunk"
LLC_13, LLC_15 = shutil.which("llc-13"), shutil.which("llc-15")

LLVM_TOOLS = "/usr/lib/llvm-22/bin"
LIT_CONFIG = """
import lit.formats
config.name = "reduced"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".mir"]
config.environment["PATH"] = {path!r}
"""

# Where a search cannot name one of these, it must name its stage.
STAGES = {"instruction-select": "instruction selection", "amdgpu-isel": "instruction selection",
          "legalizer": "instruction selection", "si-fix-sgpr-copies": "instruction selection",
          "regallocfast": "register allocation", "si-insert-waitcnts": "wait insertion",
          "si-memory-legalizer": "wait insertion"}


def search(project: Any, *words: object) -> tuple[Any, Any]:
    """Runs a command, and gives its outcome and its JSON."""
    file = project.folder / "search.json"
    file.unlink(missing_ok=True)
    outcome = project.run(*words, "--json", file)
    return outcome, json.loads(file.read_text()) if file.exists() else None


def assert_blames(found: dict[str, Any], known_pass: str) -> None:
    if found["culprit"] is None:
        assert found["stage"] in (STAGES.get(known_pass, "machine passes"), "code generation"), found["account"]
        assert known_pass in found["suspects"]
    else:
        assert found["culprit"] == known_pass, found["account"]


def lines_of(file: Path) -> int:
    return len(file.read_text().splitlines())


def llc_of(project: Any, release: int) -> str:
    """The program behind llvm@N, once that has been used."""
    return shutil.which(f"llc-{release}") or re.findall(rf"llvm@{release} +(\S+)", project.run("doctor").stdout)[0]


def run_lit_test(test: Path, llc: str) -> subprocess.CompletedProcess[str]:
    """Runs it with LLVM's lit, in a suite of its own whose llc is that one."""
    suite = Path(tempfile.mkdtemp(prefix=".suite", dir=test.parent))
    shutil.copy(test, suite)
    (suite / "llc").symlink_to(llc)
    (suite / "lit.cfg").write_text(LIT_CONFIG.format(path=f"{suite}:{LLVM_TOOLS}:{os.environ['PATH']}"))
    return subprocess.run([f"{LLVM_TOOLS}/lit", "-v", suite], capture_output=True, text=True)


def run_host_program(project: Any, folder: Path, target: str, *words: object) -> Any:
    subprocess.run(["clang++-22", "-std=c++17", "-Wall", "-Werror", "-D__HIP_PLATFORM_AMD__", "host.cpp", "-lamdhip64",
                    "-o", "host"], cwd=folder, check=True)
    return project.run("exec", "--target", target, "--", folder / "host", *words)


def assert_prints_same_lanes(printed: str, finding: dict[str, Any]) -> None:
    wave = finding["wave"]
    lanes = " ".join(map(str, finding["lanes"]))
    where = f"wave {wave['wave']} in workgroup {wave['workgroup']}"
    assert f"{finding['argument']}: wrong lanes of {where}: {lanes}\n" in printed, printed
    assert f"{finding['argument']}: {finding['elements']} of " in printed, printed


def wrong_value(found: dict[str, Any]) -> Any:
    return next((one for one in found["result"]["findings"] if one["rule"] == "value"), None)
