"""Frozen DINOv2-small as a feature extractor, in 8-bit ONNX."""

from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from liveness_training.backbones import DINOV2_SMALL, Normalise, backbone
from liveness_training.export import export_onnx
from liveness_training.passive.teacher import Probe
from liveness_training.quantise import quantise_products

INPUT_SIZE = 182
POOLED_LAYERS = (3, 6, 9, 12)


class DinoFeatures(nn.Module):
    """(n, size, size, 3) uint8 RGB to (n, 1920): four layers' mean patch tokens, then the class token."""

    def __init__(self, *, pretrained: bool) -> None:
        super().__init__()
        self.normalise = Normalise()
        self.net = backbone(DINOV2_SMALL, pretrained=pretrained, img_size=INPUT_SIZE)

    def forward(self, image: Tensor) -> Tensor:
        x = self.net._pos_embed(self.net.patch_embed(self.normalise(image)))
        pooled = []
        for layer, block in enumerate(self.net.blocks, start=1):
            x = block(x)
            if layer in POOLED_LAYERS:
                tokens = self.net.norm(x)
                pooled.append(tokens[:, 1:].mean(dim=1))
        return torch.cat([*pooled, tokens[:, 0]], dim=1)


def export_features(path: Path, *, pretrained: bool) -> None:
    partial = path.with_suffix(".partial")
    example = torch.randint(256, (2, INPUT_SIZE, INPUT_SIZE, 3), dtype=torch.uint8)
    export_onnx(DinoFeatures(pretrained=pretrained).eval(), {"image": example}, ["features"], partial)
    quantise_products(partial)
    partial.replace(path)


def export_probe(features: Path, probe: Probe, path: Path) -> None:
    """The feature graph with the probe on top: (n, size, size, 3) uint8 RGB to (n, 1) logits.

    It ends in a linear layer that passes the probe's logit and ignores the features, until fine-tuning changes it.
    """
    model, node = onnx.load(features), onnx.helper.make_node
    last = np.zeros((len(probe.weight) + 1, 1), np.float32)
    last[-1] = -1
    weights = {"heads_w": -probe.weight, "heads_b": -probe.bias, "last_w": last, "last_b": np.zeros(1, np.float32)}
    model.graph.initializer.extend(onnx.numpy_helper.from_array(value, name) for name, value in weights.items())
    model.graph.node.extend(
        [
            node("Gemm", ["features", "heads_w", "heads_b"], ["doubts"]),
            node("ReduceLogSumExp", ["doubts"], ["doubt"], axes=[1]),
            node("Concat", ["features", "doubt"], ["evidence"], axis=1),
            node("Gemm", ["evidence", "last_w", "last_b"], ["logit"]),
        ]
    )
    model.graph.output[0].CopyFrom(onnx.helper.make_tensor_value_info("logit", onnx.TensorProto.FLOAT, ["batch", 1]))
    onnx.save(model, path)
