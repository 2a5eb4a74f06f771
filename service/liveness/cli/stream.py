"""`liveness stream`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.text import Text

from liveness.cli.common import COLOURS, Json, Point, reporting_errors
from liveness.guidance import Guidance
from liveness.verdict import Mode, Verdict


def stream(
    source: Annotated[str, typer.Argument(help="A camera's index, a video file or a URL.")],
    target: Annotated[
        str, typer.Option(help="The server's gRPC address.", envvar="LIVENESS_TARGET")
    ] = "127.0.0.1:50051",
    mode: Annotated[Mode | None, typer.Option(show_default="the session's, or passive")] = None,
    key: Annotated[str | None, typer.Option(help="An API key.", envvar="LIVENESS_API_KEY")] = None,
    token: Annotated[str | None, typer.Option(help="A session's token.", envvar="LIVENESS_TOKEN")] = None,
    tls: Annotated[bool, typer.Option("--tls", help="Connect with TLS.")] = False,
    ca_file: Annotated[Path | None, typer.Option(help="Connect with TLS, and trust this certificate.")] = None,
    operating_point: Point = None,
    as_json: Json = False,
) -> None:
    """Run a guided capture against a server. Exits with 0 on any verdict, and otherwise with 2."""
    from liveness.client import KioskClient, open_source

    console = Console(stderr=True)
    columns = BarColumn(), TextColumn("{task.description}")
    with (
        reporting_errors(),
        Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar,
    ):
        task = bar.add_task("", total=1)

        def show(guidance: Guidance) -> None:
            bar.update(task, completed=guidance.progress, description=guidance.hint.replace("_", " ").capitalize())

        client = KioskClient(target, token or key, tls=tls, ca_file=ca_file)
        answer = client.stream(open_source(source), mode, operating_point, show)
    if as_json:
        typer.echo(answer.model_dump_json())
        return
    notes = [reason.value for reason in answer.reasons]
    if isinstance(answer, Verdict) and answer.score is not None:
        notes.append(f"score {answer.score:.3f}, needs {answer.threshold:.3f}")
    Console().print(Text(answer.decision, COLOURS[answer.decision]), Text(", ".join(notes)))
