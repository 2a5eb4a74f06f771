"""A small network that knows a face's parallax from a bent sheet's, and from noise."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from liveness.arrays import Array
from liveness.flow.parallax import FIELD_SIZE
from liveness_training.backbones import conv_block
from liveness_training.loop import Batch, Schedule, fit


class Geometry(nn.Module):
    """(n, 64, 64, 4) float `Parallax.residual`, to (n, 1) logits of a live face."""

    window: Tensor

    def __init__(self) -> None:
        super().__init__()
        # The background is hidden: a cut-out moves against it just as a head does.
        y, x = torch.meshgrid(torch.arange(FIELD_SIZE), torch.arange(FIELD_SIZE), indexing="ij")
        self.register_buffer("window", (6 * (1.05 - torch.hypot((x - 31.5) / 19, (y - 33) / 25))).clamp(0, 1), False)
        self.layers = nn.Sequential(
            conv_block(6, 24, 5, 2),
            conv_block(24, 48, 3, 2),
            conv_block(48, 48),
            conv_block(48, 64, 3, 2),
            conv_block(64, 64),
            conv_block(64, 64, 3, 2),
            nn.Flatten(),
            nn.Dropout(0.3),
            nn.Linear(64 * (FIELD_SIZE // 16) ** 2, 1),
        )

    def forward(self, residual: Tensor) -> Tensor:
        field, by_flow, by_plane = residual.permute(0, 3, 1, 2).split([2, 1, 1], dim=1)  # type: ignore[no-untyped-call]
        compressed = field / (field.square().sum(dim=1, keepdim=True) + 0.25).pow(0.3)
        trusted = compressed * by_flow.clamp(min=0)
        logit: Tensor = self.layers(
            torch.cat([compressed, trusted, by_flow, 3 * (by_flow - by_plane)], 1) * self.window
        )
        return logit


def train_geometry(samples: Mapping[str, Array], schedule: Schedule, run: Path) -> Geometry:
    def make_batch(rng: Generator, size: int) -> Batch:
        rows = rng.integers(len(samples["live"]), size=size)
        fields = samples["residual"][rows].astype(np.float32)
        fields[::2] = fields[::2, :, ::-1] * (-1, 1, 1, 1)
        fields = np.stack([np.roll(field, tuple(rng.integers(-2, 3, 2)), (0, 1)) for field in fields])
        fields[..., :2] *= np.exp(rng.normal(0, 0.25, (size, 1, 1, 1)))
        return torch.from_numpy(fields), torch.from_numpy(samples["live"][rows]).float()

    def loss(model: nn.Module, batch: Batch) -> Tensor:
        return functional.binary_cross_entropy_with_logits(model(batch[0])[:, 0], 0.002 + 0.996 * batch[1])

    torch.manual_seed(schedule.seed)
    model = Geometry()
    fit(model, make_batch, loss, schedule, run)
    return model
