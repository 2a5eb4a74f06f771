"""The commands that make models."""

from pathlib import Path
from typing import Annotated

import typer

from liveness_training.cli.options import (
    APPROACH_SAMPLES,
    BANK_SAMPLES,
    OUT,
    STUDENT_STEPS,
    WORK,
    Data,
    HoldOut,
    Out,
    Samples,
    Seed,
    Steps,
    Weights,
    Work,
    listed,
    reporting,
)
from liveness_training.data.corpus import Corpus
from liveness_training.project import Project


def detector(
    data: Data, weights: Weights, work: Work = WORK, out: Out = OUT, steps: Steps = 20_000, seed: Seed = 0
) -> None:
    """Distil the face detector from YuNet."""
    with reporting():
        from liveness_training.detector.recipe import make_detector

        make_detector(Project(data, weights, work, out, seed=seed), steps)


def student(
    data: Data,
    weights: Weights,
    work: Work = WORK,
    out: Out = OUT,
    hold_out: HoldOut = None,
    samples: Samples = BANK_SAMPLES,
    steps: Steps = STUDENT_STEPS,
    seed: Seed = 0,
) -> None:
    """Distil the `fast` passive model from `accurate`'s two networks."""
    with reporting():
        from liveness_training.passive.fast import make_student

        make_student(Project(data, weights, work, out, listed(hold_out), seed), samples, steps)


def accurate(
    data: Data,
    weights: Weights,
    work: Work = WORK,
    out: Out = OUT,
    hold_out: HoldOut = None,
    samples: Samples = BANK_SAMPLES,
    seed: Seed = 0,
    open_data: Annotated[bool, typer.Option("--open-data", help="Only sources that state a licence.")] = False,
) -> None:
    """Fit the `accurate` passive model on the features of DINOv2 and ConvNeXt."""
    with reporting():
        from liveness_training.passive.accurate import make_accurate

        left_out = Corpus(data).unlicensed if open_data else ()
        make_accurate(Project(data, weights, work, out, listed(hold_out), seed, leave_out=left_out), samples)


def cooperative(
    data: Data,
    weights: Weights,
    work: Work = WORK,
    out: Out = OUT,
    hold_out: HoldOut = None,
    samples: Samples = APPROACH_SAMPLES,
    steps: Steps = 6000,
    seed: Seed = 0,
    thresholds_only: Annotated[
        bool, typer.Option(help="Keep the graph in --out, and set its thresholds again.")
    ] = False,
) -> None:
    """Train the geometry model on rendered and real approaches."""
    with reporting():
        from liveness_training.cooperative.recipe import make_cooperative, reset_cooperative_thresholds

        project = Project(data, weights, work, out, listed(hold_out), seed)
        if thresholds_only:
            reset_cooperative_thresholds(project, samples)
        else:
            make_cooperative(project, samples, steps)


def raft(
    raft_weights: Annotated[
        Path | None, typer.Option(help="With torchvision's keys.", show_default="its download")
    ] = None,
    large: Annotated[bool, typer.Option("--large", help="RAFT-large instead of RAFT-small.")] = False,
    work: Work = WORK,
    out: Out = OUT,
) -> None:
    """Add the RAFT flow engine to a model folder."""
    with reporting():
        from liveness_training.raft import make_raft

        make_raft(raft_weights, work, out, large=large)


def teacher_flow(
    data: Data,
    weights: Weights,
    work: Work = WORK,
    out: Out = OUT,
    hold_out: HoldOut = None,
    samples: Samples = 2500,
    steps: Steps = 500,
    seed: Seed = 0,
) -> None:
    """Train the RGB and flow model that judges a pair of frames. Train the student first."""
    with reporting():
        from liveness_training.passive.flow_teacher import make_teacher_flow

        make_teacher_flow(Project(data, weights, work, out, listed(hold_out), seed), samples, steps)
