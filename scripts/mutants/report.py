"""Sorts the survivors by kind, and gives the share that was caught."""

import re
from collections import defaultdict
from typing import NamedTuple

from kernel import Mutant
from program import Outcome

SMALL_CHANGE = 1e-4


class Judged(NamedTuple):
    kernel: str
    mutant: Mutant
    # Only of a survivor.
    outcome: Outcome | None


def is_caught(outcome: Outcome) -> bool:
    return outcome.code == 1 and all(finding["kind"] != "compiler-crash"
                                     for result in outcome.results for finding in result["findings"])


def kind_of_survivor(mutant: Mutant, outcome: Outcome) -> str:
    if is_caught(outcome):
        return "a false alarm: the kernel fails with no mutation too"
    for result in outcome.results:
        if result["verdict"] != "pass":
            return f"{result['verdict']}: {result.get('reason_code') or result['reason']}"
    if outcome.code != 0:
        return f"exit {outcome.code}: {outcome.stderr.strip()}"
    if any(result["unrun_changes"] for result in outcome.results):
        return "pass: no inferred launch runs the instruction"
    if mutant.change < SMALL_CHANGE:
        return f"pass: the floats of its own case move by less than {SMALL_CHANGE:.2%}"
    return "pass: no inferred launch shows the change"


def print_survivors(judged: list[Judged]) -> None:
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for kernel, mutant, outcome in judged:
        if outcome:
            groups[kind_of_survivor(mutant, outcome)].append(
                f"  {kernel}, {mutant.edit.kind}: {mutant.edit.before}  ->  {mutant.edit.after}\n    {outcome.command}")
    kinds = sorted(groups, key=lambda kind: (-len(groups[kind]), kind))
    for kind in kinds:
        print(kind, *groups[kind], "", sep="\n")
    for kind in kinds:
        print(f"{len(groups[kind]):5} survive as {kind}")


def print_shares(judged: list[Judged]) -> float:
    """Returns that of all."""
    rows: dict[str, list[bool]] = {row: [] for row in ("opcode", "swap", "constant", "integer", "float", "all")}
    for _, (edit, _), outcome in judged:
        for row in (edit.kind, "float" if re.match(r"\w*_f(16|32|64)", edit.before) else "integer", "all"):
            rows[row].append(outcome is None)
    for row, hits in rows.items():
        if hits:
            print(f"{row:9} {sum(hits):5} of {len(hits):5} caught  {sum(hits) / len(hits):.1%}")
    return sum(rows["all"]) / len(judged)
