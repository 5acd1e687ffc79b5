"""Runs lanediff, and reads its report."""

import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

TARGET = "gfx900"


class Outcome(NamedTuple):
    command: str
    code: int
    stdout: str
    stderr: str
    results: list[dict[str, Any]]

    def __str__(self) -> str:
        return f"{self.command}\n{self.stdout}{self.stderr}"


class Program(NamedTuple):
    path: str
    cache: Path

    def __call__(self, *words: str | Path) -> Outcome:
        command = [self.path, *map(str, words), "--target", TARGET]
        with tempfile.TemporaryDirectory() as scratch:
            report = Path(scratch, "report.json")
            done = subprocess.run([*command, "--jobs", "1", "--json", report], capture_output=True, text=True,
                                  env={**os.environ, "LANEDIFF_CACHE": str(self.cache)})
            results = json.loads(report.read_text())["results"] if report.exists() else []
        return Outcome(shlex.join(command), done.returncode, done.stdout, done.stderr, results)
