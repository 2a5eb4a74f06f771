"""From a corpus to a published geometry model."""

import shutil
from pathlib import Path

import torch

from liveness import flow, render
from liveness.evidence.geometry import GEOMETRY_MODEL
from liveness_training import cooperative, simulate
from liveness_training.cooperative.filmed import training_shapes
from liveness_training.cooperative.levels import held_out_parallaxes, thresholds_for
from liveness_training.cooperative.samples import ParallaxSamples
from liveness_training.cooperative.train import train_geometry
from liveness_training.export import export_onnx
from liveness_training.loop import Schedule
from liveness_training.project import Project
from liveness_training.publish import open_output, publish
from liveness_training.raft import flow_engines
from liveness_training.shards import fill_shards, read_shards

RECIPE = (flow, render, simulate, cooperative)
PAIRS_PER_APPROACH, FEWEST_APPROACHES = 12, 40
"""One whole approach is held out for so many training pairs."""


def make_cooperative(project: Project, samples: int, steps: int) -> None:
    clips = [clip for clip in project.corpus.clips if clip.approach and clip.split != "test"]
    shapes, engines = training_shapes(project), flow_engines(project)
    maker = ParallaxSamples(project.subjects, project.scenery, clips, shapes, project.detector, engines)
    recipe = (*RECIPE, project.detector_version)
    fill_shards(pairs := project.cache("approaches", *recipe), samples, project.seed, maker)
    trained, _ = project.split(read_shards(pairs, "residual", "live", "kind", "source"))
    run = project.run(GEOMETRY_MODEL, *recipe)
    model = train_geometry(trained, Schedule(steps, 64, 3e-3, weight_decay=0.1, seed=project.seed), run)
    graph = run / "cooperative.onnx"
    export_onnx(model, {"residual": torch.from_numpy(trained["residual"][:8]).float()}, ["logit"], graph)
    _publish(project, graph, samples)


def reset_cooperative_thresholds(project: Project, samples: int) -> None:
    """For the graph that the output folder already holds. The sources held out must be those of its training."""
    graph = open_output(project.out).verified_file(GEOMETRY_MODEL)
    _publish(project, Path(shutil.copy(graph, project.run(f"{GEOMETRY_MODEL}-thresholds"))), samples)


def _publish(project: Project, graph: Path, samples: int) -> None:
    engines = flow_engines(project)
    held = held_out_parallaxes(project, engines, max(FEWEST_APPROACHES, samples // PAIRS_PER_APPROACH))
    publish(project.out, GEOMETRY_MODEL, graph, thresholds_for(graph, held, engines), flow="dis")
