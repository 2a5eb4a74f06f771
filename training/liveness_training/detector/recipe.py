"""From a corpus to a published detector."""

from liveness_training import detector, simulate
from liveness_training.detector.scenes import Scenes
from liveness_training.detector.train import INPUT_SIZE, THRESHOLD, export_detector, train_detector
from liveness_training.loop import Schedule
from liveness_training.project import Project
from liveness_training.publish import publish


def make_detector(project: Project, steps: int) -> None:
    run = project.run("detector", detector, simulate)
    scenes = Scenes(project.pictures, project.corpus.rooms)
    model = train_detector(scenes, Schedule(steps, 32, 2e-3, seed=project.seed), run, pretrained=project.pretrained)
    export_detector(model, graph := run / "detector.onnx")
    publish(project.out, "detector", graph, input_size=INPUT_SIZE, min_confidence=THRESHOLD)
