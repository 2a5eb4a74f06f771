"""Teach the detector YuNet's boxes and landmarks."""

from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from liveness.face.detect import STRIDES
from liveness.face.face import Face
from liveness.imaging import Array
from liveness_training.data.annotate import SURE
from liveness_training.detector.model import OUTPUTS, Detector, YuNetLayout
from liveness_training.detector.scenes import Scenes
from liveness_training.export import check_parity, export_onnx
from liveness_training.loop import Batch, Schedule, fit

INPUT_SIZE = 160
THRESHOLD = 0.8
SHAPES = [(160, 128), (128, 160), (160, 96), (96, 160), (160, 160)]
SHAPE_SHARES = [0.5, 0.1, 0.2, 0.1, 0.1]
CHIN_GAIN = 12
"""A face's way up is taught as a choice of four. By distance alone, every face gets the upright majority's."""

SIDES = {8: (0, 34), 16: (26, 72), 32: (56, 1000)}
"""The faces that each stride answers for, by their longer side in input pixels."""


def targets(faces: list[Face], width: int, height: int) -> Array:
    """(cells, 16) for all strides: 1 face, 0 background or -1 ignored; 14 offsets; their weight."""
    levels = []
    for stride in STRIDES:
        corners = np.stack(np.meshgrid(np.arange(width // stride), np.arange(height // stride)), -1).reshape(-1, 2)
        level = np.zeros((len(corners), 16), np.float32)
        low, high = SIDES[stride]
        for face in faces:
            cell = face.scaled(1 / stride)
            distance = np.abs(corners + 0.5 - cell.centre).max(axis=1)
            if 0.75 * low <= face.side <= 1.3 * high:
                level[(distance < max(1.3, 0.35 * cell.side)) & (level[:, 0] == 0), 0] = -1
                near = distance < (1.0 if cell.side > 1.7 else 0.7)
                if face.confidence >= SURE:
                    level[near, 0] = 1 if low <= face.side <= high else -1
                    level[near, 1:3] = cell.centre - corners[near]
                    level[near, 3:5] = np.log([cell.width, cell.height])
                    level[near, 5:15] = cell.landmarks.ravel() - np.tile(corners[near], 5)
                    level[near, 15] = 1 / cell.size
        levels.append(level)
    return np.vstack(levels)


def detection_loss(model: nn.Module, batch: Batch) -> Tensor:
    images, wanted = batch
    found = torch.cat(model(images), dim=1).float()
    label, weight = wanted[..., 0], wanted[..., 15]
    miss = functional.binary_cross_entropy_with_logits(found[..., 0], label.clamp(min=0), reduction="none")
    near = weight > 0
    error = (found[near][:, 1:] - wanted[near][:, 1:15]).abs()
    position = (error[:, :2].sum(1) + 0.6 * error[:, 4:].sum(1)) * weight[near]
    turned = functional.cross_entropy(
        CHIN_GAIN * _chin_ward(found[near]) * weight[near, None], _chin_ward(wanted[near]).argmax(1), reduction="sum"
    )
    regression = (position.sum() + 2 * error[:, 2:4].sum() + 0.4 * turned) / near.sum().clamp(min=1)
    return miss[label >= 0].sum() / (label > 0).sum().clamp(min=len(images)) + 2.5 * regression


def _chin_ward(cells: Tensor) -> Tensor:
    """(n, 4): how far the mouth lies from the eyes to the right, down, left and up."""
    way = (cells[:, 11:13] + cells[:, 13:15] - cells[:, 5:7] - cells[:, 7:9]) / 2
    return torch.cat([way, -way], dim=1)


def train_detector(scenes: Scenes, schedule: Schedule, run: Path, *, pretrained: bool) -> Detector:
    def make_batch(rng: Generator, size: int) -> Batch:
        width, height = SHAPES[rng.choice(len(SHAPES), p=SHAPE_SHARES)]
        drawn = [scenes.draw(rng, width, height) for _ in range(size)]
        images = torch.from_numpy(np.stack([image for image, _ in drawn])).flip(3).permute(0, 3, 1, 2)
        return images.float(), torch.from_numpy(np.stack([targets(f, width, height) for _, f in drawn]))

    torch.manual_seed(schedule.seed)
    model = Detector(pretrained=pretrained)
    fit(model, make_batch, detection_loss, schedule, run)
    return model


def export_detector(model: Detector, path: Path) -> float:
    """Returns the graph's largest difference from PyTorch."""
    layout, example = YuNetLayout(model), {"input": 255 * torch.rand(2, 3, 128, 160)}
    export_onnx(layout, example, OUTPUTS, path, {"input": (2, 3)})
    # OpenCV takes a gate that spells out its default `beta` for half of a hard swish, whatever it multiplies.
    for node in (exported := onnx.load(path)).graph.node:
        if node.op_type == "HardSigmoid":
            node.CopyFrom(onnx.helper.make_node(node.op_type, node.input, node.output, node.name, alpha=1 / 6))
    onnx.save(exported, path)
    return check_parity(layout, example, path)
