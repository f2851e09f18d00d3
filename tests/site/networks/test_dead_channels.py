import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

from handcue.site.networks.dead_channels import without_dead_channels

MODEL = """<ir_version: 7, opset_import: ["" : 12]>
    net (float[1,1,1,2] image) => (float[1,2] output)
    <float[4,1,1,1] expand = {{1, 2, 3, 4}}, float[4] expand_bias = {{0, 0, 1, 0}},
     float[4,1,1,1] filters = {{0, 0.5, 0, -1}}, float[4] bias = {{7, 1, -2, 5}},
     float[2,4{sides}] weights = {{1, 2, 3, 4, -1, 0, 2, 1}}, float[2] last_bias = {{1, 2}},
     float low = {{0}}, float high = {{6}}>
    {{ a = Conv(image, expand, expand_bias) b = Clip(a, low, high)
       c = Conv<group = 4>(b, filters, bias) d = Clip(c, low, high) {ending} }}"""
ENDINGS = {
    ",1,1": "e = Conv(d, weights, last_bias) f = GlobalAveragePool(e) output = Flatten(f)",
    "": "e = GlobalAveragePool(d) f = Flatten(e) output = Gemm<transB = 1>(f, weights, last_bias)",
}


@pytest.mark.parametrize("sides", ENDINGS)
@pytest.mark.parametrize(("multiple", "kept"), [(1, 2), (3, 3)])
def test_channels_without_a_filter_go_and_the_answer_stays(sides, multiple, kept):
    text = MODEL.format(sides=sides, ending=ENDINGS[sides])
    thinned = without_dead_channels(onnx.parser.parse_model(text), multiple)
    shapes = {each.name: list(each.dims)[:2] for each in thinned.graph.initializer}
    assert shapes["expand"] == shapes["filters"] == [kept, 1]
    assert shapes["weights"] == [2, kept]
    image = {"image": np.array([[[[0.3, 0.9]]]], np.float32)}
    (expected,) = ReferenceEvaluator(onnx.parser.parse_model(text)).run(None, image)
    np.testing.assert_allclose(ReferenceEvaluator(thinned).run(None, image)[0], expected, 1e-6)
