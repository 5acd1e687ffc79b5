import json
import os
import shutil
import subprocess
import textwrap
from dataclasses import dataclass

import pytest
from nights import PROGRAM, ROOT, Nights  # noqa: F401 (the tests import ROOT from here)

SKIPPED_EXIT_CODE = 77
# scripts/sid tries the LLVM releases after it.
NEWEST_OUTSIDE_SID = 22
HAS_CONDA = any(map(shutil.which, ["micromamba", "mamba", "conda"]))

OUT = '[[arg]]\nname = "out"\ntype = "u32"\ncount = 64\n'
IN = f'[[arg]]\nname = "in"\ntype = "u32"\ndata = {list(range(100, 164))}\n'

# The body finds its first two buffers in s[16:17] and s[18:19], the work-item's id in v0, and four times that
# in v1.
ASSEMBLY = """
.text
.globl k
.p2align 8
.type k,@function
k:
s_load_dwordx4 s[16:19], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
s_waitcnt lgkmcnt(0)
{body}
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_kernarg_size 16
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_next_free_vgpr 16
.amdhsa_next_free_sgpr 32
.amdhsa_group_segment_fixed_size 1024
.end_amdhsa_kernel
"""

EDITED_LLC = """\
#!/usr/bin/env bash
[[ " $* " == *" -filetype=obj "* && " $* " != *" -stop-"* ]] || exec llc-22 "$@"
llc=() mc=()
while (($#)); do
  case $1 in
    -o) object=$2; shift ;;
    -filetype=obj) ;;
    -mcpu=* | -mattr=*) mc+=("$1") llc+=("$1") ;;
    *) llc+=("$1") ;;
  esac
  shift
done
set -o pipefail
llc-22 "${llc[@]}" -o - | sed -E -f "$0.sed" |
  llvm-mc-22 -triple=amdgcn-amd-amdhsa "${mc[@]}" -filetype=obj -o "$object"
"""


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str
    results: list

    @property
    def result(self):
        (only,) = self.results
        return only

    @property
    def verdict(self):
        return self.result["verdict"]

    def findings(self, kind=None):
        return [found for found in self.result["findings"] if kind in (None, found["kind"])]

    @property
    def faults(self):
        return {(found["kind"], found["side"]) for found in self.findings()}


class Project:
    """A folder of the user's files, and the program to run in it."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text))
        return file

    def run(self, *words, **environment):
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        wants_report = words and words[0] in ("compare", "check", "run", "scan") and "--json" not in words
        command = [PROGRAM, *map(str, words), *(["--json", report] if wants_report else [])]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True,
                              env={**os.environ, **environment})
        results = json.loads(report.read_text())["results"] if report.exists() else []
        return Outcome(done.returncode, done.stdout, done.stderr, results)

    def assemble(self, name, body, target="gfx900"):
        return self.build(self.write(f"{name}.s", ASSEMBLY.format(body=body.replace(";", "\n"))), target)

    def build(self, source, target="gfx900"):
        """Makes a code object of assembly or IR."""
        name = source.stem
        subprocess.run(["clang-22", "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib", "-O1", "-c", source,
                        "-o", f"{name}.o"], cwd=self.folder, check=True)
        subprocess.run(["ld.lld-22", "-shared", f"{name}.o", "-o", f"{name}.hsaco"], cwd=self.folder, check=True)
        return f"{name}.hsaco"

    def faulty_llc(self, old, new):
        """An llc that miscompiles, by changing its input."""
        script = self.write("faulty/llc", f"""\
            #!/bin/bash
            for word; do
              if [[ $word == *.ll ]]; then sed 's/{old}/{new}/' "$word" > "$0.ll"; word=$0.ll; fi
              words+=("$word")
            done
            exec llc-22 "${{words[@]}}"
            """)
        script.chmod(0o755)
        return script

    def edited_llc(self, script):
        """An llc that miscompiles, by running a sed script over its assembly."""
        self.write("edited-llc.sed", script)
        self.write("edited-llc", EDITED_LLC).chmod(0o755)
        return "./edited-llc"

    def judge(self, *bodies, case=OUT + IN, target="gfx900", flags=()):
        """Compares two assembly bodies. One is checked if the case has expected values, and else only run."""
        builds = [self.assemble(f"side{index}", body, target) for index, body in enumerate(bodies)]
        file = self.write("case.toml", f'source = "side0.s"\ntarget = "{target}"\n{case}')
        alone = "check" if "expect" in case else "run"
        return self.run(alone if len(builds) == 1 else "compare", *builds, file, *flags)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def nights(tmp_path):
    return Nights(tmp_path)


def pytest_sessionfinish(session, exitstatus):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if exitstatus == 0 and skipped:
        session.exitstatus = SKIPPED_EXIT_CODE
