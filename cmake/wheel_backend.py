"""Builds the Python package with CMake, through the interface of PEP 517.

The wheel holds the module, the program and lanediff's own files. CMAKE_ARGS is passed to CMake, and the config
setting build-dir names a build folder to keep.
"""

import base64
import hashlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

Settings = dict[str, str] | None

PROJECT = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
(VERSION,) = re.findall(r"project\(lanediff VERSION (\S+)", Path("CMakeLists.txt").read_text("utf-8"))
STEM = f"{PROJECT['name']}-{VERSION}"
ADVICE = "lanediff's `scripts/setup --python` installs what the build needs on Debian 12."


def cmake(*words: str | Path) -> None:
    if shutil.which("cmake") is None:
        sys.exit(f"cmake is missing. {ADVICE}")
    if subprocess.run(["cmake", *words]).returncode != 0:
        sys.exit(f"cmake failed. {ADVICE}")


def build_package(build: Path, package: Path) -> None:
    generator = ["-G", "Ninja"] if shutil.which("ninja") and not (build / "CMakeCache.txt").exists() else []
    cmake("-S", ".", "-B", build, *generator, "-DLANEDIFF_TESTS=OFF", "-DLANEDIFF_PYTHON=ON",
          "-DLANEDIFF_PYTHON_FOLDER=.", f"-DPython3_EXECUTABLE={sys.executable}",
          *shlex.split(os.environ.get("CMAKE_ARGS", "")))
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    cmake("--build", build, "--parallel", jobs, "--target", "lanediff", "lanediff_python")
    for component in ("program", "python"):
        cmake("--install", build, "--prefix", package, "--component", component, "--strip")


def metadata() -> str:
    fields = [("Metadata-Version", "2.1"), ("Name", PROJECT["name"]), ("Version", VERSION),
              ("Summary", PROJECT["description"]), ("Requires-Python", PROJECT["requires-python"]),
              *(("Requires-Dist", name) for name in PROJECT["dependencies"]),
              ("Description-Content-Type", "text/markdown")]
    return "".join(f"{key}: {value}\n" for key, value in fields) + "\n" + Path(PROJECT["readme"]).read_text("utf-8")


def wheel_tag() -> str:
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    return f"{python}-{python}{sys.abiflags}-{re.sub('[-.]', '_', sysconfig.get_platform())}"


def record_line(root: Path, file: Path) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).decode().rstrip("=")
    return f"{file.relative_to(root)},sha256={digest},{file.stat().st_size}\n"


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    info = Path(metadata_directory, f"{STEM}.dist-info")
    info.mkdir(parents=True)
    (info / "METADATA").write_text(metadata(), "utf-8")
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: lanediff\nRoot-Is-Purelib: false\nTag: {wheel_tag()}\n")
    (info / "entry_points.txt").write_text(
        "[console_scripts]\n" + "".join(f"{name} = {entry}\n" for name, entry in PROJECT["scripts"].items()))
    return info.name


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    name = f"{STEM}-{wheel_tag()}.whl"
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "wheel")
        build_package(Path((config_settings or {}).get("build-dir", f"{scratch}/build")), root / "lanediff")
        record = f"{prepare_metadata_for_build_wheel(str(root))}/RECORD"
        files = sorted(file for file in root.rglob("*") if file.is_file())
        with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as wheel:
            for file in files:
                wheel.write(file, file.relative_to(root))
            wheel.writestr(record, "".join(record_line(root, file) for file in files) + f"{record},,\n")
    return name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    tracked = subprocess.run(["git", "ls-files", "-z"], check=True, capture_output=True, text=True).stdout
    with tarfile.open(Path(sdist_directory, f"{STEM}.tar.gz"), "w:gz") as archive:
        for file in filter(None, tracked.split("\0")):
            archive.add(file, f"{STEM}/{file}")
        content = metadata().encode()
        entry = tarfile.TarInfo(f"{STEM}/PKG-INFO")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return f"{STEM}.tar.gz"
