"""A graph as a GPU needs it. Triton and the embedded backend both run this form."""

from pathlib import Path

import numpy as np
import onnx
from onnx import GraphProto, NodeProto, TensorProto, compose, helper, numpy_helper

from liveness.errors import ConfigurationError
from liveness.inference.manifest import file_sha256

MARK = "gpu_"
INTEGER_OPERATORS = ("QuantizeLinear", "DynamicQuantizeLinear", "MatMulInteger", "ConvInteger", "QLinear")


def gpu_graph(path: Path) -> onnx.ModelProto:
    """The same inputs and outputs, computed in floats throughout."""
    model = onnx.load(path)
    graph = model.graph
    if graph.name.startswith(MARK):
        return model
    nodes = _cast_first(graph, _float_products(graph))
    if left := {node.op_type for node in nodes if node.op_type.startswith(INTEGER_OPERATORS)}:
        raise ConfigurationError(
            f"{path} holds {', '.join(sorted(left))}, which a GPU would leave to the CPU. Export it in floats."
        )
    del graph.node[:], graph.value_info[:]
    graph.node.extend(nodes)
    # TensorRT's cache knows an engine by its graph's names, and not by its weights.
    graph.name = MARK + file_sha256(path)[:12]
    compose.add_prefix_graph(graph, f"{graph.name}/", rename_inputs=False, rename_outputs=False, inplace=True)
    return model


def _float_products(graph: GraphProto) -> list[NodeProto]:
    """Undo training's 8-bit products: Div, QuantizeLinear, MatMulInteger, Cast, Mul by the weights' steps, Mul."""
    nodes = [NodeProto.FromString(node.SerializeToString()) for node in graph.node]
    weights = {weight.name: weight for weight in graph.initializer}
    maker = {name: node for node in nodes for name in node.output}
    user = {name: node for node in nodes for name in node.input}
    products = [node for node in nodes if node.op_type == "MatMulInteger" and f"{node.input[1]}_steps" in weights]
    for name in {product.input[1] for product in products}:
        values = numpy_helper.to_array(weights[name]) * numpy_helper.to_array(weights[f"{name}_steps"])
        weights[name].CopyFrom(numpy_helper.from_array(values.astype(np.float32), name))
    for product in products:
        tokens = maker[maker[product.input[0]].input[0]].input[0]
        last = user[user[user[product.output[0]].output[0]].output[0]]
        last.CopyFrom(helper.make_node("MatMul", [tokens, product.input[1]], list(last.output)))
    return _needed(graph, nodes) if products else nodes


def _needed(graph: GraphProto, nodes: list[NodeProto]) -> list[NodeProto]:
    wanted, kept = {output.name for output in graph.output}, []
    for node in reversed(nodes):
        if wanted.intersection(node.output):
            wanted.update(node.input)
            kept.append(node)
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in wanted:
            del graph.initializer[index]
    return kept[::-1]


def _cast_first(graph: GraphProto, nodes: list[NodeProto]) -> list[NodeProto]:
    """TensorRT lets only a Cast read uint8: not even a Transpose."""
    pixels = {value.name for value in graph.input if value.type.tensor_type.elem_type == TensorProto.UINT8}
    readers = [node for node in nodes if node.op_type != "Cast"]
    floats = {name: f"{name}_float" for node in readers for name in node.input if name in pixels}
    for node in readers:
        node.input[:] = [floats.get(name, name) for name in node.input]
    return [*(helper.make_node("Cast", [name], [to], to=TensorProto.FLOAT) for name, to in floats.items()), *nodes]
