"""The rigged right hand of @webxr-input-profiles/assets 1.0.20 (MIT), with a forearm added.

Hand space is in metres from the wrist, with the image's axes for a hand that shows its palm:
the thumb is towards +x, the fingers point along -y and the palm faces -z.
"""

import json
import struct
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handcue.core.pose import Floats

Indices = NDArray[np.intp]

# WebXR's 25 joints, then the forearm. Each finger has a metacarpal that MediaPipe lacks.
FOREARM = 25
METACARPALS = np.array([5, 10, 15, 20])
LANDMARK_JOINTS = np.delete(np.arange(25), METACARPALS)

GLTF_TO_HAND = np.array([[0.0, 0.0, -1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]])
# Turns a WebXR joint's axes so that a straight finger pointing up has no rotation.
JOINT_TO_HAND = np.array([[-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]])
COMPONENT_TYPES = {5121: "u1", 5123: "<u2", 5126: "<f4"}
COMPONENT_COUNTS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

# Distance from the wrist and half-widths of each ring of the forearm. The first hides in the hand.
FOREARM_RINGS_M = np.array(
    [
        [-0.012, 0.022, 0.012],
        [0.004, 0.0275, 0.0185],
        [0.022, 0.028, 0.021],
        [0.06, 0.030, 0.024],
        [0.13, 0.037, 0.032],
        [0.22, 0.042, 0.040],
        [0.50, 0.046, 0.046],
        [0.53, 0.002, 0.002],
    ]
)
RING_VERTICES = 14


@dataclass(frozen=True, slots=True)
class Mesh:
    vertices_m: Floats  # (v, 3)
    normals: Floats  # (v, 3)
    uv: Floats  # (v, 2); zero on the forearm
    weights: Floats  # (v, 26)
    triangles: Indices  # (t, 3)
    joints_m: Floats  # (26, 3)
    joint_frames: Floats  # (26, 3, 3)


@cache
def load_mesh() -> Mesh:
    glb = Path(__file__).with_name("generic-hand.glb").read_bytes()
    (json_size,) = struct.unpack_from("<I", glb, 12)
    gltf = json.loads(glb[20 : 20 + json_size])

    def read(index: int) -> NDArray[Any]:
        accessor = gltf["accessors"][index]
        offset = 28 + json_size + gltf["bufferViews"][accessor["bufferView"]]["byteOffset"]
        width = COMPONENT_COUNTS[accessor["type"]]
        dtype = COMPONENT_TYPES[accessor["componentType"]]
        return np.frombuffer(glb, dtype, accessor["count"] * width, offset).reshape(-1, width)

    primitive = gltf["meshes"][0]["primitives"][0]
    attribute = {name: read(index) for name, index in primitive["attributes"].items()}
    inverse_binds = read(gltf["skins"][0]["inverseBindMatrices"]).reshape(-1, 4, 4)
    binds = np.linalg.inv(inverse_binds.transpose(0, 2, 1).astype(float))
    wrist = binds[0, :3, 3]
    vertices = (attribute["POSITION"] - wrist) @ GLTF_TO_HAND.T
    count = len(vertices)
    arm_vertices, arm_normals, arm_triangles = _forearm()
    weights = np.zeros((count + len(arm_vertices), FOREARM + 1))
    np.add.at(weights, (np.arange(count)[:, None], attribute["JOINTS_0"]), attribute["WEIGHTS_0"])
    weights[count:, 0] = 1
    vertices = np.vstack([vertices, arm_vertices])
    on_forearm = np.clip((vertices[:, 1] + 0.015) / 0.035, 0, 1)
    weights *= 1 - on_forearm[:, None]
    weights[:, FOREARM] = on_forearm
    frames = GLTF_TO_HAND @ binds[:, :3, :3] @ JOINT_TO_HAND
    return Mesh(
        vertices_m=vertices,
        normals=np.vstack([attribute["NORMAL"] @ GLTF_TO_HAND.T, arm_normals]),
        uv=np.vstack([attribute["TEXCOORD_0"], np.zeros((len(arm_vertices), 2))]),
        weights=weights,
        triangles=np.vstack([read(primitive["indices"]).reshape(-1, 3), arm_triangles + count]),
        joints_m=np.vstack([(binds[:, :3, 3] - wrist) @ GLTF_TO_HAND.T, np.zeros(3)]),
        joint_frames=np.concatenate([frames, np.eye(3)[None]]),
    )


def _forearm() -> tuple[Floats, Floats, Indices]:
    angle = np.linspace(0, 2 * np.pi, RING_VERTICES, endpoint=False)
    along, half_width, half_depth = FOREARM_RINGS_M.T[:, :, None]
    vertices = np.stack(
        np.broadcast_arrays(half_width * np.cos(angle), along, half_depth * np.sin(angle)), axis=-1
    )
    normals = np.stack([np.cos(angle), 0 * angle, np.sin(angle)], axis=-1)
    grid = np.arange(len(FOREARM_RINGS_M) * RING_VERTICES).reshape(-1, RING_VERTICES)
    beside = np.roll(grid, -1, axis=1)
    lower = np.stack([grid[:-1], grid[1:], beside[:-1]], axis=-1)
    upper = np.stack([beside[:-1], grid[1:], beside[1:]], axis=-1)
    triangles = np.concatenate([lower, upper]).reshape(-1, 3)
    return vertices.reshape(-1, 3), np.tile(normals, (len(grid), 1)), triangles
