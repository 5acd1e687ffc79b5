"""Buries a small kernel's body in a large, well-defined kernel whose every value reaches the output."""

import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

OPERATIONS = ["add", "sub", "xor", "mul", "and", "or"]


class Haystack:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.values = ["%hay.id"]
        self.block = "hay.entry"
        self.count = 0

    def name(self) -> str:
        self.count += 1
        return f"hay.{self.count}"

    def define(self, text: str) -> str:
        name = "%" + self.name()
        self.lines.append(f"  {name} = {text}")
        return name

    def start(self, block: str) -> None:
        self.lines.append(f"{block}:")
        self.block = block

    def arithmetic(self, count: int) -> str:
        value = self.values[-1]
        for _ in range(count):
            other = self.random.choice([*self.values[-8:], self.random.randrange(1, 9999)])
            value = self.define(f"{self.random.choice(OPERATIONS)} i32 {value}, {other}")
        return self.define(f"add i32 {value}, {self.values[-1]}")

    def branch(self) -> str:
        before, side, join = self.block, self.name(), self.name()
        bit = self.define(f"and i32 {self.values[-1]}, {1 << self.random.randrange(6)}")
        self.lines.append(f"  br i1 {self.define(f'icmp eq i32 {bit}, 0')}, label %{side}, label %{join}")
        self.start(side)
        value = self.arithmetic(8)
        self.lines.append(f"  br label %{join}")
        self.start(join)
        return self.define(f"phi i32 [ {self.values[-1]}, %{before} ], [ {value}, %{side} ]")

    def loop(self) -> str:
        before, body, done = self.block, self.name(), self.name()
        self.lines.append(f"  br label %{body}")
        self.start(body)
        trip = self.define(f"phi i32 [ 0, %{before} ], [ %{body}.trip, %{body} ]")
        self.values.append(self.define(f"phi i32 [ {self.values[-1]}, %{before} ], [ %{body}.sum, %{body} ]"))
        self.lines.append(f"  %{body}.sum = add i32 {self.arithmetic(6)}, {trip}")
        self.lines.append(f"  %{body}.trip = add i32 {trip}, 1")
        self.lines.append(f"  br i1 {self.define(f'icmp ult i32 %{body}.trip, 5')}, label %{body}, label %{done}")
        self.start(done)
        return f"%{body}.sum"

    def store(self) -> str:
        index = self.define(f"add i32 %hay.id, {64 * self.random.randrange(16)}")
        address = self.define(f"getelementptr i32, i32 addrspace(1)* %hay, i32 {index}")
        value = self.define(f"xor i32 {self.define(f'load i32, i32 addrspace(1)* {address}')}, {self.values[-1]}")
        self.lines.append(f"  store i32 {value}, i32 addrspace(1)* {address}")
        return value

    def fill(self, lines: int) -> None:
        pieces: list[Callable[[], str]] = [self.branch, self.loop, self.store, lambda: self.arithmetic(20)]
        end = len(self.lines) + lines
        while len(self.lines) < end:
            self.values.append(self.random.choice(pieces)())


def bury(project: Any, folder: Path, lines: int) -> Any:
    """Writes the case in `folder`, whose kernel has one `ret` and an entry label, with that many lines more."""
    parts = re.fullmatch(
        r"(.*define amdgpu_kernel void @\w+\()(.*?)(\)[^()\n]*\{\n)(.*?)(\n\}.*)",
        (folder / "kernel.ll").read_text(), re.S)
    assert parts
    head, parameters, attributes, body, tail = parts.groups()
    entry = body.split(":")[0]
    hay = Haystack(seed=1)
    hay.lines += ["hay.entry:", "  %hay.id = call i32 @llvm.amdgcn.workitem.id.x()"]
    hay.fill(lines // 2)
    hay.lines += [f"  br label %{entry}", body.replace("ret void", "br label %hay.rest")]
    hay.start("hay.rest")
    hay.fill(lines // 2)
    hay.store()
    for file in folder.glob("*.txt"):
        project.write(f"buried/{file.name}", file.read_text())
    project.write("buried/kernel.ll", head + parameters + ", i32 addrspace(1)* %hay" + attributes
                  + "\n".join(hay.lines) + "\n  ret void" + tail)
    return project.write("buried/case.toml", (folder / "case.toml").read_text()
                         + '\n[[arg]]\nname = "hay"\ntype = "u32"\ncount = 1024\n')
