"""One kernel of the suite: its good code, and the mutants of it that change an output of its own case."""

import functools
import hashlib
import itertools
import json
import math
import shlex
import subprocess
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

from edits import Edit, edits
from program import TARGET, Outcome, Program

GOOD = "llc-22"
# Far more than a case of the suite or an inferred launch takes. It shortens the wait for a mutant that never ends.
STEP_LIMIT = "--max-steps=2000000"

Outputs = list[list[str]]


class Mutant(NamedTuple):
    edit: Edit
    # The largest in the outputs of its case: relative for a float, and 1 for anything else.
    change: float


@functools.cache
def good_version() -> str:
    return subprocess.run([GOOD, "--version"], check=True, capture_output=True, text=True).stdout


def write_script(file: Path, body: str) -> None:
    # A child writes it: a file that this process has open while another thread forks cannot be run.
    subprocess.run(["sh", "-c", 'cat >"$0" && chmod +x "$0"', file], input=f"#!/bin/sh\n{body}\n", text=True,
                   check=True)


def relative_change(good: str, bad: str) -> float:
    a, b = float(good), float(bad)
    return min(1.0, abs(a - b) / max(abs(a), abs(b))) if math.isfinite(a - b) and a != b else 1.0


class Kernel:
    def __init__(self, case: Path, lanediff: Program, work: Path, seed: int) -> None:
        self.name = case.parent.name
        self.case = case
        self.lanediff = lanediff
        fields = tomllib.loads(case.read_text())
        self.source = case.with_name(fields["source"])
        self.buffers = [buffer for table in ("arg", "buffer", "variable") for buffer in fields.get(table, [])
                        if "expect" in buffer]

        # The mutants are kept for as long as the kernel, its data, the compiler and the edits stay the same.
        inputs = [*sorted(case.parent.iterdir()), Path(__file__).with_name("edits.py")]
        stamp = hashlib.sha256(b"".join([good_version().encode(), *map(Path.read_bytes, inputs)])).hexdigest()
        self.folder = work / f"{self.name}-{seed}-{stamp[:8]}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.code = self.folder / "good.hsaco"
        if not self.code.exists():
            self.compile()
        self.record = self.folder / "mutants.json"
        kept = json.loads(self.record.read_text()) if self.record.exists() else {"tried": 0, "mutants": []}
        self.tried: int = kept["tried"]
        self.mutants = [Mutant(Edit(*edit), change) for edit, change in kept["mutants"]]
        self.untried = itertools.islice(edits(self.code, TARGET, f"{seed} {self.name}"), self.tried, None)
        self.good_outputs: Outputs | None = None

    def compile(self) -> None:
        """Takes the object from lanediff's own call of llc, so that it has the same IR and flags."""
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            recorder = Path(scratch, "llc")
            write_script(recorder, f'{GOOD} "$@" || exit\n'
                         'for word; do [ "$last" != -o ] || cp "$word" "$0.o"; last=$word; done')
            outcome = self.lanediff("check", shlex.quote(str(recorder)), self.case)
            if outcome.code != 0:
                raise RuntimeError(f"{self.name} does not pass its own case:\n{outcome}")
            subprocess.run(["ld.lld-22", "-shared", "llc.o", "-o", "linked"], cwd=scratch, check=True)
            Path(scratch, "linked").rename(self.code)

    def code_of(self, edit: Edit) -> Path:
        return self.folder / f"{edit.offset:x}-{edit.encoding}.hsaco"

    def outputs_of(self, code: Path) -> Outputs | None:
        """Each element in digits that tell all its bits but a NaN's, or None for a run that is cut short."""
        outputs = []
        for buffer in self.buffers:
            outputs.append(self.lanediff("run", shlex.quote(str(code)), self.case, "--print", buffer["name"],
                                         STEP_LIMIT).stdout.split())
            if not outputs[-1]:
                return None
        return outputs

    def largest_change(self, code: Path) -> float:
        """A run that faults or hangs has none: catching that is no test of the comparison."""
        self.good_outputs = self.good_outputs or self.outputs_of(self.code)
        if self.good_outputs is None:
            raise RuntimeError(f"{self.code} does not finish its case")
        return max((relative_change(a, b) if buffer["type"][0] in "fb" else 1.0
                    for buffer, good, bad in zip(self.buffers, self.good_outputs, self.outputs_of(code) or [])
                    for a, b in zip(good, bad) if a != b), default=0.0)

    def find_mutants(self, count: int) -> list[Mutant]:
        """The first that change an output. There are fewer only if the kernel has no more."""
        while len(self.mutants) < count and (edit := next(self.untried, None)):
            self.tried += 1
            code = self.code_of(edit)
            code.write_bytes(edit.applied_to(self.code.read_bytes()))
            if change := self.largest_change(code):
                self.mutants.append(Mutant(edit, change))
            else:
                code.unlink()
        self.record.write_text(json.dumps({"tried": self.tried, "mutants": self.mutants}))
        return self.mutants[:count]

    def compare_bare(self, code: Path) -> Outcome:
        """The code comes from a stand-in for llc, since built code would leave the inference no IR to read."""
        script = code.with_suffix(".llc")
        if not script.exists():
            write_script(script, f'case " $* " in *" -filetype=obj "*) ;; *) exec {GOOD} "$@" ;; esac\n'
                         f'while [ "$1" != -o ]; do shift; done\nexec cp "$(dirname "$0")/{code.name}" "$2"')
        return self.lanediff("compare", GOOD, shlex.quote(str(script)), self.source, STEP_LIMIT)
