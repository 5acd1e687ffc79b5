"""A model's view of one case: the launch that case.toml states, and the data files that it names."""

import math
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from .inputs import Inputs
from .numeric import chunks, signed, to_bf16, to_f16, to_f32, unsigned

Number = TypeVar("Number", int, float)

NUMBERS_PER_LINE = 8
ROUNDINGS: dict[str, Callable[[float], float]] = {"f16": to_f16, "bf16": to_bf16, "f32": to_f32, "f64": float}


def number_text(type_name: str, value: float, must_be_exact: bool) -> str:
    """An integer wraps to the type, as in C. A float gets enough digits to read back unchanged."""
    if type_name in ROUNDINGS:
        rounded = ROUNDINGS[type_name](value)
        if must_be_exact and rounded != value and not math.isnan(value):
            raise ValueError(f"{value!r} is not exact in {type_name}")
        return repr(rounded) if type_name == "f64" else f"{rounded:.9g}"
    if not isinstance(value, int):
        raise TypeError(f"{value!r} is not an integer")
    bits = int(type_name[1:])
    return str(signed(value, bits)) if type_name[0] == "i" else f"0x{unsigned(value, bits):0{bits // 4}x}"


class Case:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.random = Inputs(folder.name)
        self.files: dict[str, str] = {}
        self._toml = tomllib.loads((folder / "case.toml").read_text())
        self.entries: dict[str, dict[str, Any]] = {
            entry["name"]: entry
            for table in ("arg", "buffer", "variable", "constant") for entry in self._toml.get(table, [])}
        self.blocks: int = math.prod(self._toml.get("grid", [1]))
        self.block_size: int = math.prod(self._toml.get("block", [64]))

    def integer(self, name: str) -> int:
        return int(self.entries[name]["value"])

    def real(self, name: str) -> float:
        return float(self.entries[name]["value"])

    def give(self, name: str, values: Iterable[Number]) -> list[Number]:
        """Sets a buffer's `data`, and returns it."""
        data = list(values)
        self._write(name, "data", data, must_be_exact=True)
        return data

    def expect(self, name: str, values: Iterable[float]) -> None:
        """Sets a buffer's `expect`. Without a tolerance, the model must do its own rounding."""
        tolerance = self.entries[name].get("tolerance", self._toml.get("tolerance", 0))
        self._write(name, "expect", values, must_be_exact=tolerance == 0)

    def missing_files(self) -> list[str]:
        named = [entry.get(key) for entry in self.entries.values() for key in ("data", "expect")]
        return [file for file in named if isinstance(file, str) and file not in self.files]

    def _write(self, name: str, key: str, values: Iterable[float], must_be_exact: bool) -> None:
        entry = self.entries[name]
        texts = [number_text(entry["type"], value, must_be_exact) for value in values]
        self.files[entry[key]] = "".join(" ".join(line) + "\n" for line in chunks(texts, NUMBERS_PER_LINE))


Model = Callable[[Case], None]
MODELS: dict[str, Model] = {}


def model(case_name: str) -> Callable[[Model], Model]:
    """Registers the model of the case in the folder `case_name`."""
    def register(function: Model) -> Model:
        MODELS[case_name] = function
        return function
    return register
