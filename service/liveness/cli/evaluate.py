"""`liveness evaluate` and `liveness calibrate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import cv2
import typer
from rich.console import Console
from rich.progress import track

from liveness.checker import Checker
from liveness.cli.common import Flow, Json, Models, Point, ProfileOption, printable, reporting_errors
from liveness.errors import BadRequest
from liveness.evaluation import calibrate as calibration
from liveness.evaluation import rates
from liveness.evaluation.labels import Labelled, read_labels
from liveness.evaluation.report import render_report
from liveness.evaluation.trials import Trial, run_trials
from liveness.settings import Settings, load_settings

Manifest = Annotated[
    Path, typer.Argument(help="A CSV with `path` and `label`, or a folder with `live` and `attack`.", exists=True)
]
Split = Annotated[str | None, typer.Option(help="Only the rows of this split.")]
Apcer = Annotated[float, typer.Option(help="The share of attacks that may pass.", min=0.0001, max=0.5)]


def evaluate(
    manifest: Manifest,
    report: Annotated[Path, typer.Option("--report", "--out", help="The HTML file to write.")] = Path("report.html"),
    split: Split = None,
    pairs: Annotated[bool, typer.Option("--pairs", help="Judge each still with its `next_path`.")] = False,
    faces: Annotated[bool, typer.Option("--faces", help="Show the worst errors' faces in the report.")] = False,
    as_json: Json = False,
    models: Models = None,
    profile: ProfileOption = None,
    flow: Flow = None,
    operating_point: Point = None,
) -> None:
    """Measure error rates on labelled stills or clips, and write an HTML report."""
    with reporting_errors():
        settings = load_settings(Settings, models=models, profile=profile, flow=flow, operating_point=operating_point)
        items, checker = _chosen(manifest, split), Checker(settings)
        report.parent.mkdir(parents=True, exist_ok=True)
        trials = _judged(checker, items, pairs=pairs, faces=faces)
        found, used = rates.evaluate(trials), checker.models.describe()
        versions = ", ".join(f"{model.name} {model.version}" for model in used.models)
        setup = f"Profile {used.profile}, operating point {settings.operating_point}, flow {used.flow}. {versions}."
        page = render_report(f"Liveness on {manifest.name}", setup, trials, found)
        report.write_text(page, encoding="utf-8", errors="replace")
    if as_json:
        typer.echo(found.model_dump_json())
        return
    total = found.overall
    shares = {f"APCER, {printable(kind)}": rate for kind, rate in total.apcer_by_type.items()}
    others = {"BPCER": total.bpcer, "ACER": total.acer, "HTER": total.hter, "EER": total.eer, "AUC": total.auc}
    typer.echo(f"{total.live} live, {total.attacks} attacks, {total.unreadable} of them unreadable")
    for name, rate in {**shares, **others, "Retries": total.retry_rate}.items():
        if rate is not None:
            typer.echo(f"{name:<22} {rate:{'.3f' if name == 'AUC' else '.1%'}}")
    typer.echo(f"Report: {printable(report)}")


def calibrate(
    manifest: Manifest,
    out: Annotated[Path, typer.Option(help="The model folder to write.")] = Path("site-models"),
    apcer: Apcer = 0.05,
    split: Split = None,
    models: Models = None,
    profile: ProfileOption = None,
    operating_point: Point = None,
) -> None:
    """Set the appearance threshold for a site's own camera, in a copy of the model folder."""
    with reporting_errors():
        settings = load_settings(Settings, models=models, profile=profile, operating_point=operating_point)
        write_calibration(Checker(settings), _chosen(manifest, split), apcer, out)


def write_calibration(checker: Checker, items: Sequence[Labelled], apcer: float, out: Path) -> None:
    calibration.check_enough(sum(item.live for item in items), sum(not item.live for item in items), apcer)
    trials, model, point = _judged(checker, items), checker.models.appearance, checker.settings.operating_point
    if broken := next((trial for trial in trials if not trial.verdict), None):
        raise BadRequest(f"{broken.item.path}: {broken.error}")
    live, attacks = (
        [t.appearance for t in trials if t.item.live == label and t.appearance is not None] for label in (True, False)
    )
    found = calibration.calibrate(live, attacks, apcer, model.thresholds, point)
    folder = checker.models.folder.copied_to(out)
    folder.entry(model.id.name).thresholds = [found.thresholds]
    folder.manifest.default_profile = checker.models.profile
    folder.save()
    typer.echo(
        f"`{model.id.name}` at {point}: {model.thresholds.at(point):.4f} becomes {found.thresholds.at(point):.4f}"
    )
    typer.echo(
        f"{found.attacks_passing} of {len(attacks)} attacks and {found.live_passing} of {len(live)} live reach it"
    )
    typer.echo(f"Use it with --models {printable(out)}")


def _chosen(manifest: Path, split: str | None) -> list[Labelled]:
    items = [item for item in read_labels(manifest) if not split or item.split == split.lower()]
    if not items:
        raise BadRequest(f"{manifest} has no row in the `{split}` split.")
    return items


def _judged(checker: Checker, items: Sequence[Labelled], *, pairs: bool = False, faces: bool = False) -> list[Trial]:
    cv2.setNumThreads(1)
    console, trials = Console(stderr=True), run_trials(checker, items, pairs=pairs, faces=faces)
    return list(track(trials, "Judging", len(items), console=console, transient=True, disable=not console.is_terminal))
