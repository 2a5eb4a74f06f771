"""PyTorch to ONNX, checked against PyTorch."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from liveness.imaging import Array
from liveness.inference.embedded import EmbeddedBackend

OPSET = 18
PARITY_TOLERANCE = 2e-3
FP16_TOLERANCE = 0.1
HALVED_FROM = 1024
"""Weights with this many values are stored as FP16. Smaller ones cost little and matter more."""


def export_onnx(
    model: nn.Module,
    example: Mapping[str, Tensor],
    outputs: Sequence[str],
    path: Path,
    free_axes: Mapping[str, Sequence[int]] | None = None,
) -> float:
    """Write the graph and return its largest difference from PyTorch, on the example and its first row.

    The batch axis is always free, so the example needs two rows or more.
    """
    shapes = torch.export.ShapesCollection()  # type: ignore[no-untyped-call]
    for name, tensor in example.items():
        shapes[tensor] = dict.fromkeys((0, *(free_axes or {}).get(name, ())), torch.export.Dim.DYNAMIC)
    pictures = tuple(example.values())
    program = torch.onnx.export(
        model.eval(),
        pictures,
        input_names=list(example),
        output_names=list(outputs),
        dynamic_shapes=shapes.dynamic_shapes(model, pictures),  # type: ignore[no-untyped-call]
        opset_version=OPSET,
        verbose=False,
    )
    assert program
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(_tidied(program.model_proto), path)
    return max(check_parity(model, batch, path) for batch in (example, {k: v[:1] for k, v in example.items()}))


def _tidied(model: onnx.ModelProto) -> onnx.ModelProto:
    """Without the exporter's notes, which name local files, and with pooling in the form that runs fastest."""
    graph = model.graph
    constants = {weight.name: weight for weight in graph.initializer}
    ranks = {value.name: len(value.type.tensor_type.shape.dim) for value in graph.value_info}
    for node in graph.node:
        kept = all(option.i for option in node.attribute if option.name == "keepdims")
        means = node.op_type == "ReduceMean" and kept and ranks.get(node.input[0]) == 4 and node.input[-1] in constants
        if means and sorted(numpy_helper.to_array(constants[node.input[-1]]) % 4) == [2, 3]:
            node.CopyFrom(helper.make_node("GlobalAveragePool", node.input[:1], node.output, node.name))
    for part in (model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
    for value in (*graph.input, *graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "batch"
    used = {name for node in graph.node for name in node.input}
    for weight in [weight for weight in graph.initializer if weight.name not in used]:
        graph.initializer.remove(weight)
    del graph.value_info[:]
    return model


def export_halved(model: nn.Module, inputs: Mapping[str, Array], outputs: Sequence[str], path: Path) -> None:
    """With FP16 weights, checked against PyTorch on the first of these inputs."""
    example = {name: torch.from_numpy(column[:8]) for name, column in inputs.items()}
    export_onnx(model, example, outputs, path)
    halve_weights(path)
    check_parity(model, example, path, FP16_TOLERANCE)


def logits_of(graph: Path, inputs: Mapping[str, Array]) -> Array:
    """Each row's `logit`, as the service computes it."""
    backend, rows = EmbeddedBackend({"model": graph}, "cpu"), range(len(next(iter(inputs.values()))))
    return np.array(
        [backend.run("model", {k: v[row : row + 1] for k, v in inputs.items()})["logit"].item() for row in rows]
    )


def check_parity(
    model: nn.Module, inputs: Mapping[str, Tensor], path: Path, tolerance: float = PARITY_TOLERANCE
) -> float:
    with torch.no_grad():
        expected = model(*inputs.values())
    found = EmbeddedBackend({"model": path}, "cpu").run("model", {k: v.numpy() for k, v in inputs.items()})
    pairs = zip(expected if isinstance(expected, tuple) else [expected], found.values(), strict=True)
    gap = float(np.max([np.abs(a.numpy() - b).max() for a, b in pairs]))
    if not gap <= tolerance:
        raise ValueError(f"{path.name} differs from PyTorch by {gap:.2g}; at most {tolerance:g} is allowed.")
    return gap


def halve_weights(path: Path) -> None:
    """Store large weights as FP16 behind a cast, which runtimes fold away as they load the graph."""
    model = onnx.load(path)
    for weight in model.graph.initializer:
        if weight.data_type == TensorProto.FLOAT and np.prod(weight.dims) >= HALVED_FROM:
            name = weight.name
            weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), f"{name}_fp16"))
            model.graph.node.insert(0, helper.make_node("Cast", [weight.name], [name], to=TensorProto.FLOAT))
    onnx.save(model, path)
