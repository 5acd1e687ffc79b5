"""Builds the programs in tests/programs as their users would, and changes one instruction of a library."""

import re
import shutil
import subprocess
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
SYSTEM = Path("/usr/lib/x86_64-linux-gnu")
# What Debian's HIP 5.2 needs under a newer clang.
HIP_FLAGS = ["-x", "hip", "--rocm-path=/usr", "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode",
             "--hip-version=5.2.0", "-mcode-object-version=5", "-std=c++17", "-w", "-O2"]


def build_hip(source: Path, program: Path, *flags: str) -> Path:
    subprocess.run(["/usr/lib/llvm-19/bin/clang++", *HIP_FLAGS, str(source), "-o", str(program), *flags, "-lamdhip64"],
                   check=True)
    return program


def build_host(library: str, folder: Path) -> Path:
    program = folder / library
    subprocess.run(["clang++-22", "-x", "c++", "-D__HIP_PLATFORM_AMD__", "-w", str(PROGRAMS / f"{library}.hip"),
                    "-o", str(program), f"-l{library}", "-lamdhip64"], check=True)
    return program


def change_instruction(library: Path, copy: Path, case: Path, mnemonic: str, into: str) -> Path:
    """In a copy of the library, gives the case's kernel another opcode for its last such instruction."""
    text = case.read_text()
    source, kernel, target = re.findall('^(?:source|kernel|target) = "([^":]*)', text, re.M)
    code = case.parent / source
    listing = subprocess.check_output(["llvm-objdump-22", f"--disassemble-symbols={kernel}", str(code)], text=True)
    operands, address = re.findall(rf"\t{mnemonic} (.*?) *// (\w+):", listing)[-1]
    encoded = subprocess.check_output(["llvm-mc-22", "-triple=amdgcn", f"-mcpu={target}", "-show-encoding"],
                                      input=f"{into} {operands}", text=True)
    sections = subprocess.check_output(["llvm-readelf-22", "-S", str(code)], text=True)
    text_address, text_offset = re.findall(r"\.text +PROGBITS +(\w+) (\w+)", sections)[0]
    shutil.copy(library, copy)
    with copy.open("r+b") as file:
        file.seek(library.read_bytes().index(code.read_bytes()) + int(address, 16) - int(text_address, 16) +
                  int(text_offset, 16))
        file.write(bytes(int(byte, 16) for byte in re.findall(r"0x(\w\w)[],]", encoded.split("encoding:")[1])))
    return copy
