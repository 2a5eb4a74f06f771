"""The RGB student, distilled from both of `accurate`'s networks."""

from collections.abc import Mapping
from pathlib import Path

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from liveness.imaging import Array
from liveness_training.loop import Batch, Schedule, fit, training_device
from liveness_training.passive.heads import conclude
from liveness_training.passive.networks import FEATURES, Encoder, Fused, distillation_loss, soft_divergence

HINT_WEIGHT = 2.0
HEAD_WEIGHT = 0.5


def new_student(*, pretrained: bool) -> Fused:
    """It gives the same three logits as a probe. Only a GPU has the time to train its first stages."""
    return Fused([Encoder(pretrained=pretrained, quick=training_device().type == "cpu")], outputs=3)


def train_student(bank: Mapping[str, Array], schedule: Schedule, run: Path, *, pretrained: bool) -> Fused:
    """`bank` holds `image`, `live`, the teachers' `logits`, and `hints` of their features, which say far more."""

    def make_batch(rng: Generator, size: int) -> Batch:
        chosen = rng.integers(len(bank["live"]), size=size)
        return tuple(torch.as_tensor(bank[name][chosen]) for name in ("image", "live", "logits", "hints"))

    def loss(_: nn.Module, batch: Batch) -> Tensor:
        images, label, teacher, hints = batch
        features = model.features(_jitter(images))
        raw = model.head(features).float()
        whole = distillation_loss(conclude(raw)[0][:, 0], label.float(), conclude(teacher)[0][:, 0])
        hint_loss = functional.mse_loss(hint(features).float(), hints)
        return whole + HEAD_WEIGHT * soft_divergence(raw, teacher) + HINT_WEIGHT * hint_loss

    torch.manual_seed(schedule.seed)
    model, hint = new_student(pretrained=pretrained), nn.Linear(FEATURES, bank["hints"].shape[1])
    fit(nn.ModuleList([model, hint]), make_batch, loss, schedule, run)
    return model


def _jitter(images: Tensor) -> Tensor:
    """Changes too small to alter what the teachers would say: a mirror, a shift of a few pixels, exposure and haze."""
    count, size, device = len(images), images.shape[1], images.device
    rows, columns = (
        (torch.arange(size) + int(shift)).clamp(0, size - 1).to(device) for shift in torch.randint(-3, 4, (2,))
    )
    moved = images.index_select(1, rows).index_select(2, columns.flip(0) if torch.rand(()) < 0.5 else columns).float()
    gain = 0.07 * torch.randn(count, 1, 1, 1, device=device) + 0.02 * torch.randn(count, 1, 1, 3, device=device)
    veil = (torch.rand(count, 1, 1, 1, device=device) - 0.7).clamp(min=0)
    lift = 170 * veil + 4 * torch.randn(count, 1, 1, 1, device=device)
    return moved.mul_(gain.exp() * (1 - veil)).add_(lift).clamp_(0, 255)
