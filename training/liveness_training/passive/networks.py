"""The passive paper's networks: one MobileNetV3-Large for each picture, fused late."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from liveness_training.backbones import MOBILENET_LARGE, Normalise, backbone

FEATURES = 960
TEMPERATURE = 3.0
ALPHA = 0.7


class Encoder(nn.Module):
    """(n, size, size, 3) uint8 RGB to (n, 960).

    A `quick` one keeps its first stages' ImageNet filters: they are the slowest to train, and the least in need of it.
    """

    def __init__(self, *, pretrained: bool, quick: bool = True) -> None:
        super().__init__()
        net = backbone(MOBILENET_LARGE, pretrained=pretrained)
        self.early = nn.Sequential(Normalise(), net.conv_stem, net.bn1, *net.blocks[:2])
        self.late = nn.Sequential(*net.blocks[2:], nn.AdaptiveAvgPool2d(1), nn.Flatten())
        (self.early if quick else self).requires_grad_(not quick)

    def train(self, mode: bool = True) -> Self:
        for part in (self.early, self.late):
            part.train(mode and any(weight.requires_grad for weight in part.parameters()))
        return self

    def forward(self, image: Tensor) -> Tensor:
        features: Tensor = self.late(self.early(image))
        return features


class Fused(nn.Module):
    """One picture for each encoder, to (n, outputs) logits."""

    def __init__(self, encoders: Sequence[Encoder], outputs: int = 1) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(encoders)
        self.head = nn.Sequential(
            nn.Linear(FEATURES * len(encoders), 512), nn.ReLU(), nn.Dropout(0.2), nn.Linear(512, outputs)
        )

    def features(self, *pictures: Tensor) -> Tensor:
        return torch.cat([encoder(picture) for encoder, picture in zip(self.encoders, pictures, strict=True)], dim=1)

    def forward(self, *pictures: Tensor) -> Tensor:
        logit: Tensor = self.head(self.features(*pictures))
        return logit


def soft_divergence(logit: Tensor, teacher: Tensor) -> Tensor:
    """With two classes, a softmax is the sigmoid of one logit."""
    soft = (teacher / TEMPERATURE).sigmoid()
    entropy = functional.binary_cross_entropy_with_logits(teacher / TEMPERATURE, soft)
    return TEMPERATURE**2 * (functional.binary_cross_entropy_with_logits(logit / TEMPERATURE, soft) - entropy)


def distillation_loss(logit: Tensor, label: Tensor, teacher: Tensor) -> Tensor:
    """The passive paper's loss."""
    hard = functional.binary_cross_entropy_with_logits(logit, label)
    return (1 - ALPHA) * hard + ALPHA * soft_divergence(logit, teacher)
