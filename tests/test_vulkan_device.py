"""--device vulkan, on lavapipe and on drivers that crash."""

import json
import subprocess
from pathlib import Path

import pytest
from conftest import IN, OUT, ROOT
from test_shaders import COPY, INPUT, SIZE, printed, shader_case

VULKAN = ("--device", "vulkan")
LAVAPIPE = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
VALIDATING = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}

# Passes every call on to lavapipe, but for the function that $BROKEN names.
BROKEN_DRIVER = r"""
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef void* (*Lookup)(void*, const char*);
static Lookup real_device_lookup;
static void crash(void) { raise(SIGSEGV); }
static void* real(const char* name) { return dlsym(dlopen(LAVAPIPE, RTLD_NOW), name); }
static int is_broken(const char* name) { return getenv("BROKEN") && strcmp(name, getenv("BROKEN")) == 0; }

static void* device_lookup(void* device, const char* name) {
  return is_broken(name) ? crash : real_device_lookup(device, name);
}

int vk_icdNegotiateLoaderICDInterfaceVersion(unsigned* version) {
  return ((int (*)(unsigned*))real(__func__))(version);
}

void* vk_icdGetInstanceProcAddr(void* instance, const char* name) {
  void* found = ((Lookup)real(__func__))(instance, name);
  if (strcmp(name, "vkGetDeviceProcAddr") != 0) return is_broken(name) ? crash : found;
  real_device_lookup = found;
  return device_lookup;
}
"""


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    manifest = json.loads(LAVAPIPE.read_text())
    subprocess.run(["gcc", "-shared", "-fPIC", f'-DLAVAPIPE="{manifest["ICD"]["library_path"]}"', "-x", "c", "-",
                    "-o", folder / "broken.so"], input=BROKEN_DRIVER, text=True, check=True)
    manifest["ICD"]["library_path"] = "./broken.so"
    (folder / "broken.json").write_text(json.dumps(manifest))
    return f"vulkan:{folder}/broken.json"


def expecting(numbers):
    return OUT + f"expect = {list(numbers)}\n"


def test_the_suite_passes_with_the_validation_layers_silent(project):
    outcome = project.run("check", f"vulkan:{LAVAPIPE}", ROOT / "kernels/vulkan", *VULKAN, **VALIDATING)
    assert outcome.code == 0, outcome.stdout
    assert len(outcome.results) >= 15
    assert {result["device"] for result in outcome.results} == {"vulkan"}


def test_what_the_validation_layers_object_to_is_shown(project):
    case = shader_case(project, COPY)
    # Asked for advice, they frown on the extension by which lanediff hears from them.
    outcome = project.run("check", "vulkan:lvp", case, *VULKAN, **VALIDATING,
                          VK_LAYER_ENABLES="VK_VALIDATION_FEATURE_ENABLE_BEST_PRACTICES_EXT")
    assert outcome.verdict == "undecided" and "BestPractices" in outcome.result["reason"]


def test_outputs_are_printed_and_judged(project):
    assert printed(project, shader_case(project, COPY), "vulkan:lvp", *VULKAN) == list(range(101, 165))
    case = shader_case(project, COPY, expecting(range(64)) + IN)
    outcome = project.run("check", "vulkan:lvp", case, *VULKAN, "--repeat", 2)
    assert (outcome.verdict, outcome.faults) == ("wrong", {("mismatch", "only")})


def test_a_driver_that_crashes_as_it_starts_is_an_error(project, broken):
    outcome = project.run("check", f"{broken} BROKEN=vkCreateInstance", shader_case(project, COPY), *VULKAN)
    assert outcome.code == 2
    assert "broken.json, as it started, crashed with signal 11" in outcome.result["reason"]


@pytest.mark.parametrize("function, kind, when", [("vkCreateComputePipelines", "compiler-crash", "compiled"),
                                                  ("vkQueueSubmit", "out-of-bounds", "ran")])
def test_a_driver_that_crashes_on_the_shader_has_regressed(project, broken, function, kind, when):
    outcome = project.run("compare", broken, f"{broken} BROKEN={function}", shader_case(project, COPY), *VULKAN)
    assert (outcome.verdict, outcome.faults) == ("regressed", {(kind, "after")})
    assert f"as it {when} the shader, crashed with signal 11" in outcome.findings()[0]["message"]


def test_other_subgroup_sizes_raise_no_alarm(project):
    body = SIZE + "void main() { results[LANE] = subgroupAdd(1u); }"
    outcome = project.run("check", "vulkan:lvp", shader_case(project, body, expecting([64] * 64)), *VULKAN)
    assert outcome.verdict == "undecided" and "subgroups of 64" in outcome.result["reason"]
    assert not outcome.findings()


def test_the_order_of_atomics_raises_no_alarm(project):
    body = SIZE + "layout(binding = 1) buffer In { uint next; }; void main() { results[LANE] = atomicAdd(next, 1u); }"
    case = shader_case(project, body, expecting(range(163, 99, -1)) + IN)
    assert project.run("check", "vulkan:lvp", case, *VULKAN).verdict == "undecided"


def test_what_a_driver_lacks_is_undecided(project):
    body = ("#extension GL_KHR_shader_subgroup_clustered : require\n" + SIZE + INPUT +
            "void main() { results[LANE] = subgroupClusteredAdd(values[LANE], 2); }")
    outcome = project.run("check", "vulkan:lvp", shader_case(project, body), *VULKAN)
    assert outcome.verdict == "undecided" and "capability GroupNonUniformClustered" in outcome.result["reason"]


@pytest.mark.parametrize("words, message", [
    (["llc-22", *VULKAN], "name a driver"),
    (["vulkan:lvp"], "add --device vulkan"),
    (["vulkan:absent.json", *VULKAN], "those installed are"),
    (["vulkan:case.toml", *VULKAN], "is no manifest"),
    (["vulkan:lvp -O0", *VULKAN], "only settings of its environment"),
    (["vulkan:lvp VK_INSTANCE_LAYERS=VK_LAYER_absent", *VULKAN], "is not installed"),
    (["vulkan:lvp", *VULKAN, "--gpu", "3"], "has no GPU 3"),
])
def test_builds_and_devices_must_fit(project, words, message):
    outcome = project.run("check", words[0], shader_case(project, COPY), *words[1:])
    assert outcome.code == 2
    assert message in outcome.stdout + outcome.stderr


def test_doctor_lists_the_drivers(project):
    lines = project.run("doctor").stdout.splitlines()
    assert ["found", "vulkan:lvp", "llvmpipe"] in [line.split()[:3] for line in lines]
