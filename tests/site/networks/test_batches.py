import numpy as np
import onnx
import onnxruntime

from handcue.core.detection.networks import JOINT_WEB, KEYPOINTS_FULL
from handcue.native.assets import model_path
from handcue.site.networks.batches import with_batches


def test_each_crop_of_a_batch_gets_the_answer_that_it_gets_alone():
    path = model_path(f"{KEYPOINTS_FULL.name}.onnx")
    crops = np.random.default_rng(0).random((2, 3, 224, 224), np.float32)
    batched = onnxruntime.InferenceSession(with_batches(onnx.load(path)).SerializeToString())
    alone = onnxruntime.InferenceSession(path)
    expected = [alone.run(None, {"image": crop[None]})[0][0] for crop in crops]
    np.testing.assert_allclose(batched.run(None, {"image": crops})[0], expected, atol=1e-3)


def test_a_network_with_shapes_written_into_it_takes_no_batch():
    assert with_batches(onnx.load(model_path(f"{JOINT_WEB.name}.onnx"))) is None
