import numpy as np
import onnx
import onnxruntime
import pytest

from handcue.core.detection.networks import DETECTOR_WEB, JOINT_WEB, KEYPOINTS_FULL
from handcue.native.assets import model_path, native_model_path


@pytest.mark.parametrize("network", [JOINT_WEB, DETECTOR_WEB], ids=lambda network: network.name)
def test_python_runs_convolutions_that_answer_as_the_matrices_do(network):
    paths = model_path(f"{network.name}.onnx"), native_model_path(network.name)
    before, after = (
        sum(node.op_type == "Conv" for node in onnx.load(path).graph.node) for path in paths
    )
    assert after >= before + 5
    image = np.random.default_rng(0).random((1, 3, network.input_px, network.input_px), np.float32)
    expected, actual = (
        onnxruntime.InferenceSession(path).run(None, {"image": image})[0] for path in paths
    )
    np.testing.assert_allclose(actual, expected, atol=2e-3)


def test_a_network_without_matrix_layers_has_no_second_file():
    assert native_model_path(KEYPOINTS_FULL.name) == model_path(f"{KEYPOINTS_FULL.name}.onnx")
