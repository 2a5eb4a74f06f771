"""The `fast` model: from the bank to a published student."""

from collections.abc import Mapping
from pathlib import Path

import torch

from liveness.imaging import Array
from liveness_training.export import export_halved, logits_of
from liveness_training.loop import Schedule
from liveness_training.passive import heads, networks, probe, student
from liveness_training.passive.bank import RECIPE, STUDENT_VIEWS, Bank
from liveness_training.passive.frames import REAL
from liveness_training.project import Project
from liveness_training.publish import publish
from liveness_training.thresholds import operating_points

APCER = {"convenient": 0.15, "balanced": 0.09, "strict": 0.04}
"""Shares of the held-out sources' attack views that pass. Of those that are not `SUBTLE`, about 10, 5 and 2% do."""


def student_run(project: Project) -> Path:
    return project.run("student", *RECIPE, probe, heads, networks, student)


def make_student(project: Project, samples: int, steps: int) -> None:
    """Its teachers' logits for a sample come from a probe that never saw the sample's source."""
    bank, run = Bank(project), student_run(project)
    (shots, held), portraits = project.split(bank.samples(samples, "image")), bank.references()[1]
    groups = probe.group_differences(portraits["features"], portraits["group"])
    described = {name: column for name, column in shots.items() if name != "image"}
    logits = probe.judge_by_folds(described, groups, described)[0].logits
    lessons = shots | {"logits": logits, "hints": probe.feature_hints(shots["features"])}
    schedule = Schedule(steps, 32, 1e-3, seed=project.seed)
    model = student.train_student(lessons, schedule, run, pretrained=project.pretrained)
    torch.save(model.state_dict(), run / "weights.pt")
    publish_student(project, model, held)


def publish_student(project: Project, model: networks.Fused, held: Mapping[str, Array]) -> None:
    inputs, graph = {"image": held["image"]}, student_run(project) / "student.onnx"
    export_halved(heads.Concluding(model), inputs, heads.OUTPUTS, graph)
    logits = logits_of(graph, inputs)
    points = operating_points(logits, held, APCER, logits[held["live"] & (held["kind"] == REAL)])
    described = {"views": STUDENT_VIEWS, "heads": heads.HEADS, "faults": heads.FAULTS}
    publish(project.out, "student", graph, [(None, points)], profile="fast", **described)
