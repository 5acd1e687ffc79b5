"""Filters on 2D and 3D grids."""

import numpy as np

from .case import Case, model


@model("hip/stencil-2d")
def stencil_2d(case: Case) -> None:
    width, height, taps = case.integer("width"), case.integer("height"), 5
    image = np.reshape(case.give("image", case.random.unsigned(width * height, 8)), (height, width))
    weights = np.reshape(case.give("weights", case.random.eighths(taps * taps, 4)), (taps, taps))
    padded = np.pad(image, taps // 2, mode="edge")
    case.expect("out", [float(np.sum(padded[y:y + taps, x:x + taps] * weights))
                        for y in range(height) for x in range(width)])


@model("hip/stencil-3d")
def stencil_3d(case: Case) -> None:
    depth, height, width = (case.integer(name) for name in ("depth", "height", "width"))
    values = case.give("in", case.random.eighths(depth * height * width, 2**26))
    grid = np.reshape(values, (depth, height, width))
    flow = sum(np.roll(grid, step, axis) - grid for axis in range(3) for step in (-1, 1))
    case.expect("out", (grid + case.real("rate") * flow).ravel().tolist())


@model("opencl/sharpen-image")
def sharpen_image(case: Case) -> None:
    width, height = case.integer("width"), case.integer("height")
    image = np.reshape(case.give("image", case.random.unsigned(width * height * 4, 8)), (height, width, 4))
    padded = np.pad(image, ((1, 1), (1, 1), (0, 0)), mode="edge")
    around = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    case.expect("out", np.clip((8 * image - around) // 4, 0, 255).ravel().tolist())
