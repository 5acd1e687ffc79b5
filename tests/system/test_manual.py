"""Runs the manual's commands as they are written, from a copy of the top of the checkout.

A comment such as `# regressed` names the verdict. A block marked `sh yours` needs the reader's own project or GPU, so
its flags are only checked. test_packages.py does what install.md says.
"""

import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest
from nights import PROGRAM, ROOT

BUILD = Path(PROGRAM).parent.parent
PAGES = sorted(page for page in [*ROOT.glob("docs/**/*.md"), ROOT / "kernels/README.md"] if page.name != "install.md")
BLOCK = re.compile(r"^ *```(sh|sh yours|python)\n(.*?)```", re.MULTILINE | re.DOTALL)
VERDICT = re.compile(r"# (regressed|fixed|wrong)$")


def commands_of(block):
    return textwrap.dedent(block).replace("\\\n", "").splitlines()


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.stem)
def test_commands_run_as_written(page, tmp_path):
    for name in ("docs", "examples", "kernels", "scripts", "tests"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "build").symlink_to(BUILD)
    environment = {**os.environ, "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}", "PYTHONDONTWRITEBYTECODE": "1"}

    def run(words, **more):
        return subprocess.run(words, cwd=tmp_path, env={**environment, **more}, capture_output=True, text=True)

    for kind, block in BLOCK.findall(page.read_text()):
        if kind == "python":
            done = run(["/usr/bin/python3", "-c", block], PYTHONPATH=str(BUILD / "python"))
            assert done.returncode == 0, done.stderr
            continue
        for command in commands_of(block):
            if kind == "sh yours" and not command.startswith("lanediff "):
                continue
            done = run(["bash", "-c", command])
            said = f"{command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
            assert "Run with --help" not in done.stderr, said
            if kind == "sh yours":
                continue
            # Many of these show a miscompile being caught.
            assert done.returncode in ((0, 1) if "lanediff " in command else (0,)), said
            if verdict := VERDICT.search(command):
                assert verdict[1].upper() in done.stdout, said
