"""Small heads on the frozen networks' features: one for the scene, one for the surface, one for a covered face."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from sklearn.decomposition import PCA
from torch import Tensor, nn
from torch.nn import functional

from liveness.imaging import Array
from liveness_training.data.corpus import deal_families, family_of
from liveness_training.loop import Batch, Schedule, fit
from liveness_training.passive.features import READS_FOVEA, SCENE_WIDTH
from liveness_training.passive.frames import COVERED, SIMULATED, shows_scene

WIDTHS = (128, 128, 16)
EPOCHS, BATCH, MASKS = 5, 256, 16
DROPPED = 0.5
SMOOTHING = 0.01
SIMULATED_WEIGHT, SITUATION_WEIGHT = 0.6, 1.9
HINT_SIZE = 256
MIN_GROUP = 100
FOLDS = 5

type Columns = Mapping[str, Array]


class _Branch(nn.Module):
    """Reads some of the standardised features. No move along a row of `blind_to` changes what it gives."""

    def __init__(self, columns: Array, blind_to: Array, width: int) -> None:
        super().__init__()
        self.columns = nn.Buffer(torch.from_numpy(np.flatnonzero(columns)))
        self.unwanted = nn.Buffer(torch.linalg.qr(torch.from_numpy(blind_to[:, columns].T)).Q.T.contiguous())
        self.layer = nn.Linear(len(self.columns), width)

    def forward(self, standard: Tensor) -> Tensor:
        own = standard.index_select(1, self.columns)
        own = own - (own @ self.unwanted.T) @ self.unwanted
        if self.training:
            # A few masks serve a whole batch: drawing one for each row would take most of the time.
            kept = functional.dropout(own.new_ones(MASKS, len(self.columns)), DROPPED)
            own = (own.view(-1, MASKS, len(self.columns)) * kept).flatten(0, 1)
        return functional.dropout(self.layer(own).relu(), 0.3, self.training)


class Probe(nn.Module):
    """From (n, features) to (n, 3) logits: scene, surface and covered.

    The surface's head reads everything, since a screen or a printer leaves its mark on the pictured room too.
    """

    def __init__(self, features: Array, blind_to: Array) -> None:
        super().__init__()
        _, mean, spread = _standardised(features)
        self.mean, self.gain = (nn.Buffer(torch.from_numpy(row).half().float()) for row in (mean, 0.5 / spread))
        of_scene = np.arange(len(mean)) < SCENE_WIDTH
        of_fovea = np.pad(READS_FOVEA, (0, len(mean) - SCENE_WIDTH))
        reads = zip((of_scene, np.ones_like(of_scene), of_fovea), WIDTHS, strict=True)
        self.branches = nn.ModuleList(
            _Branch(columns, (blind_to / spread).astype(np.float32), width) for columns, width in reads
        )
        self.last = nn.Linear(sum(WIDTHS), len(WIDTHS))
        self.own = nn.Buffer(torch.block_diag(*(torch.ones(1, width) for width in WIDTHS)))  # type: ignore[no-untyped-call]

    def forward(self, features: Tensor) -> Tensor:
        standard = (features - self.mean) * self.gain
        hidden = torch.cat([branch(standard) for branch in self.branches], dim=1)
        return functional.linear(hidden, self.last.weight * self.own, self.last.bias)

    @torch.no_grad()
    def logits(self, features: Array) -> Array:
        return np.asarray(self(torch.from_numpy(features)))


def group_differences(features: Array, groups: Array) -> Array:
    """(groups, d): how each large group's mean differs from its collection's. A group is named `collection/group`."""
    names, counts = np.unique(groups[groups != ""], return_counts=True)
    collections, features = np.array([group.partition("/")[0] for group in groups]), features.astype(np.float32)
    differences = [
        features[groups == name].mean(axis=0) - features[collections == name.partition("/")[0]].mean(axis=0)
        for name in names[counts >= MIN_GROUP]
    ]
    return np.reshape(differences, (-1, features.shape[1]))


def is_simulated(bank: Columns) -> Array:
    return np.isin(bank["kind"], list(SIMULATED))


def fit_probe(bank: Columns, blind_to: Array) -> Probe:
    """The scene's head learns only from pairs whose scenes differ, and the surface's from all that differ.

    Without `blind_to`, the corpus teaches that some groups are photos.
    """
    weight = np.where(is_simulated(bank), SIMULATED_WEIGHT, 1)
    weight = weight * np.where(bank["situation"] == "", 1, SITUATION_WEIGHT)
    flawless = np.strings.startswith(bank["kind"], "flawless")
    shown = np.array([*map(shows_scene, bank["kind"], bank["situation"], strict=True)])
    weights = np.column_stack([weight * shown * (1 + flawless), weight * (shown | ~flawless), weight]).astype(
        np.float32
    )
    targets = np.column_stack([bank["live"], bank["live"], bank["situation"] == COVERED]).astype(np.float32)
    columns = bank["features"], SMOOTHING + (1 - 2 * SMOOTHING) * targets, weights

    def make_batch(rng: Generator, size: int) -> Batch:
        rows = rng.integers(len(targets), size=size)
        return tuple(torch.from_numpy(column[rows]) for column in columns)

    def loss(probe: nn.Module, batch: Batch) -> Tensor:
        return functional.binary_cross_entropy_with_logits(probe(batch[0]).float(), batch[1], batch[2])

    torch.manual_seed(0)
    probe, schedule = Probe(bank["features"], blind_to), Schedule(1 + EPOCHS * len(targets) // BATCH, BATCH, 5e-4, 0.3)
    with tempfile.TemporaryDirectory() as scratch:
        fit(probe, make_batch, loss, schedule, Path(scratch, "probe"))
    return probe


def _standardised(features: Array) -> tuple[Array, Array, Array]:
    standard = features.astype(np.float32)
    standard -= (mean := standard.mean(axis=0))
    standard /= (spread := np.sqrt(np.einsum("ij,ij->j", standard, standard) / len(standard)) + 1e-4)
    return standard, mean, spread


class Judged(NamedTuple):
    """(n, 3) logits, and which rows got theirs from a probe that was fitted without their source."""

    logits: Array
    unseen: Array


def judge_by_folds(bank: Columns, blind_to: Array, *tables: Columns) -> list[Judged]:
    """Each table's rows, judged by a probe that never saw their camera.

    Portraits are no camera's captures, so every probe learns from them.
    """
    own, *families = (np.array([*map(family_of, table["source"])]) for table in (bank, *tables))
    folds = deal_families(own[~is_simulated(bank)].tolist(), FOLDS)
    judged = [Judged(np.zeros((len(rows), 3), np.float32), np.isin(rows, np.concatenate(folds))) for rows in families]
    for fold in folds:
        others = ~np.isin(own, fold)
        probe = fit_probe({name: column[others] for name, column in bank.items()}, blind_to)
        for table, family, (logits, unseen) in zip(tables, families, judged, strict=True):
            rows = np.isin(family, fold) | ~unseen
            logits[rows] = probe.logits(table["features"][rows])
    return judged


def feature_hints(features: Array) -> Array:
    """Both networks' features in few dimensions, of unit mean square, for the student to predict."""
    reduction = PCA(
        min(HINT_SIZE, len(features)), copy=False, svd_solver="randomized", iterated_power=2, random_state=0
    )
    hints = reduction.fit_transform(_standardised(features)[0])
    hints /= np.sqrt(hints.std(axis=0) + 1e-6)
    return np.pad(hints / hints.std(), ((0, 0), (0, HINT_SIZE - hints.shape[1])))
