"""The commands. A build is a word such as "llc-22 -O0", as on the command line. Each releases the GIL."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from .case import Case, StrPath
from .errors import InputError
from .results import Bisection, Results, Run, Verdict, read_results

Words = str | Sequence[str]


def _words(words: Words) -> list[str]:
    return [words] if isinstance(words, str) else list(words)


def _require_range(name: str, number: int | None, least: int, most: int) -> None:
    if number is not None and not least <= number <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {number}")


@contextmanager
def _options(builds: Sequence[StrPath], cases: Sequence[Case | StrPath], target: Words, device: str,
             filter: str | None, ignore: Words, max_steps: int | None, jobs: int | None) -> Iterator[_native.Options]:
    if not cases:
        raise InputError("there is no case to judge")
    _require_range("max_steps", max_steps, 1, 1 << 62)
    _require_range("jobs", jobs, 1, 4096)
    options = _native.Options()
    options.builds = [os.fspath(build) for build in builds]
    options.targets = _words(target)
    options.device = device
    options.filter = filter
    options.ignored_rules = _words(ignore)
    options.max_steps = max_steps
    options.jobs = jobs or 0
    with tempfile.TemporaryDirectory(prefix="lanediff-") as folder:
        options.paths = [os.fspath(case.save(Path(folder, str(index), Path(case.source).stem))
                                   if isinstance(case, Case) else case) for index, case in enumerate(cases)]
        yield options


def _judge(options: _native.Options, min_coverage: float | None, effort: int, hints: StrPath | None) -> Results:
    _require_range("effort", effort, 1, 1000)
    options.effort = effort
    options.hints = None if hints is None else os.fspath(hints)
    options.min_coverage = None if min_coverage is None else str(float(min_coverage))
    results = read_results(*_native.judge(options)[0])
    if all(result.verdict == Verdict.ERROR for result in results):
        results.require()
    return results


def compare(before: StrPath, after: StrPath, *cases: Case | StrPath, target: Words = (), device: str = "emulator",
            filter: str | None = None, ignore: Words = (), max_steps: int | None = None,
            jobs: int | None = None, min_coverage: float | None = None, effort: int = 1,
            hints: StrPath | None = None) -> Results:
    """Builds with both, runs both, and compares every lane. Raises InputError if nothing could be judged."""
    with _options([before, after], cases, target, device, filter, ignore, max_steps, jobs) as options:
        return _judge(options, min_coverage, effort, hints)


def check(build: StrPath, *cases: Case | StrPath, target: Words = (), device: str = "emulator",
          filter: str | None = None, ignore: Words = (), max_steps: int | None = None,
          jobs: int | None = None, min_coverage: float | None = None, effort: int = 1,
          hints: StrPath | None = None) -> Results:
    """Judges one build by expected values, the IR interpreter and the checkers. Raises as `compare` does."""
    with _options([build], cases, target, device, filter, ignore, max_steps, jobs) as options:
        return _judge(options, min_coverage, effort, hints)


def _array(type_name: str, content: bytearray) -> NDArray[Any]:
    if type_name == "bf16":
        return (np.frombuffer(content, np.uint16).astype(np.uint32) << 16).view(np.float32)
    return np.frombuffer(content, f"<{type_name[0]}{int(type_name[1:]) // 8}")


def run(build: StrPath, case: Case | StrPath, *, target: str | None = None, device: str = "emulator",
        filter: str | None = None, ignore: Words = (), max_steps: int | None = None, jobs: int | None = None,
        require: bool = True) -> Run:
    """Runs once with the checkers on, and gives the buffers.

    Raises Failure for a finding, and Undecided if the run cannot be trusted, unless `require` is false.
    """
    __tracebackhide__ = True
    with _options([build], [case], target or (), device, filter, ignore, max_steps, jobs) as options:
        options.uses_expected = False
        described, buffers = _native.judge(options)
    results = read_results(*described)
    if len(results) > 1:
        raise InputError(f"run needs one kernel, and this has {len(results)}: pick one with `filter`")
    if require or results[0].verdict == Verdict.ERROR:
        results.require()
    outputs = {name: _array(type_name, content) for name, type_name, content in buffers}
    if isinstance(case, Case):
        outputs = {name: array.reshape(np.shape(case.args[name])) for name, array in outputs.items()}
    return Run(results[0], outputs)


def bisect(build: StrPath, case: Case | StrPath, *, good: StrPath | None = None, target: str | None = None,
           filter: str | None = None, ignore: Words = (), max_steps: int | None = None,
           seconds: int = 600) -> Bisection:
    """Names the pass of `build` that breaks the case. `good` is a build to compare with.

    Raises InputError if the case does not fail.
    """
    _require_range("seconds", seconds, 0, (1 << 32) - 1)
    builds = [build] if good is None else [good, build]
    with _options(builds, [case], target or (), "emulator", filter, ignore, max_steps, None) as options:
        described, fields = _native.bisect(options, seconds)
    return Bisection(read_results(*described)[0], **fields)
