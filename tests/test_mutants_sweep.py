"""The code of `scripts/sweep mutants`."""

import importlib
import re
import subprocess

import pytest
from conftest import PROGRAM, ROOT


@pytest.fixture
def edits(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts/mutants")
    return importlib.import_module("edits")


@pytest.fixture
def code(project):
    return project.folder / project.assemble("k", "v_sub_f32 v2, v0, v1; s_add_u32 s2, s3, 64; s_nop 0")


def sweep(work, *flags, program=PROGRAM):
    return subprocess.run([ROOT / "scripts/sweep", "mutants", "--program", program, "--work", work, "--jobs", "1",
                           "--filter", "^transpose$", "--count", "3", *flags], capture_output=True, text=True)


def test_an_edit_changes_one_alu_instruction_as_it_says(edits, code):
    good = edits.alu_instructions(code)
    assert [site.text.split()[0] for site in good] == ["v_lshlrev_b32_e32", "v_sub_f32_e32", "s_add_u32"]
    mutant = code.with_name("mutant.hsaco")
    for edit in edits.edits(code, "gfx900", "seed"):
        mutant.write_bytes(edit.applied_to(code.read_bytes()))
        assert edit.after != edit.before
        assert edits.alu_instructions(mutant) == [
            site._replace(text=edit.after) if site.offset == edit.offset else site for site in good]


def test_each_kind_of_edit_is_made_in_the_order_of_the_seed(edits, code):
    made = list(edits.edits(code, "gfx900", "seed"))
    assert {("opcode", "v_add_f32_e32 v2, v0, v1"), ("swap", "v_sub_f32_e32 v2, v1, v0"),
            ("constant", "s_add_u32 s2, s3, 63")} <= {(edit.kind, edit.after) for edit in made}
    assert len(set(made)) == len(made)
    assert made == list(edits.edits(code, "gfx900", "seed")) != list(edits.edits(code, "gfx900", "another"))


def test_a_rerun_judges_the_kept_mutants_and_lists_survivors(project):
    work = project.folder / "work"
    first = sweep(work)
    assert first.returncode == 0, first.stdout + first.stderr
    assert re.search(r"all +3 of +3 caught", first.stdout)

    # It holds the good build against itself, and can make no mutant.
    blind = project.write("blind", f'#!/bin/sh\n[ "$1" = compare ] && shift 3 && '
                                   f'exec "{PROGRAM}" compare llc-22 llc-22 "$@"\n')
    blind.chmod(0o755)
    assert sweep(work, "--survivors", program=blind).returncode == 0
    second = sweep(work, program=blind)
    assert second.returncode == 1
    assert re.search(r"all +0 of +3 caught", second.stdout)
    commands = re.findall(f"^    {re.escape(str(blind))}(.*)", second.stdout, re.MULTILINE)
    assert [subprocess.run(f'"{PROGRAM}"{command}', shell=True).returncode for command in commands] == [1, 1, 1]
