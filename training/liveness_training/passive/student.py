"""The passive paper's RGB student, MobileNetV3-Large, distilled from the ensemble."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from liveness.arrays import Array, Image
from liveness.face.detect import resize
from liveness_training.backbones import MOBILENET_LARGE, Normalise, backbone
from liveness_training.loop import Batch, Schedule, fit
from liveness_training.passive.teacher import HINT_SIZE, ensemble_logits, feature_hints

INPUT_SIZE = 160
TEMPERATURE = 3.0
ALPHA = 0.7
HINT_WEIGHT = 2.0
FROZEN_STAGES = 2
"""The first stages keep their ImageNet filters. They are the slowest to train, and the least in need of it."""


class Student(nn.Module):
    """(n, 160, 160, 3) uint8 RGB to (n, 1) logits of a live face."""

    def __init__(self, *, pretrained: bool) -> None:
        super().__init__()
        net = backbone(MOBILENET_LARGE, pretrained=pretrained)
        self.frozen = nn.Sequential(Normalise(), net.conv_stem, net.bn1, *net.blocks[:FROZEN_STAGES])
        self.frozen.requires_grad_(False)
        self.body = nn.Sequential(*net.blocks[FROZEN_STAGES:], nn.AdaptiveAvgPool2d(1), nn.Flatten())
        self.head = nn.Sequential(nn.Linear(960, 512), nn.ReLU(), nn.Dropout(0.2), nn.Linear(512, 1))
        self.hint = nn.Linear(960, HINT_SIZE)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.frozen.eval()
        return self

    def features(self, image: Tensor) -> Tensor:
        pooled: Tensor = self.body(self.frozen(image))
        return pooled

    def forward(self, image: Tensor) -> Tensor:
        logit: Tensor = self.head(self.features(image))
        return logit


def distillation_loss(logit: Tensor, label: Tensor, teacher: Tensor) -> Tensor:
    """The passive paper's loss. With two classes, a softmax is the sigmoid of one logit."""
    soft = (teacher / TEMPERATURE).sigmoid()
    entropy = functional.binary_cross_entropy_with_logits(teacher / TEMPERATURE, soft)
    divergence = functional.binary_cross_entropy_with_logits(logit / TEMPERATURE, soft) - entropy
    return (1 - ALPHA) * functional.binary_cross_entropy_with_logits(logit, label) + ALPHA * TEMPERATURE**2 * divergence


def train_student(bank: Mapping[str, Array], schedule: Schedule, run: Path, *, pretrained: bool) -> Student:
    targets = bank["live"].astype(np.float32), ensemble_logits(bank), feature_hints(bank["features"])

    def make_batch(rng: Generator, size: int) -> Batch:
        rows = rng.integers(len(bank["live"]), size=size)
        images = np.stack([_jitter(bank["image"][row], rng) for row in rows])
        return torch.from_numpy(images), *(torch.from_numpy(target[rows]) for target in targets)

    def loss(_: nn.Module, batch: Batch) -> Tensor:
        images, label, teacher, hints = batch
        features = model.features(images)
        hint_loss = functional.mse_loss(model.hint(features).float(), hints)
        return distillation_loss(model.head(features)[:, 0].float(), label, teacher) + HINT_WEIGHT * hint_loss

    torch.manual_seed(schedule.seed)
    model = Student(pretrained=pretrained)
    fit(model, make_batch, loss, schedule, run)
    return model


def _jitter(image: Image, rng: Generator) -> Image:
    """Changes too small to alter what the teachers would say."""
    side = round(len(image) * rng.uniform(0.88, 1))
    y, x = rng.integers(len(image) - side + 1, size=2)
    small = resize(image[y : y + side, x : x + side], INPUT_SIZE, INPUT_SIZE)
    return small[:, ::-1] if rng.random() < 0.5 else small
