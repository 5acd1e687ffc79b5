"""Each package is used where the checkout, and so its build folder, cannot be seen. It needs root."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from hip_programs import build_hip
from nights import PROGRAM, ROOT

BUILD = Path(PROGRAM).parent.parent
MISCOMPILE = "miscompiles/temporal-xor-sunk"
HIP_PROGRAM = r"""
#include <hip/hip_runtime.h>
#include <cstdio>
__global__ void square(int* out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }
int main() {
  int *device, host[64];
  (void)hipMalloc(&device, sizeof host);
  square<<<1, 64>>>(device);
  (void)hipMemcpy(host, device, sizeof host, hipMemcpyDeviceToHost);
  printf("%d\n", host[63]);
}
"""


def outside(folder, command):
    script = f"mount -t tmpfs tmpfs {shlex.quote(str(ROOT))} && {command}"
    return subprocess.run(["unshare", "--mount", "sh", "-c", script], cwd=folder, capture_output=True, text=True,
                          env={"PATH": "/usr/bin:/bin", "HOME": str(folder)})


def make_deb(folder):
    subprocess.run(["cmake", "--build", BUILD, "--target", "lanediff", "lanediff_shared", "lanediff_python"],
                   check=True)
    subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder], check=True)
    return next(folder.glob("lanediff_*.deb"))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The Debian package, unpacked. LANEDIFF_DEB names one that is already made."""
    folder = tmp_path_factory.mktemp("deb")
    package = os.environ.get("LANEDIFF_DEB") or make_deb(folder)
    subprocess.run(["apt-get", "install", "--simulate", "--no-install-recommends", package], check=True)
    depends = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    assert all(name in depends for name in ("libllvm22", "libsqlite3-0", "libfmt", "lld-22"))
    subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)
    return folder / "usr"


def test_the_deb_catches_a_miscompile_and_has_gcn_and_python(prefix):
    kernels = "share/lanediff/kernels"
    assert "REGRESSED" in outside(prefix, f"bin/lanediff compare llvm@13 llvm@15 {kernels}/{MISCOMPILE}").stdout
    assert outside(prefix, f"bin/lanediff compare gcn gcn:xnor=faulty {kernels}/xnor/mix/case.toml").returncode == 1
    example = outside(prefix, "PYTHONPATH=lib/python3/dist-packages python3 -m pytest share/lanediff/examples/python")
    assert example.returncode == 0, example.stdout


def test_the_deb_runs_a_hip_program(prefix):
    (prefix / "square.hip").write_text(HIP_PROGRAM)
    build_hip(prefix / "square.hip", prefix / "square", "--offload-arch=gfx900")
    ran = outside(prefix, "bin/lanediff exec -- ./square")
    assert (ran.returncode, ran.stdout) == (0, "3969\n"), ran.stderr


def test_another_projects_googletest_suite(prefix):
    done = outside(prefix, f"cmake -S share/lanediff/examples/googletest -B suite -DCMAKE_PREFIX_PATH={prefix} && "
                           "cmake --build suite && suite/kernel_test")
    assert done.returncode == 0 and "PASSED  ] 2 tests" in done.stdout, done.stdout + done.stderr


def test_pip_installs_from_a_git_url(tmp_path):
    """It builds the last commit, from nothing."""
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--system-site-packages", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "--no-index", f"git+file://{ROOT}"], check=True,
                   env={key: value for key, value in os.environ.items() if key != "PYTHONPATH"})
    shutil.copytree(ROOT / "kernels" / MISCOMPILE, tmp_path / "case")
    program = "import lanediff; print(lanediff.compare('llvm@13', 'llvm@15', 'case')[0].verdict)"
    assert outside(tmp_path, f'venv/bin/python -c "{program}"').stdout == "regressed\n"
    assert "REGRESSED" in outside(tmp_path, "venv/bin/lanediff compare gcn gcn:sink-exec=out-of-loop case").stdout
