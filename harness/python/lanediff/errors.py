from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .results import Result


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
