#!/usr/bin/python3
"""Writes the inputs and expected values of the cases from the models in models/."""

import argparse
import sys
from pathlib import Path

from models import MODELS
from models.case import Case

KERNELS = Path(__file__).resolve().parent
MODELLED_FOLDERS = ("hip", "hand-over", "opencl", "rdna", "rdna4", "vulkan", "regseq-phi", "uniform-phi", "sink-exec",
                    "xnor", "xnack-clause")


def stale_files(case: Case) -> list[Path]:
    """The data files that are missing, differ from the model's, or are not the model's at all."""
    on_disk = {path.name: path.read_text() for path in case.folder.glob("*.txt")}
    names = on_disk.keys() | case.files.keys()
    return [case.folder / name for name in sorted(names) if on_disk.get(name) != case.files.get(name)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is stale")
    check_only: bool = parser.parse_args().check

    names = {f"{top}/{file.parent.name}" for top in MODELLED_FOLDERS
             for file in (KERNELS / top).glob("*/case.toml")}
    problems = [f"{name}: the case has no model" for name in sorted(names - MODELS.keys())]
    problems += [f"{name}: the model has no case" for name in sorted(MODELS.keys() - names)]
    for name in sorted(names & MODELS.keys()):
        case = Case(KERNELS / name)
        MODELS[name](case)
        problems += [f"{name}: the model does not give {file}" for file in case.missing_files()]
        for path in stale_files(case):
            if path.name not in case.files:
                problems.append(f"{name}: the model does not give {path.name}; remove it")
            elif check_only:
                problems.append(f"{name}: {path.name} is stale; run kernels/regenerate.py")
            else:
                path.write_text(case.files[path.name])
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
