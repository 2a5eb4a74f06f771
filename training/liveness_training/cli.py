"""The `liveness-train` command. Torch is imported only by the commands that need it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from liveness import Checker
from liveness.cli.common import Flow, Models, ProfileOption, reporting_errors
from liveness.errors import ConfigurationError
from liveness.manifest import ModelFolder
from liveness.settings import Settings, load_settings
from liveness_training.data.corpus import Corpus
from liveness_training.measure.cooperative import measure_cooperative
from liveness_training.measure.detector import measure_detector
from liveness_training.measure.passive import measure_passive
from liveness_training.project import Project
from liveness_training.triton import Hardware

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

Data = Annotated[Path, typer.Option(help="The corpus folder.", envvar="LIVENESS_TRAIN_DATA", exists=True)]
Weights = Annotated[Path, typer.Option(help="The teachers' weights.", envvar="LIVENESS_TRAIN_WEIGHTS", exists=True)]
Work = Annotated[Path, typer.Option(help="Caches and checkpoints. Run the command again to resume.")]
Out = Annotated[Path, typer.Option(help="The model folder to write. A new one starts as a copy of the shipped one.")]
HoldOut = Annotated[str | None, typer.Option(help="Sources that set thresholds, with commas.", show_default="dev")]
Steps = Annotated[int, typer.Option(help="Optimiser steps.", min=1)]
Samples = Annotated[int, typer.Option(help="How many samples to make.", min=2)]
Seed = Annotated[int, typer.Option(min=0)]

WORK = Path("runs")
OUT = WORK / "models"
BANK_SAMPLES = 26_000


@app.callback()
def main() -> None:
    """Train, export and measure the models of `liveness`."""


@contextmanager
def _reporting() -> Iterator[None]:
    with reporting_errors():
        try:
            yield
        except ModuleNotFoundError as error:
            raise ConfigurationError(f"This needs {error.name}. Install the `train` extra.") from None
        except ValueError as error:
            raise ConfigurationError(str(error)) from None


def _sources(names: str | None) -> tuple[str, ...] | None:
    return tuple(name.strip() for name in names.split(",")) if names else None


@app.command()
def detector(
    data: Data, weights: Weights, work: Work = WORK, out: Out = OUT, steps: Steps = 8000, seed: Seed = 0
) -> None:
    """Distil the face detector from YuNet."""
    with _reporting():
        from liveness_training.recipes import make_detector

        make_detector(Project(data, weights, work, out, seed=seed), steps)


@app.command()
def student(
    data: Data,
    weights: Weights,
    work: Work = WORK,
    out: Out = OUT,
    hold_out: HoldOut = None,
    samples: Samples = BANK_SAMPLES,
    steps: Steps = 10_000,
    seed: Seed = 0,
) -> None:
    """Distil the `fast` passive model from DINOv2 and MiniFASNet."""
    with _reporting():
        from liveness_training.recipes import make_student

        make_student(Project(data, weights, work, out, _sources(hold_out), seed), samples, steps)


@app.command()
def accurate(
    data: Data,
    weights: Weights,
    work: Work = WORK,
    out: Out = OUT,
    hold_out: HoldOut = None,
    samples: Samples = BANK_SAMPLES,
    seed: Seed = 0,
) -> None:
    """Fit the `accurate` passive model on DINOv2's features."""
    with _reporting():
        from liveness_training.recipes import make_accurate

        make_accurate(Project(data, weights, work, out, _sources(hold_out), seed), samples)


@app.command()
def cooperative(
    data: Data,
    weights: Weights,
    work: Work = WORK,
    out: Out = OUT,
    hold_out: HoldOut = None,
    samples: Samples = 14_000,
    steps: Steps = 4000,
    seed: Seed = 0,
) -> None:
    """Train the geometry model on rendered and real approaches."""
    with _reporting():
        from liveness_training.recipes import make_cooperative

        make_cooperative(Project(data, weights, work, out, _sources(hold_out), seed), samples, steps)


@app.command()
def raft(
    raft_weights: Annotated[
        Path | None, typer.Option(help="With torchvision's keys.", show_default="its download")
    ] = None,
    large: Annotated[bool, typer.Option("--large", help="RAFT-large instead of RAFT-small.")] = False,
    work: Work = WORK,
    out: Out = OUT,
) -> None:
    """Add the RAFT flow engine to a model folder."""
    with _reporting():
        from liveness_training.recipes import make_raft

        make_raft(raft_weights, work, out, large=large)


@app.command()
def triton_repo(
    out: Annotated[Path, typer.Option(help="The repository. One earlier version of each model stays, for rolling.")],
    profile: Annotated[Hardware, typer.Option(help="What Triton runs on.")] = "cpu",
    models: Annotated[Path | None, typer.Option(help="A model folder.", envvar="LIVENESS_MODELS")] = None,
    raft: Annotated[Literal["small", "large"] | None, typer.Option(help="Export RAFT too. Needs torch.")] = None,
    raft_weights: Annotated[
        Path | None, typer.Option(help="With torchvision's keys.", show_default="its download", exists=True)
    ] = None,
    tensorrt: Annotated[bool | None, typer.Option(help="TensorRT FP16.", show_default="on for gpu")] = None,
    engine_cache: Annotated[str, typer.Option(help="Where Triton keeps TensorRT's engines.")] = "/cache",
) -> None:
    """Build a Triton model repository from a model folder."""
    from liveness_training.triton.config import Target
    from liveness_training.triton.repository import build_repository

    with _reporting(), tempfile.TemporaryDirectory() as scratch:
        folder, exported = ModelFolder(models), None
        if raft or raft_weights:
            if "raft" in folder.manifest.models:
                raise ValueError("The model folder pins a RAFT of its own. Leave out --raft and --raft-weights.")
            from liveness_training.raft import export_raft

            export_raft(raft_weights, exported := Path(scratch, "raft.onnx"), large=raft == "large")
        target = Target(profile, profile == "gpu" if tensorrt is None else tensorrt, engine_cache)
        for path in build_repository(folder, exported, target, out):
            typer.echo(path)


@app.command()
def measure(
    what: Literal["detector", "passive", "cooperative"],
    data: Data,
    weights: Weights,
    split: str = "test",
    sources: Annotated[str | None, typer.Option(help="Only these sources of the split, with commas.")] = None,
    models: Models = None,
    profile: ProfileOption = None,
    flow: Flow = None,
    seed: Seed = 0,
) -> None:
    """Print a model folder's error rates on one split."""
    with _reporting():
        checker, corpus = (
            Checker(load_settings(Settings, models=models, profile=profile, flow=flow)),
            Corpus(data),
        )
        only = _sources(sources)
        captures = [c for c in corpus.clips if c.approach] if what == "cooperative" else corpus.stills
        captures = [c for c in captures if c.split == split and c.full_frame and (not only or c.source in only)]
        if not captures:
            raise ValueError(f"The corpus has nothing to measure in the `{split}` split.")
        rows = {
            "detector": measure_detector(checker.detector, corpus, weights, split),
            "passive": measure_passive(checker, captures, weights),
            "cooperative": measure_cooperative(checker, captures, seed),
        }
        for name, value in rows[what]:
            typer.echo(f"{name:<42}{value}")
