import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, parser

from liveness.errors import ConfigurationError
from liveness.inference.gpu_graph import gpu_graph
from liveness_training.quantise import quantise_products

TWO_HEADS = """
<ir_version: 8, opset_import: ["" : 17]>
heads (uint8[n, 3, 2] wide, uint8[n, 2, 3] close)
=> (float[n, 2, 1] scene, float[n, 2, 1] surface, float[n, 2, 1] logit)
<float[3, 1] a = {0.5, -1, 2}, float[3, 1] b = {1, 0.25, 3}>
{
    turned = Transpose<perm = [0, 2, 1]>(wide)
    first = Cast<to = 1>(turned)
    second = Cast<to = 1>(close)
    scene = MatMul(first, a)
    surface = MatMul(second, b)
    logit = Min(scene, surface)
}
"""


@pytest.fixture
def graph(tmp_path):
    onnx.save(parser.parse_model(TWO_HEADS), path := tmp_path / "model.onnx")
    quantise_products(path)
    return path


def test_several_inputs_and_outputs_keep_their_names_and_values(graph):
    onnx.checker.check_model(model := gpu_graph(graph), full_check=True)
    rng = np.random.default_rng(0)
    inputs = {"wide": rng.integers(256, size=(4, 3, 2), dtype=np.uint8)}
    inputs["close"] = rng.integers(256, size=(4, 2, 3), dtype=np.uint8)
    before, after = (
        onnxruntime.InferenceSession(each.SerializeToString()).run(["scene", "surface", "logit"], inputs)
        for each in (parser.parse_model(TWO_HEADS), model)
    )
    np.testing.assert_allclose(after, before, atol=8)
    assert {node.op_type for node in model.graph.node} == {"Cast", "Transpose", "MatMul", "Min"}
    assert {node.op_type for node in model.graph.node if inputs.keys() & set(node.input)} == {"Cast"}
    assert {weight.data_type for weight in model.graph.initializer} == {TensorProto.FLOAT}


def test_other_weights_give_other_inner_names_and_a_second_pass_changes_nothing(graph):
    first = gpu_graph(graph)
    onnx.save(parser.parse_model(TWO_HEADS.replace("0.25", "0.75")), graph)
    assert first.graph.node[0].output != gpu_graph(graph).graph.node[0].output
    onnx.save(first, graph)
    assert gpu_graph(graph) == first


def test_integer_work_that_cannot_be_undone_is_refused(graph):
    model = onnx.load(graph)
    model.graph.node[-1].op_type = "QLinearAdd"
    onnx.save(model, graph)
    with pytest.raises(ConfigurationError, match="QLinearAdd"):
        gpu_graph(graph)
