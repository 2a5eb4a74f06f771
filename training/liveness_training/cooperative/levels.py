"""A geometry graph's thresholds, from held-out approaches scored by the service's own rule."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from liveness import Checker, Settings, capture, face, flow, media, render
from liveness.evidence import geometry
from liveness.flow.engines import FlowEngine
from liveness.flow.parallax import Parallax
from liveness.imaging import Array
from liveness.inference.embedded import EmbeddedBackend
from liveness.settings import FlowName
from liveness_training import simulate
from liveness_training.cooperative import filmed
from liveness_training.project import Project
from liveness_training.publish import open_output
from liveness_training.shards import Sample, fill_shards, read_shards
from liveness_training.simulate.approach import HEAD
from liveness_training.thresholds import operating_points

APCER = {"convenient": 0.05, "balanced": 0.02, "strict": 0.005}
"""Shares of rendered photos that pass."""

ACCUSING = 0.2
"""The highest `spoof` level: a photo is then four times as likely as a head. Real heads score below rendered ones."""

MEASURES = ("residual", "match", "plane_match")


def held_out_parallaxes(project: Project, engines: Mapping[FlowName, FlowEngine], count: int) -> dict[str, Array]:
    """Each approach's `kind`, and its `MEASURES` as (approaches, engines, pairs, ...). They hold for any graph."""

    def samples(rng: Generator) -> Iterator[Sample]:
        checker = Checker(Settings(models=open_output(project.out).path, flow="dis", triton_url=None))
        for kind, keys in filmed.held_out_approaches(project, checker, rng):
            measured = [list(geometry.parallaxes_of(keys, engine)) for engine in engines.values()]
            columns = {name: [[getattr(pair, name) for pair in own] for own in measured] for name in MEASURES}
            yield {"kind": kind, **columns, "residual": np.array(columns["residual"], np.float16)}

    recipe = (media, face, capture, flow, geometry, render, simulate, filmed, project.detector_version)
    folder = project.cache("whole-approaches", *recipe, project.held_sources, list(engines), count)
    fill_shards(folder, count, project.seed, samples)
    return read_shards(folder, "kind", *MEASURES)


def thresholds_for(
    graph: Path, held: Mapping[str, Array], engines: Mapping[FlowName, FlowEngine]
) -> list[tuple[FlowName, dict[str, Any]]]:
    """An approach that flow cannot follow has no score, so it is left out."""
    backend = EmbeddedBackend({geometry.GEOMETRY_MODEL: graph}, "cpu")

    def logits_of(residuals: Array) -> list[float]:
        outputs = backend.run(geometry.GEOMETRY_MODEL, {"residual": residuals.astype(np.float32)})
        return [float(logit) for logit in outputs["logit"].ravel()]

    thresholds = []
    for column, engine in enumerate(engines):
        approaches = zip(*(held[name][:, column] for name in MEASURES), strict=True)
        volumes = [geometry.volume_of(map(Parallax, *pairs, strict=True), logits_of) for pairs in approaches]
        kinds = held["kind"][[volume is not None for volume in volumes]]
        logits = np.array([volume.logit for volume in volumes if volume])
        levels = operating_points(logits, {"live": kinds == HEAD, "kind": kinds}, APCER)
        thresholds.append((engine, levels | {name: min(levels[name], ACCUSING) for name in ("clear_spoof", "spoof")}))
    return thresholds
