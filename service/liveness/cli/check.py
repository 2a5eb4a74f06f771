"""`liveness check`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import cv2
import typer

from liveness.checker import Checker
from liveness.cli.common import FAILED, Flow, Json, Models, Point, ProfileOption, reporting_errors
from liveness.errors import LivenessError
from liveness.problem import Problem
from liveness.settings import Settings, load_settings, usable_cores
from liveness.verdict import Verdict


def check(
    files: Annotated[list[str], typer.Argument(help="Stills and approach clips.", metavar="FILE...")],
    as_json: Json = False,
    models: Models = None,
    profile: ProfileOption = None,
    flow: Flow = None,
    operating_point: Point = None,
) -> None:
    """Judge files with no server. Exits with 0 if each got a verdict, whichever it was, and otherwise with 2."""
    with reporting_errors():
        settings = load_settings(Settings, models=models, profile=profile, flow=flow, operating_point=operating_point)
        checker = Checker(settings)

    def judge(file: str) -> Verdict | Problem:
        try:
            return checker.check_file(Path(file))
        except LivenessError as error:
            return Problem.of(error)

    cv2.setNumThreads(1)
    pool = ThreadPoolExecutor(min(8, usable_cores()))
    try:
        # The largest model loads while a face is found and Rich is imported. A fault shows again with each file.
        pool.submit(checker.models.appearance.load)
        judged = pool.map(judge, files)
        from liveness.cli.results import show

        results = show(files, judged, as_json=as_json)
    finally:
        pool.shutdown(cancel_futures=True)
    if any(isinstance(result, Problem) for result in results):
        raise typer.Exit(FAILED)
