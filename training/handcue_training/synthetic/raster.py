"""A scanline rasteriser with a depth buffer, in whole-array numpy operations."""

import numpy as np

from handcue.core.pose import Floats
from handcue_training.synthetic.mesh import Indices

TRIANGLE_BITS = 16
DEPTH_STEPS = 2**20
EMPTY = np.iinfo(np.int64).max


def signed_areas(corners_px: Floats) -> Floats:
    """Twice the area of each triangle (t, 3, 2); negative where it faces the camera."""
    first, second = corners_px[:, 1] - corners_px[:, 0], corners_px[:, 2] - corners_px[:, 0]
    areas: Floats = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
    return areas


def rasterize(corners_px: Floats, values: Floats, size: tuple[int, int]) -> tuple[Indices, Floats]:
    """The flat indices of the covered pixels, and the values (k, pixels) interpolated there.

    `corners_px` is (t, 3, 2) and `values` is (t, 3, k), with depth as the first value.
    """
    width, height = size
    planes = _planes(corners_px, values)
    triangle, row, first, last = _spans(corners_px, width, height)
    span, column = _ranges(first, last)
    row_depth = planes[1, 0, triangle] * row + planes[2, 0, triangle]
    triangle = triangle[span]
    depth = planes[0, 0][triangle] * column + row_depth[span]
    nearest = np.full(width * height, EMPTY)
    keys = ((depth * DEPTH_STEPS).astype(np.int64) << TRIANGLE_BITS) | triangle
    np.minimum.at(nearest, (row * width)[span] + column, keys)
    pixels = np.flatnonzero(nearest != EMPTY)
    per_x, per_y, constant = planes.take(nearest[pixels] & (2**TRIANGLE_BITS - 1), axis=2)
    y = pixels // width
    per_x *= (pixels - y * width).astype(np.float32)
    per_y *= y.astype(np.float32)
    return pixels, per_x + per_y + constant


def _planes(corners_px: Floats, values: Floats) -> Floats:
    """(3, k, t): each value's slope along x, its slope along y, and its level at pixel (0, 0)."""
    x, y = corners_px.T - 0.5
    level, second, third = values.transpose(1, 2, 0)
    second, third, areas = second - level, third - level, signed_areas(corners_px)
    per_x = (second * (y[2] - y[0]) - third * (y[1] - y[0])) / areas
    per_y = (third * (x[1] - x[0]) - second * (x[2] - x[0])) / areas
    return np.array([per_x, per_y, level - per_x * x[0] - per_y * y[0]], dtype=np.float32)


def _spans(corners_px: Floats, width: int, height: int) -> tuple[Indices, Indices, Floats, Floats]:
    order = np.argsort(corners_px[:, :, 1], axis=1)
    x, y = np.take_along_axis(corners_px - 0.5, order[:, :, None], axis=1).T
    triangle, row = _ranges(y[0].clip(0, height), y[2].clip(0, height))
    (x0, x1, x2), (y0, y1, y2) = x.take(triangle, axis=1), y.take(triangle, axis=1)
    long_edge = x0 + (x2 - x0) * (row - y0) / (y2 - y0)
    far_x, far_y = np.where(row < y1, x0, x2), np.where(row < y1, y0, y2)
    short_edge = x1 + (far_x - x1) * (row - y1) / (far_y - y1)
    first, last = np.minimum(long_edge, short_edge), np.maximum(long_edge, short_edge)
    return triangle, row, first.clip(0, width), last.clip(0, width)


def _ranges(starts: Floats, stops: Floats) -> tuple[Indices, Indices]:
    """Every whole number in each [start, stop), and the index of the range that it came from."""
    first = np.ceil(starts).astype(np.intp)
    counts = np.ceil(stops).astype(np.intp) - first
    owner = np.repeat(np.arange(len(first)), counts)
    return owner, np.arange(len(owner)) + (first - np.cumsum(counts) + counts)[owner]
