"""A team's nightly job, for the tests."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("LANEDIFF", str(ROOT / "build/bin/lanediff"))

STORE = """
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(i32 addrspace(1)* %out) {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 {value}, i32 addrspace(1)* %at
  ret void
}}
"""


class Nights:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.state = folder / "lanediff-nightly"
        self.environment = {**os.environ, "LANEDIFF_CACHE": str(folder / "cache")}
        (folder / "cases").mkdir(parents=True)
        self.configure()

    def configure(self, build: str = "llc-22", job: str = "", top: str = "search_seconds = 0") -> None:
        (self.folder / "nightly.toml").write_text(
            f'{top}\n[[job]]\nname = "main"\nbuilds = "{build}"\nsuites = ["cases"]\n{job}')

    def add_case(self, name: str, value: int = 1, expected: int | None = None, lanes: int = 4) -> None:
        """Its kernel stores `value` in four lanes, so a buffer of fewer is overrun."""
        folder = self.folder / "cases" / name
        folder.mkdir(exist_ok=True)
        (folder / "kernel.ll").write_text(STORE.format(value=value))
        (folder / "expected.txt").write_text(f"{value if expected is None else expected}\n" * lanes)
        (folder / "case.toml").write_text(
            'source = "kernel.ll"\nblock = [4]\n[[arg]]\nname = "out"\ntype = "u32"\nexpect = "expected.txt"\n')

    def copy_case(self, name: str) -> None:
        shutil.copytree(ROOT / "kernels" / name, self.folder / "cases" / Path(name).name,
                        ignore=shutil.ignore_patterns("*.hip", "*.comp", "*-hip.toml", "*-vulkan.toml"))

    def start(self, *words: str) -> subprocess.Popen[str]:
        return subprocess.Popen([PROGRAM, "nightly", "nightly.toml", *words], cwd=self.folder, env=self.environment,
                                text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def lanediff(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([PROGRAM, *words], cwd=self.folder, env=self.environment, text=True, capture_output=True)

    def run(self, *words: str) -> subprocess.CompletedProcess[str]:
        return self.lanediff("nightly", "nightly.toml", *words)

    def results(self) -> Any:
        return json.loads((self.state / "results.json").read_text())["results"]

    def verdicts(self) -> list[tuple[str, ...]]:
        return [(one["job"], one["case"], one["target"], one["verdict"]) for one in self.results()]

    def night(self) -> tuple[int, dict[str, str]]:
        """Runs one. Gives its exit code, and the standing of each case that is not just passing."""
        code = self.run().returncode
        return code, {one["name"]: one["history"]["standing"] for one in self.results()
                      if one["history"]["standing"] != "passing"}

    def query(self, statement: str) -> list[Any]:
        with closing(sqlite3.connect(self.state / "history.sqlite", isolation_level=None)) as history:
            return history.execute(statement).fetchall()


def wrap_llc(nights, before="true", rewrite=None):
    """`rewrite` is a sed script for the IR, which makes it miscompile."""
    if rewrite:
        before = ('for word; do shift; case $word in *.ll) sed "%s" "$word" > "$0.$$.ll"; word=$0.$$.ll ;; esac; '
                  'set -- "$@" "$word"; done' % rewrite)
    wrapper = nights.folder / "llc"
    wrapper.write_text(f'#!/bin/sh\ncase "$*" in *--version*) ;; *) {before} ;; esac\nexec llc-22 "$@"\n')
    wrapper.chmod(0o755)
    nights.configure("./llc")
