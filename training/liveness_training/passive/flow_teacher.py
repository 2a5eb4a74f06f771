"""The shipped RGB and flow model. It judges the face's surroundings, where the paper's judges the whole frame."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from liveness.evaluation.labels import Labelled
from liveness.face.detect import FaceDetector
from liveness.face.sighting import Sighting, observe
from liveness.face.views import cut_views
from liveness.flow import colour
from liveness.flow.colour import colour_wheel, pair_flow, resize_flow
from liveness.flow.engines import FlowEngine
from liveness.imaging import Array
from liveness.inference.manifest import View
from liveness.media.frame import ArrayFrame, Frame
from liveness.settings import FlowName
from liveness_training.data.corpus import balanced_weights
from liveness_training.export import export_halved, logits_of
from liveness_training.loop import Batch, Schedule, fit
from liveness_training.passive import pairs
from liveness_training.passive.bank import RECIPE, STUDENT_VIEWS
from liveness_training.passive.fast import student_run
from liveness_training.passive.heads import conclude
from liveness_training.passive.networks import FEATURES, Encoder, Fused
from liveness_training.passive.student import new_student
from liveness_training.project import Project
from liveness_training.publish import publish
from liveness_training.raft import draw_engine, flow_engines
from liveness_training.shards import Sample, fill_shards, read_shards
from liveness_training.simulate.camera import capture
from liveness_training.thresholds import operating_points

FLOW_VIEW = View(kind="square", scale=2, size=128)
APCER = {"convenient": 0.08, "balanced": 0.04, "strict": 0.015}
RAFT_SHARE = 0.1
FLOW_WEIGHT = 0.3
"""Flow is the weaker evidence, and the few sources that have pairs make it look surer than it is."""

COLUMNS = ("image", "field", "live", "kind", "source", "flow")


class FlowTeacher(nn.Module):
    """The student's logit, plus one from flow alone. A head that learned both at once would forget the student."""

    def __init__(self, student: Fused, motion: nn.Module) -> None:
        super().__init__()
        self.student, self.motion = student, motion

    def forward(self, image: Tensor, flow: Tensor) -> Tensor:
        logit: Tensor = conclude(self.student(image))[0] + FLOW_WEIGHT * self.motion(flow)
        return logit


class PairSamples:
    def __init__(
        self, items: Sequence[Labelled], detector: FaceDetector, engines: Mapping[FlowName, FlowEngine]
    ) -> None:
        self._items, self._detector, self._engines = items, detector, engines
        if not items:
            raise ValueError("The flow teacher needs clips, or stills with a `next_path`, to train on and held out.")
        self._weights = balanced_weights((item.source, item.live) for item in items)

    def __call__(self, rng: Generator) -> Iterator[Sample]:
        """Real pairs, both frames through one random camera."""
        while True:
            item = self._items[rng.choice(len(self._items), p=self._weights)]
            for pair in pairs.frame_pairs(item, 3, rng):
                if seen := observe(self._detector, pair[0]):
                    face, camera = seen.working()[1], rng.integers(2**32)
                    first, second = (
                        ArrayFrame(capture(f.image, np.random.default_rng(camera), face.side)) for f in pair
                    )
                    yield self._sample(item, Sighting(first, face), second, draw_engine(self._engines, rng, RAFT_SHARE))

    def as_served(self, rng: Generator) -> Iterator[Sample]:
        """Each pair untouched, through every engine."""
        for item in self._items:
            for first, second in pairs.frame_pairs(item, 3, rng):
                if seen := observe(self._detector, first):
                    yield from (self._sample(item, seen, second, engine) for engine in self._engines)

    def _sample(self, item: Labelled, first: Sighting, second: Frame, engine: FlowName) -> Sample:
        field = resize_flow(pair_flow(first, second, FLOW_VIEW.scale, self._engines[engine]), FLOW_VIEW.size)
        labels: Sample = {"live": item.live, "kind": item.attack_kind, "source": item.source, "flow": engine}
        return {**cut_views(STUDENT_VIEWS, *first.working()), "field": field.astype(np.float16), **labels}


def train_motion(samples: Mapping[str, Array], schedule: Schedule, run: Path, *, pretrained: bool) -> nn.Module:
    """From a flow's colours to a logit."""
    blank = np.zeros((FLOW_VIEW.size, FLOW_VIEW.size, 3), np.uint8)

    def make_batch(rng: Generator, size: int) -> Batch:
        rows = rng.integers(len(samples["live"]), size=size)
        colours = [pairs.augment(blank, samples["field"][row], rng, 15, 0.1)[1] for row in rows]
        return torch.from_numpy(np.stack(colours)), torch.from_numpy(samples["live"][rows]).float()

    def loss(model: nn.Module, batch: Batch) -> Tensor:
        return functional.binary_cross_entropy_with_logits(model(batch[0])[:, 0].float(), 0.05 + 0.9 * batch[1])

    torch.manual_seed(schedule.seed)
    model = nn.Sequential(Encoder(pretrained=pretrained), nn.Dropout(0.3), nn.Linear(FEATURES, 1))
    fit(model, make_batch, loss, schedule, run)
    return model


def make_teacher_flow(project: Project, samples: int, steps: int) -> None:
    weights, student = student_run(project) / "weights.pt", new_student(pretrained=False)
    if not weights.exists():
        raise ValueError("The flow teacher holds the student. Run `liveness-train student` with these options first.")
    student.load_state_dict(torch.load(weights))
    captures = (*project.corpus.stills, *project.corpus.clips)
    items = [item for item in captures if item.split != "test" and (item.is_clip or item.next_path)]
    recipe, engines = (*RECIPE, FLOW_VIEW, colour, pairs, project.detector_version), flow_engines(project)
    fill_shards(
        drawn := project.cache("pairs", *recipe), samples, project.seed, PairSamples(items, project.detector, engines)
    )
    unseen = PairSamples([item for item in items if item.source in project.held_sources], project.detector, engines)
    fill_shards(served := project.cache("served-pairs", *recipe, project.held_sources), 500, 0, unseen.as_served)
    trained, held = project.split(read_shards(drawn, *COLUMNS))[0], read_shards(served, *COLUMNS)
    run, schedule = project.run("teacher_flow", *recipe), Schedule(steps, 32, 3e-4, seed=project.seed)
    model = FlowTeacher(student, train_motion(trained, schedule, run, pretrained=project.pretrained))
    inputs = {"image": held["image"], "flow": np.array([colour_wheel(f.astype(np.float32)) for f in held["field"]])}
    export_halved(model, inputs, ["logit"], graph := run / "teacher_flow.onnx")
    logits, thresholds = logits_of(graph, inputs), []
    for flow in engines:
        own = {name: column[held["flow"] == flow] for name, column in held.items()}
        thresholds.append((flow, operating_points(logits[held["flow"] == flow], own, APCER)))
    publish(project.out, "teacher_flow", graph, thresholds, views=STUDENT_VIEWS | {"flow": FLOW_VIEW}, flow="dis")
