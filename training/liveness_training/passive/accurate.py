"""The `accurate` model: a probe on two frozen networks."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import compose

from liveness.imaging import Array
from liveness_training.export import export_halved
from liveness_training.passive.bank import ACCURATE_VIEWS, Bank
from liveness_training.passive.frames import REAL
from liveness_training.passive.heads import FAULTS, HEADS, OUTPUTS, Concluding, whole_logits
from liveness_training.passive.probe import Probe, fit_probe, group_differences, judge_by_folds
from liveness_training.project import Project
from liveness_training.publish import publish
from liveness_training.thresholds import operating_points

FRAMES = {"passive": 2, "cooperative": 1}
APCER = {"convenient": 0.15, "balanced": 0.1, "strict": 0.01}
"""Shares of the bank's attack views that pass. They let about 4, 3 and 1% of the corpus's real attacks through.

Those are too few to set the bar themselves: without one hard source, it would fall by two logits.
"""


def make_accurate(project: Project, samples: int) -> None:
    """It is quick to fit, so it learns every source, and cross-validation sets its thresholds."""
    bank = Bank(project)
    shots, (captures, portraits) = bank.samples(samples), bank.references()
    groups = group_differences(portraits["features"], portraits["group"])
    (raw_captures, _), (raw_shots, unseen) = judge_by_folds(shots, groups, captures, shots)
    of_captures, of_shots = whole_logits(raw_captures), whole_logits(raw_shots)
    labels = {name: shots[name][unseen] for name in ("live", "kind")}
    poor_live = of_shots[shots["live"] & (shots["kind"] == REAL)]
    points = operating_points(of_shots[unseen], labels, APCER, poor_live, (of_captures, captures))
    export_probe(
        bank.graph, fit_probe(shots, groups), shots["features"][:8], graph := project.run("accurate") / "accurate.onnx"
    )
    described = {"views": ACCURATE_VIEWS, "frames": FRAMES, "heads": HEADS, "faults": FAULTS}
    publish(project.out, "accurate", graph, [(None, points)], profile="accurate", **described)


def export_probe(features: Path, probe: Probe, example: Array, path: Path) -> None:
    """The feature graph, with the probe on top."""
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch, "probe.onnx")
        export_halved(Concluding(probe), {"features": example.astype(np.float32)}, OUTPUTS, top)
        named = compose.add_prefix(onnx.load(top), "probe/", rename_inputs=False, rename_outputs=False)
    model = onnx.load(features)
    model.graph.node.extend(named.graph.node)
    model.graph.initializer.extend(named.graph.initializer)
    del model.graph.output[:]
    model.graph.output.extend(named.graph.output)
    onnx.save(model, path)
