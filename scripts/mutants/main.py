"""Measures what a `pass` on a kernel with no case is worth: the share of wrong instructions that it catches.
Exits 1 if that is below 95%, and 2 if it cannot be measured."""

import argparse
import functools
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

from kernel import Kernel, Mutant
from program import Outcome, Program
from report import Judged, is_caught, print_shares, print_survivors

ROOT = Path(__file__).resolve().parents[2]
LEAST_SHARE = 0.95


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/sweep mutants", description=__doc__)
    parser.add_argument("--program", default=os.environ.get("LANEDIFF", ROOT / "build/bin/lanediff"),
                        help="the lanediff to measure; by default $LANEDIFF, else that of build/")
    parser.add_argument("--work", type=Path, default=ROOT / "build/mutants", help="keeps the mutants between runs")
    parser.add_argument("--count", type=int, default=1000, help="at least this many mutants that change an output")
    parser.add_argument("--filter", default="", metavar="REGEX", help="only these kernels")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--survivors", action="store_true", help="count as caught what was caught when last judged")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    if min(arguments.count, arguments.jobs) < 1:
        parser.error("--count and --jobs start at 1")
    if not shutil.which(arguments.program):
        parser.error(f"{arguments.program} is no program")
    return arguments


def choose_mutants(pool: Executor, kernels: list[Kernel], count: int) -> list[list[Mutant]]:
    """Each kernel gives the same number, and those that can make up for the ones that run out."""
    share = total = 0
    while total < count:
        share += -(-(count - total) // len(kernels))
        found = list(pool.map(Kernel.find_mutants, kernels, [share] * len(kernels)))
        if sum(map(len, found)) == total:
            raise RuntimeError(f"these kernels have only {total} mutants that change an output")
        total = sum(map(len, found))
    return found


def judge(kernel: Kernel, mutants: list[Mutant], only_survivors: bool) -> list[Judged]:
    record = kernel.folder / "caught.json"
    caught: dict[str, bool] = json.loads(record.read_text()) if record.exists() else {}
    unchanged = functools.cache(lambda: kernel.compare_bare(kernel.code))

    def survival(code: Path) -> Outcome | None:
        if only_survivors and caught.get(code.stem):
            return None
        # An alarm that needs no mutation catches nothing, and a search that finds no launch is slow to repeat.
        if unchanged().code == 1 or not any(result["coverage"] for result in unchanged().results):
            return unchanged()
        outcome = kernel.compare_bare(code)
        return None if is_caught(outcome) else outcome

    judged = [Judged(kernel.name, mutant, survival(kernel.code_of(mutant.edit))) for mutant in mutants]
    caught |= {kernel.code_of(one.mutant.edit).stem: one.outcome is None for one in judged}
    record.write_text(json.dumps(caught))
    print(f"{kernel.name}: {sum(one.outcome is None for one in judged)} of {len(judged)} caught", file=sys.stderr)
    return judged


def main() -> int:
    arguments = parse_arguments()
    work = arguments.work.resolve()
    lanediff = Program(str(arguments.program), work / "cache")
    cases = [case for case in sorted(ROOT.glob("kernels/hip/*/case.toml"))
             if re.search(arguments.filter, case.parent.name)]
    if not cases:
        raise RuntimeError("no kernel matches the filter")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        kernels = list(pool.map(lambda case: Kernel(case, lanediff, work, arguments.seed), cases))
        mutants = choose_mutants(pool, kernels, arguments.count)
        judged = [one for some in pool.map(judge, kernels, mutants, [arguments.survivors] * len(kernels))
                  for one in some]
    print_survivors(judged)
    return 0 if print_shares(judged) >= LEAST_SHARE else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (RuntimeError, OSError, re.error, subprocess.CalledProcessError) as error:
        print(f"scripts/sweep mutants: {error}", file=sys.stderr)
        sys.exit(2)
