import enum
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray


class Error(Exception):
    """The base of lanediff's exceptions. `result` is the judgement behind it, if there is one."""

    def __init__(self, message: str, result: "Result | None" = None) -> None:
        super().__init__(message)
        self.result = result


class InputError(Error, ValueError):
    """Bad input or a missing tool."""


class Undecided(Error):
    """No judgement could be made; the message says why."""


class Failure(Error, AssertionError):
    """The code is wrong."""


class Verdict(enum.StrEnum):
    PASS = "pass"
    FIXED = "fixed"
    REGRESSED = "regressed"
    WRONG = "wrong"
    DIFFERS = "differs"
    ERROR = "error"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Step:
    """One instruction in the story of a finding."""

    role: str
    pc: int
    instruction: str
    exec: int | None
    remark: str | None


@dataclass(frozen=True)
class Finding:
    kind: str
    side: str
    message: str
    signature: str
    lanes: tuple[int, ...]
    pc: int | None
    instruction: str | None
    trace: tuple[Step, ...]
    # How many lanes `lanes` and each step's `exec` are out of.
    wave_size: int = 64


@dataclass(frozen=True, repr=False)
class Result:
    """The judgement of one kernel on one target. It is true only for `pass` and `fixed`."""

    case: str
    kernel: str | None
    target: str | None
    verdict: Verdict
    reason: str | None
    coverage: float | None
    findings: tuple[Finding, ...]
    notes: tuple[Finding, ...]
    # What the program prints, and all that its JSON report holds.
    text: str
    fields: Mapping[str, Any] = field(compare=False)
    reason_code: str | None = None
    compared: float | None = None

    def __bool__(self) -> bool:
        return self.verdict in (Verdict.PASS, Verdict.FIXED)

    def __repr__(self) -> str:
        return self.text

    def require(self) -> None:
        """Raises Failure, InputError or Undecided, unless it is true."""
        __tracebackhide__ = True
        if self.verdict == Verdict.ERROR:
            raise InputError(self.reason or self.text, self)
        if not self:
            raise (Undecided if self.verdict == Verdict.UNDECIDED else Failure)(self.text, self)


class Results(tuple[Result, ...]):
    """It is true only if there are results and each is true, so that it can be asserted."""

    def __bool__(self) -> bool:
        return len(self) > 0 and all(self)

    def __repr__(self) -> str:
        return "\n".join(result.text for result in [result for result in self if not result] or self)

    def require(self) -> None:
        """Raises for the gravest result, as the program's exit code ranks them."""
        __tracebackhide__ = True
        for result in sorted(self, key=lambda one: (one.verdict == Verdict.UNDECIDED, one.verdict == Verdict.ERROR)):
            result.require()


@dataclass(frozen=True, eq=False)
class Run:
    """`run[name]` is a buffer as the kernel left it. There are none if the kernel did not end."""

    result: Result
    outputs: Mapping[str, NDArray[Any]]

    def __bool__(self) -> bool:
        return bool(self.result)

    def __contains__(self, name: object) -> bool:
        return name in self.outputs

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self.outputs:
            raise KeyError(f"the run has no buffer {name!r}; it has: {', '.join(self.outputs) or 'none'}")
        return self.outputs[name]


@dataclass(frozen=True)
class Bisection:
    failure: Result
    # None unless the experiments single a pass out. `suspects` are those that could not be told apart.
    culprit: str | None
    suspects: tuple[str, ...]
    function: str | None
    stage: str | None
    account: str
    is_confirmed: bool
    diff: str
    ran_out_of_time: bool
    # For a fault in selection: SelectionDAG or GlobalISel, and the first stage after which the fault is there.
    selector: str | None
    first_stage: str | None


def _read_finding(fields: dict[str, Any]) -> Finding:
    trace = tuple(Step(step["role"], step["pc"], step["instruction"], int(step["exec"], 16) if step["exec"] else None,
                       step["remark"]) for step in fields["trace"])
    return Finding(fields["kind"], fields["side"], fields["message"], fields["signature"], tuple(fields["lanes"]),
                   fields["pc"], fields["instruction"], trace, fields["wave_size"])


def read_results(report: str, texts: list[str]) -> Results:
    return Results(Result(fields["case"], fields["kernel"], fields["target"], Verdict(fields["verdict"]),
                          fields["reason"], fields["coverage"], tuple(map(_read_finding, fields["findings"])),
                          tuple(map(_read_finding, fields["notes"])), text.rstrip(), fields,
                          fields["reason_code"], fields["compared"])
                   for fields, text in zip(json.loads(report)["results"], texts))
