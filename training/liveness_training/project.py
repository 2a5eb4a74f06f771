"""Where a training job reads and writes, and the inputs that its steps share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from liveness.arrays import Array
from liveness_training.data.annotate import Annotated, annotate
from liveness_training.data.corpus import Corpus
from liveness_training.simulate.scenery import Scenery
from liveness_training.simulate.subjects import Subjects


@dataclass(frozen=True)
class Project:
    """`hold_out` names the sources that set thresholds instead of training. None means the `dev` split."""

    data: Path
    weights: Path
    work: Path
    out: Path
    hold_out: tuple[str, ...] | None = None
    seed: int = 0
    pretrained: bool = True

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.data)

    @cached_property
    def pictures(self) -> list[Annotated]:
        return annotate(self.corpus, self.weights, self.work / "faces.json")

    @cached_property
    def scenery(self) -> Scenery:
        return Scenery(self.corpus.backgrounds(held_out=False))

    @cached_property
    def subjects(self) -> Subjects:
        return Subjects(self.pictures, self.scenery)

    def split(self, samples: Mapping[str, Array]) -> tuple[dict[str, Array], dict[str, Array]]:
        """The samples to train on, and those held out."""
        sources = self.hold_out or [still.source for still in self.corpus.stills if still.split == "dev"]
        held = np.isin(samples["source"], sources)
        return {name: column[~held] for name, column in samples.items()}, {
            name: column[held] for name, column in samples.items()
        }
