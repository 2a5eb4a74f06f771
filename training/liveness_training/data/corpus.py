"""A corpus folder: tables of stills, clips, portraits and backgrounds. See docs/training.md."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from liveness.arrays import Array, Image

LABELS = {"live": True, "attack": False}


@dataclass(frozen=True)
class Capture:
    """A still or a clip from a real camera. `box` is the labelled face: x, y, width, height."""

    path: Path
    live: bool
    attack_kind: str
    source: str
    split: str
    full_frame: bool = True
    box: tuple[float, ...] | None = None
    approach: bool = False


@dataclass(frozen=True)
class Portrait:
    """An ordinary photo of a person."""

    path: Path
    source: str
    split: str
    group: str


class Corpus:
    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def stills(self) -> list[Capture]:
        return self._captures("stills.csv")

    @cached_property
    def clips(self) -> list[Capture]:
        return self._captures("clips.csv")

    @cached_property
    def portraits(self) -> list[Portrait]:
        rows = self._rows("faces.csv", ["path", "source", "split"])
        return [Portrait(self.root / r["path"], r["source"], r["split"], r.get("group", "")) for r in rows]

    def backgrounds(self, *, held_out: bool) -> list[Path]:
        """Pictures without faces. Every third is held out of all training."""
        paths = sorted(self.root / row["path"] for row in self._rows("backgrounds.csv", ["path"]))
        return [path for index, path in enumerate(paths) if (index % 3 == 2) == held_out]

    def _captures(self, table: str) -> list[Capture]:
        captures = []
        for row in self._rows(table, ["path", "label", "source", "split"]):
            if row["label"] not in LABELS:
                raise ValueError(f"{table}: {row['path']} has label {row['label']!r}; expected live or attack")
            captures.append(
                Capture(
                    self.root / row["path"],
                    LABELS[row["label"]],
                    row.get("attack_kind", ""),
                    row["source"],
                    row["split"],
                    full_frame=row.get("full_frame") != "0",
                    box=tuple(float(row[f"face_{key}"]) for key in "xywh") if row.get("face_x") else None,
                    approach=row.get("motion") == "approach",
                )
            )
        return captures

    def _rows(self, table: str, required: list[str]) -> list[dict[str, str]]:
        with (self.root / table).open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, restval="")
            found = reader.fieldnames or []
            if not set(required) <= set(found):
                raise ValueError(f"{table} needs the comma-separated columns {required}; found {found}")
            return [row for row in reader if any(row.values())]


def read_image(path: Path) -> Image:
    image = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    if image is None:
        raise ValueError(f"{path} is not a readable image")
    return image


def balanced_weights(groups: Iterable[object], power: float = 0.5) -> Array:
    """Sampling probabilities that lift small groups: power 1 makes all groups equal, 0 changes nothing."""
    members: Sequence[object] = list(groups)
    counts = Counter(members)
    weights = np.array([counts[member] ** -power for member in members])
    return np.asarray(weights / weights.sum())
