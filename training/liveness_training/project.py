"""Where a training job reads and writes, and the inputs that its steps share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from liveness import Checker, Settings
from liveness.face.detect import FaceDetector
from liveness.imaging import Array
from liveness.inference.manifest import file_sha256
from liveness.models import DETECTOR
from liveness_training.data.annotate import Annotated, annotate
from liveness_training.data.clip_frames import clip_frames
from liveness_training.data.corpus import Corpus
from liveness_training.digest import recipe_digest
from liveness_training.publish import open_output
from liveness_training.simulate.scenery import Scenery
from liveness_training.simulate.subjects import Subjects


@dataclass(frozen=True)
class Project:
    """`hold_out` names the sources that set thresholds instead of training. None means the `dev` split.

    A fold of a cross-validation has a name, and sources that it leaves out of everything.
    """

    data: Path
    weights: Path
    work: Path
    out: Path
    hold_out: tuple[str, ...] | None = None
    seed: int = 0
    pretrained: bool = True
    fold: str = ""
    leave_out: tuple[str, ...] = ()

    def cache(self, name: str, *recipe: object) -> Path:
        """Where to keep what this recipe makes from this corpus. All folds share it."""
        tables = [file_sha256(table) for table in sorted(self.data.glob("*.csv"))]
        return self.work / f"{name}-{recipe_digest(tables, self.pretrained, *recipe)}"

    def run(self, model: str, *recipe: object) -> Path:
        """Where a model's checkpoints go."""
        name = self.cache(model, self.hold_out, self.leave_out, *recipe).name
        (path := self.work / self.fold / name).mkdir(parents=True, exist_ok=True)
        return path

    @cached_property
    def detector(self) -> FaceDetector:
        return Checker(Settings(models=open_output(self.out).path, flow="dis", triton_url=None)).detector

    @cached_property
    def detector_version(self) -> str:
        """Part of the recipe of whatever holds that detector's boxes."""
        return open_output(self.out).entry(DETECTOR).version

    @cached_property
    def held_sources(self) -> tuple[str, ...]:
        splits = {item.source: item.split for item in (*self.corpus.stills, *self.corpus.clips)}
        if unknown := [source for source in self.hold_out or () if splits.get(source, "test") == "test"]:
            raise ValueError(f"The corpus has no source named {unknown[0]} outside `test`.")
        return self.hold_out or tuple(source for source, split in splits.items() if split == "dev")

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.data)

    @cached_property
    def pictures(self) -> list[Annotated]:
        frames = clip_frames(self.corpus.clips, self.work / "clip-frames")
        return annotate(self.corpus, self.weights, self.work / "faces.json", frames)

    @cached_property
    def scenery(self) -> Scenery:
        return Scenery(self.corpus.rooms)

    @cached_property
    def subjects(self) -> Subjects:
        return Subjects(self.pictures, self.scenery)

    def split(self, samples: Mapping[str, Array]) -> tuple[dict[str, Array], dict[str, Array]]:
        """The samples to train on, and those held out."""
        held = np.isin(samples["source"], self.held_sources)
        return self.used(samples, ~held), self.used(samples, held)

    def used(self, samples: Mapping[str, Array], among: Array | bool = True) -> dict[str, Array]:
        """The samples whose source is not left out."""
        rows = among & ~np.isin(samples["source"], self.leave_out)
        return {name: column[rows] for name, column in samples.items()}
