import lanediff
import numpy as np


def test_saxpy(request):
    x, y = np.random.default_rng(0).random((2, 1000), np.float32)
    args = {"a": np.float32(3), "x": x, "y": y, "n": np.int32(1000)}
    case = lanediff.Case(request.path.with_name("saxpy.hip"), args, grid=4, block=256)
    run = lanediff.run("clang-22", case, target="gfx90a")
    np.testing.assert_allclose(run["y"], 3 * x + y, rtol=1e-6)
