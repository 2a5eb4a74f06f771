"""From a corpus to a published model, one function a model. Each resumes from the work folder."""

from pathlib import Path

import numpy as np
import torch
from rich import print

from liveness.arrays import Array
from liveness.backends.embedded import EmbeddedBackend
from liveness.face.detect import FaceDetector, resize
from liveness.flow import parallax
from liveness.flow.engines import build_flow_engine
from liveness.manifest import FlowName
from liveness.metrics import area_under_curve, equal_error_rate
from liveness_training.cooperative.samples import ParallaxSamples
from liveness_training.cooperative.train import train_geometry
from liveness_training.detector import train as detection
from liveness_training.detector.scenes import Scenes
from liveness_training.export import check_parity, export_onnx, halve_weights
from liveness_training.loop import Schedule
from liveness_training.passive import dino, student
from liveness_training.passive.bank import CROP_SCALE, fill_bank
from liveness_training.passive.teacher import ensemble_logits, fit_probe
from liveness_training.peers import MiniFasNet
from liveness_training.project import Project
from liveness_training.publish import open_output, publish
from liveness_training.raft import export_raft
from liveness_training.shards import fill_shards, read_shards
from liveness_training.thresholds import GEOMETRY_APCER, PASSIVE_APCER, operating_points

RAFT_FILE = "raft_small.safetensors"
FP16_TOLERANCE = 0.1
BANK_COLUMNS = ("features", "minifasnet", "live", "kind", "source")


def make_detector(project: Project, steps: int) -> None:
    run = project.work / "detector"
    scenes = Scenes(project.pictures, project.corpus.backgrounds(held_out=False))
    schedule = Schedule(steps, 32, 2e-3, seed=project.seed)
    model = detection.train_detector(scenes, schedule, run, pretrained=project.pretrained)
    _report_parity(detection.export_detector(model, run / "detector.onnx"))
    publish(
        project.out,
        "detector",
        run / "detector.onnx",
        input_size=detection.INPUT_SIZE,
        min_confidence=detection.THRESHOLD,
    )


def make_bank(project: Project, samples: int) -> None:
    features = project.work / "dino.onnx"
    if not features.exists():
        dino.export_features(features, pretrained=project.pretrained)
    peer = MiniFasNet(project.weights)
    fill_bank(project.subjects, project.scenery, features, peer, project.work / "bank", samples, project.seed)


def make_student(project: Project, samples: int, steps: int) -> None:
    make_bank(project, samples)
    bank, held = project.split(read_shards(project.work / "bank", "image", *BANK_COLUMNS))
    run, size = project.work / "student", student.INPUT_SIZE
    schedule = Schedule(steps, 32, 1e-3, seed=project.seed)
    model = student.train_student(bank, schedule, run, pretrained=project.pretrained)
    images = np.stack([resize(image, size, size) for image in held["image"]])
    graph, example = run / "student.onnx", {"image": torch.from_numpy(images[:8])}
    _report_parity(export_onnx(model, example, ["logit"], graph))
    halve_weights(graph)
    _report_parity(check_parity(model, example, graph, FP16_TOLERANCE), "with FP16 weights")
    _publish_passive(project, "student", graph, size, _logits(graph, "image", images), held)


def make_accurate(project: Project, samples: int) -> None:
    make_bank(project, samples)
    bank, held = project.split(read_shards(project.work / "bank", *BANK_COLUMNS))
    taught = (1 + np.tanh(ensemble_logits(bank) / 2)) / 2
    probe = fit_probe(bank["features"], (taught + bank["live"]) / 2)
    graph = project.work / "accurate.onnx"
    dino.export_probe(project.work / "dino.onnx", probe, graph)
    _publish_passive(project, "accurate", graph, dino.INPUT_SIZE, probe(held["features"]), held)


def make_cooperative(project: Project, samples: int, steps: int) -> None:
    folder, raft = open_output(project.out), project.work / "raft.onnx"
    files = {"detector": folder.verified_file("detector")}
    flows: list[FlowName] = ["dis"]
    if (project.weights / RAFT_FILE).exists():
        export_raft(project.weights / RAFT_FILE, raft)
        files["raft"] = raft
        flows.append("raft")
    backend, entry = EmbeddedBackend(files), folder.entry("detector")
    maker = ParallaxSamples(
        project.subjects,
        project.scenery,
        [clip for clip in project.corpus.clips if clip.approach and clip.split != "test"],
        FaceDetector(backend, entry.input_size, entry.min_confidence),
        {flow: build_flow_engine(flow, backend) for flow in flows},
    )
    fill_shards(project.work / "approaches", samples, project.seed, maker)
    trained, held = project.split(
        read_shards(project.work / "approaches", "residual", "live", "kind", "source", "flow")
    )
    run = project.work / "cooperative"
    model = train_geometry(trained, Schedule(steps, 64, 3e-3, weight_decay=0.1, seed=project.seed), run)
    graph, residuals = run / "cooperative.onnx", held["residual"].astype(np.float32)
    _report_parity(export_onnx(model, {"residual": torch.from_numpy(residuals[:8])}, ["logit"], graph))
    logits, thresholds = _logits(graph, "residual", residuals), []
    for flow in flows:
        rows = held["flow"] == flow
        _report_held_out(f"cooperative with {flow}", logits[rows], held["live"][rows], held["kind"][rows])
        thresholds.append((flow, operating_points(logits[rows], held["live"][rows], GEOMETRY_APCER)))
    publish(
        project.out,
        "cooperative",
        graph,
        thresholds,
        input_size=parallax.CROP_SIZE,
        crop_scale=parallax.CROP_SCALE,
    )


def make_raft(weights: Path | None, work: Path, out: Path, *, large: bool) -> None:
    _report_parity(export_raft(weights, work / "raft.onnx", large=large))
    publish(out, "raft", work / "raft.onnx", input_size=parallax.CROP_SIZE)


def _publish_passive(
    project: Project, name: str, graph: Path, size: int, logits: Array, held: dict[str, Array]
) -> None:
    _report_held_out(name, logits, held["live"], held["kind"])
    points = operating_points(logits, held["live"], PASSIVE_APCER)
    publish(project.out, name, graph, [(None, points)], input_size=size, crop_scale=CROP_SCALE)


def _logits(graph: Path, name: str, inputs: Array) -> Array:
    backend = EmbeddedBackend({"model": graph})
    return np.array([backend.run("model", {name: row[None]})["logit"].item() for row in inputs])


def _report_parity(gap: float, note: str = "") -> None:
    print(f"Largest difference from PyTorch: {gap:.1e} {note}")


def _report_held_out(name: str, logits: Array, live: Array, kinds: Array) -> None:
    for kind in np.unique(kinds[~live]) if live.any() else ():
        pair = logits[live], logits[~live & (kinds == kind)]
        rates = f"AUC {area_under_curve(*pair):.3f}, EER {equal_error_rate(*pair):.1%}"
        print(f"{name}, held out, {len(pair[1])} {kind} attacks: {rates}")
