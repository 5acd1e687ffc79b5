from typing import Any

version: str

class Options:
    builds: list[str]
    paths: list[str]
    targets: list[str]
    device: str
    jobs: int
    filter: str | None
    max_steps: int | None
    min_coverage: str | None
    effort: int
    hints: str | None
    ignored_rules: list[str]
    uses_expected: bool

# The JSON report, and each result's text.
Described = tuple[str, list[str]]

# Without `uses_expected`, also each buffer's name, type and content.
def judge(options: Options, /) -> tuple[Described, list[tuple[str, str, bytearray]]]: ...
def bisect(options: Options, seconds: int, /) -> tuple[Described, dict[str, Any]]: ...
def program() -> str: ...
