"""Frames, each with the student's view of it and with what both frozen networks make of it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from rich.progress import track

from liveness.face import windows
from liveness.face.face import Face
from liveness.face.sighting import observe
from liveness.face.views import cut_views
from liveness.imaging import Array, Image
from liveness.inference.embedded import EmbeddedBackend
from liveness.inference.manifest import View
from liveness.media.frame import ArrayFrame
from liveness_training import quantise, simulate
from liveness_training.data.corpus import read_image
from liveness_training.export import export_onnx
from liveness_training.passive import features, frames
from liveness_training.project import Project
from liveness_training.shards import Sample, fill_shards, read_shards, write_shard
from liveness_training.simulate.camera import before_one_camera

ACCURATE_VIEWS = {
    "wide": View(kind="foveated", scale=6, size=features.SCENE_SIZE),
    "tight": View(kind="tight", scale=1.2, size=features.SURFACE_SIZE),
}
STUDENT_VIEWS = {"image": View(kind="foveated", scale=6, size=160)}
RECIPE = (ACCURATE_VIEWS, STUDENT_VIEWS, windows, features, quantise, frames, simulate)

LABELS = ("live", "kind", "source")
PER_GROUP = 110


class Bank:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def graph(self) -> Path:
        """From `ACCURATE_VIEWS` to `features`, in 8 bits."""
        graph = self._project.cache("features", features, quantise).with_suffix(".onnx")
        if not graph.exists():
            shapes = {name: (2, view.size, view.size, 3) for name, view in ACCURATE_VIEWS.items()}
            example = {name: torch.randint(256, shape, dtype=torch.uint8) for name, shape in shapes.items()}
            partial = graph.with_suffix(".partial")
            export_onnx(features.Features(pretrained=self._project.pretrained), example, ["features"], partial)
            quantise.quantise_products(partial)
            partial.replace(graph)
        return graph

    def samples(self, count: int, *more: str) -> dict[str, Array]:
        """Real captures seen anew and simulated pairs, less the sources that the project leaves out."""
        project, folder = self._project, self._project.cache("bank", *RECIPE)

        def draw(rng: Generator) -> Iterator[Sample]:
            while True:
                for shot in frames.draw_pair(project.subjects, project.scenery, rng):
                    labels = {name: getattr(shot, name) for name in (*LABELS, "situation")}
                    yield self._described(shot.image, shot.face) | labels

        fill_shards(folder, count, project.seed, draw)
        return project.used(read_shards(folder, "features", "situation", *LABELS, *more))

    def references(self) -> tuple[dict[str, Array], dict[str, Array]]:
        """Just as the service would see them: the real captures, and then each `group` of portraits."""
        folder = self._project.cache("references", *RECIPE, PER_GROUP, self._project.detector_version)
        if not (folder / "all.npz").exists():
            write_shard(folder / "all.npz", list(self._references()))
        found = read_shards(folder, "features", "group", *LABELS)
        return self._project.used(found, found["group"] == ""), self._project.used(found, found["group"] != "")

    def _references(self) -> Iterator[Sample]:
        corpus, detector = self._project.corpus, self._project.detector
        for still in track([s for s in corpus.stills if s.split != "test" and s.full_frame], "Reading captures"):
            if seen := observe(detector, ArrayFrame(read_image(still.path))):
                labels: dict[str, Any] = {
                    "live": still.live,
                    "kind": still.attack_kind,
                    "source": still.source,
                    "group": "",
                }
                yield self._described(*seen.working()) | labels
        counts: Counter[str] = Counter()
        for portrait in track([p for p in corpus.portraits if p.split != "test" and p.group], "Reading portraits"):
            # Collections differ in more than their people, so groups are compared within one.
            if counts[group := f"{portrait.source}/{portrait.group}"] < PER_GROUP:
                seen = observe(detector, ArrayFrame(before_one_camera(read_image(portrait.path))))
                if seen and not seen.reasons:
                    counts[group] += 1
                    labels = {"live": True, "kind": "", "source": portrait.source, "group": group}
                    yield self._described(*seen.working()) | labels

    @cached_property
    def _backend(self) -> EmbeddedBackend:
        return EmbeddedBackend({"features": self.graph})

    def _described(self, image: Image, face: Face) -> dict[str, Any]:
        views = {name: view[None] for name, view in cut_views(ACCURATE_VIEWS, image, face).items()}
        found = self._backend.run("features", views)["features"][0]
        return {"features": found.astype(np.float16), **cut_views(STUDENT_VIEWS, image, face)}
