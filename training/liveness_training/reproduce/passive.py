"""The passive paper: the image-only baseline, the flow teacher, and the student distilled from it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import PIL.Image
import torch
from numpy.random import Generator
from rich.progress import track
from torch import Tensor, nn

from liveness.error_rates import area_under_curve, equal_error_rate, youden_threshold
from liveness.evaluation.labels import Labelled
from liveness.flow.colour import colour_wheel, resize_flow
from liveness.flow.engines import FlowEngine
from liveness.flow.parallax import CROP_SIZE
from liveness.imaging import Array, Image, resize
from liveness_training.data.benchmarks import Dataset
from liveness_training.export import export_onnx
from liveness_training.graphs import grad_cam
from liveness_training.loop import Batch, training_device
from liveness_training.passive.networks import Encoder, Fused, distillation_loss
from liveness_training.passive.pairs import augment, frame_pairs
from liveness_training.reproduce import common
from liveness_training.reproduce.common import Arrays, Sample
from liveness_training.reproduce.config import Config
from liveness_training.reproduce.published import PASSIVE

IMAGE, TEACHER, STUDENT = "Image only", "Image and flow", "Distilled student"


def reproduce_passive(dataset: Dataset, engine: FlowEngine, config: Config, work: Path, seed: int) -> str:
    """Returns the tables, and writes Grad-CAM overlays to `gradcam.png`."""
    samples = list(_samples(dataset, engine, config, work / "pairs"))
    dev, test = common.of_split(samples, "dev"), common.of_split(samples, "test")
    results = defaultdict(list)
    for run in range(seed, seed + config.runs):
        models = _train_three(samples, config, work / f"seed-{run}", run)
        for name, model in models.items():
            view = _pair_view if name == TEACHER else _image_view
            results[name].append(_figures(*((part, common.predict(model, part, view)) for part in (dev, test))))
    _draw_grad_cam(models, test, work)
    rows = {
        figure: [_mean_and_range([run[figure] for run in runs], figure) for runs in results.values()]
        for figure in results[IMAGE][0]
    }
    rows["Parameters (M)"] = [f"{sum(p.numel() for p in model.parameters()) / 1e6:.2f}" for model in models.values()]
    live = sum(sample.live for sample in test)
    title = f"This data: {live} live and {len(test) - live} attack test pairs; the mean and range of {config.runs} runs"
    ours = common.markdown_table(title, list(results), rows)
    return ours + "\n" + common.markdown_table("The paper, on its own data: HTER (%)", list(results), PASSIVE)


def _samples(dataset: Dataset, engine: FlowEngine, config: Config, folder: Path) -> Iterator[Sample]:
    def square(image: Image) -> Image:
        if dataset.portrait and image.shape[1] > image.shape[0]:
            image = np.ascontiguousarray(np.rot90(image, -1))
        side = min(image.shape[:2])
        top, left = (np.array(image.shape[:2]) - side) // 2
        return resize(image[top : top + side, left : left + side], CROP_SIZE, CROP_SIZE)

    def make(item: Labelled, rng: Generator) -> Arrays:
        found = frame_pairs(item, config.pairs_a_clip, rng if item.split == "train" else None)
        pairs, size = [(square(first.image), square(second.image)) for first, second in found], config.passive_size
        images = np.array([resize(first, size, size) for first, _ in pairs])
        flows = np.array([resize_flow(engine(*pair), size) for pair in pairs], np.float16)
        return {"images": images, "flows": flows} if pairs else {}

    usable = [item for item in dataset.items if item.is_clip or item.next_path]
    for item in track(common.with_dev_split(usable), "Making pairs"):
        if file := common.cached(folder, str(item.path), partial(make, item)):
            yield Sample(file, item.live, item.attack_kind, item.split)


def _pair_view(arrays: Arrays, rng: Generator | None) -> Sequence[Array]:
    images, flows = arrays["images"], arrays["flows"]
    if not rng:
        return images[0], colour_wheel(flows[0].astype(np.float32))
    row = rng.integers(len(images))
    return augment(images[row], flows[row], rng, 180, 0.3)


def _image_view(arrays: Arrays, rng: Generator | None) -> Sequence[Array]:
    return _pair_view(arrays, rng)[:1]


def _train_three(samples: Sequence[Sample], config: Config, work: Path, seed: int) -> dict[str, Fused]:
    def network(branches: int) -> Fused:
        torch.manual_seed(seed)
        return Fused([Encoder(pretrained=config.pretrained, quick=config.quick) for _ in range(branches)])

    def taught_loss(model: nn.Module, batch: Batch) -> Tensor:
        image, colours, label = batch
        with torch.no_grad():
            taught = teacher(image, colours)[:, 0].float()
        return distillation_loss(model(image)[:, 0].float(), label, taught)

    baseline, teacher, student = network(1), network(2), network(1)
    common.train(baseline, samples, _image_view, config, work / "image", seed)
    common.train(teacher, samples, _pair_view, config, work / "teacher", seed)
    teacher.to(training_device())
    common.train(student, samples, _pair_view, config, work / "student", seed, taught_loss, _image_view)
    return {IMAGE: baseline, TEACHER: teacher.cpu(), STUDENT: student}


def _figures(dev: tuple[Sequence[Sample], Array], test: tuple[Sequence[Sample], Array]) -> dict[str, float]:
    """The threshold comes from `dev`. The paper takes it from `test`, which is given for comparison only."""

    def by_label(samples: Sequence[Sample], logits: Array) -> tuple[Array, Array]:
        labels = np.array([sample.live for sample in samples])
        return logits[labels], logits[~labels]

    live, attacks = by_label(*test)
    kinds = np.array([sample.kind for sample in test[0] if not sample.live])
    threshold, best = youden_threshold(*by_label(*dev)), youden_threshold(live, attacks)
    far, frr = (attacks >= threshold).mean(), (live < threshold).mean()
    worst = max((attacks[kinds == kind] >= threshold).mean() for kind in set(kinds))
    lowest = ((attacks >= best).mean() + (live < best).mean()) / 2
    return {
        "Accuracy (%)": 100 - 100 * (far * len(attacks) + frr * len(live)) / len(test[0]),
        "AUC": area_under_curve(live, attacks),
        "EER (%)": 100 * equal_error_rate(live, attacks),
        "HTER (%)": 50 * (far + frr),
        "FAR (%)": 100 * far,
        "FRR (%)": 100 * frr,
        "ACER (%)": 50 * (worst + frr),
        "Youden's index": 1 - 2 * lowest,
        "HTER at the test set's own threshold (%)": 100 * lowest,
    }


def _mean_and_range(values: Sequence[float], figure: str) -> str:
    spec = ".1f" if "%" in figure else ".3f"
    return f"{np.mean(values):{spec}} ({min(values):{spec}} to {max(values):{spec}})"


def _draw_grad_cam(models: dict[str, Fused], test: Sequence[Sample], work: Path) -> None:
    """Two live rows and two attack rows. Columns: the baseline, the teacher's frame and flow, the student."""
    shown = [sample for live in (True, False) for sample in [s for s in test if s.live == live][:2]]
    pictures = [dict(zip(("image", "flow"), sample.view(_pair_view), strict=True)) for sample in shown]
    columns = []
    for model in models.values():
        inputs = [dict(list(picture.items())[: len(model.encoders)]) for picture in pictures]
        example = {name: torch.from_numpy(np.stack([row[name] for row in inputs])) for name in inputs[0]}
        export_onnx(model, example, ["logit"], graph := work / "gradcam.onnx")
        columns.append(np.vstack([np.hstack(grad_cam(graph, row)) for row in inputs]))
        graph.unlink()
    PIL.Image.fromarray(np.hstack(columns)).save(work / "gradcam.png")
