import json

from nights import ROOT


def test_the_transformations_pass_their_night(nights):
    night = nights.lanediff("nightly", ROOT / "examples/transformations.toml", "--folder", "nights")
    assert night.returncode == 0 and night.stdout.endswith("Night 1 passes\n"), night.stdout


def test_the_example_for_a_users_compiler_names_real_suites(nights):
    config = ROOT / "examples/own-compiler.toml"
    nights.environment["LLVM_BUILD"] = "/usr/lib/llvm-22"
    shard = nights.lanediff("nightly", config, "--folder", "nights", "--shard", "3/100000", "--json", "3.json")
    assert shard.returncode == 0, shard.stdout
    assert {result["job"] for result in json.loads((nights.folder / "3.json").read_text())["results"]} == {
        "trunk/O3", "trunk/O0", "old-bugs"}
