"""Eight-bit convolutions. Their ranges are fixed, so a face scores the same in any batch."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from liveness.imaging import Array

SAMPLES, BATCH = 64, 8
FLOAT_LAYERS = 3
"""The first convolutions gain the least from rounding, and lose the most."""


class _Batches(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inputs: Mapping[str, Array]) -> None:
        starts = range(0, min(SAMPLES, *map(len, inputs.values())), BATCH)
        self._left: Iterator[dict[str, Array]] = ({k: v[i : i + BATCH] for k, v in inputs.items()} for i in starts)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._left, None)


def quantise_convolutions(path: Path, inputs: Mapping[str, Array]) -> None:
    """Rewrite a MobileNetV4's graph, with ranges from the first of these inputs.

    Weights get seven bits, since eight overflow without VNNI.
    """
    nodes = [node for node in onnx.load(path).graph.node if node.op_type in ("Conv", "Relu", "Add")]
    convolutions = [place for place, node in enumerate(nodes) if node.op_type == "Conv"]
    quantize_static(
        path,
        path,
        _Batches(inputs),
        nodes_to_quantize=[node.name for node in nodes[convolutions[FLOAT_LAYERS] : convolutions[-1] + 2]],
        per_channel=True,
        reduce_range=True,
        activation_type=QuantType.QUInt8,
    )
