"""The skin's markings, baked once from the skeleton: nails, creases and the paler palm."""

from functools import cache

import cv2
import numpy as np

from handcue.core.pose import Floats
from handcue_training.synthetic.mesh import METACARPALS, load_mesh
from handcue_training.synthetic.raster import rasterize, signed_areas

MAP_PX = 384
# The heart, head and life lines, as arcs in hand space: centre x, centre y and radius.
PALM_LINES_M = ((-0.025, -0.135, 0.070), (0.045, 0.045, 0.118), (0.038, -0.034, 0.036))


@cache
def skin_map() -> Floats:
    """(MAP_PX, MAP_PX, 3) over the mesh's UV square: how much of palm, crease and nail."""
    mesh = load_mesh()
    corners = mesh.uv[mesh.triangles] * MAP_PX
    drawn = np.abs(signed_areas(corners)) > 1e-6
    values = np.hstack([mesh.vertices_m, mesh.normals])[mesh.triangles[drawn]]
    pixels, surface = rasterize(corners[drawn], values, (MAP_PX, MAP_PX))
    points, normals = surface[:3].T, surface[3:].T

    palm = np.clip(0.4 - normals[:, 2], 0, 1)
    crease, nail = np.zeros((2, len(points)))
    on_palm = (normals[:, 2] < -0.5) & (points[:, 1] > -0.08) & (points[:, 0] < 0.035)
    for x, y, radius in PALM_LINES_M:
        distance = np.hypot(points[:, 0] - x, points[:, 1] - y) - radius
        crease += 0.7 * on_palm * _line(distance)
    for joint in (2, 3, *(METACARPALS + 2), *(METACARPALS + 3)):
        across, along, out = ((points - mesh.joints_m[joint]) @ mesh.joint_frames[joint]).T
        near = np.hypot(across, out) < 0.0135
        wrinkles = 0.35 * (_line(along - 0.002) + _line(along + 0.002))
        crease += near * np.where(out < 0, _line(along), wrinkles * (out > 0.004))
    for tip in (4, *(METACARPALS + 4)):
        across, along, out = ((points - mesh.joints_m[tip]) @ mesh.joint_frames[tip]).T
        outline = (across / 0.0052) ** 4 + ((along + 0.001) / 0.0065) ** 4
        nail += (out > 0.001) * (out < 0.012) * np.clip(3 * (1.15 - outline), 0, 1)

    baked = np.zeros((MAP_PX, MAP_PX, 4), np.float32)
    markings = np.column_stack([palm, crease, nail, np.ones(len(points))])
    baked.reshape(-1, 4)[pixels] = markings.clip(0, 1)
    # Colour spreads past each patch's edge, or the seams would show.
    spread = cv2.blur(baked, (7, 7))
    filled: Floats = np.where(baked[..., 3:] > 0, baked, spread / (spread[..., 3:] + 1e-6))[..., :3]
    return np.ascontiguousarray(filled, dtype=np.float32)


def _line(distance_m: Floats) -> Floats:
    return np.exp(-((distance_m / 0.0009) ** 2))
