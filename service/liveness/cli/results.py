"""Showing the results of `liveness check`."""

import json
from collections.abc import Iterable

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from liveness.cli.common import COLOURS, printable
from liveness.problem import Problem
from liveness.verdict import Verdict


def show(files: list[str], judged: Iterable[Verdict | Problem], *, as_json: bool) -> list[Verdict | Problem]:
    """JSON lines as they come, or a table at the end."""
    progress, results = Console(stderr=True), []
    if len(files) > 1 and progress.is_terminal and not (as_json and Console().is_terminal):
        from rich.progress import track

        judged = track(judged, "Checking", len(files), console=progress, transient=True)
    for file, result in zip(files, judged, strict=True):
        results.append(result)
        if as_json:
            typer.echo(json.dumps({"file": file, **result.model_dump(mode="json")}))
    if not as_json:
        Console().print(_table(zip(files, results, strict=True)))
    return results


def _table(results: Iterable[tuple[str, Verdict | Problem]]) -> Table:
    numbers = (Column(title, justify="right") for title in ("Score", "Needs"))
    columns = Column("File", overflow="fold"), Column("Decision"), *numbers, Column("Notes", overflow="fold")
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False)
    for file, result in results:
        name = Text(printable(file))
        if isinstance(result, Problem):
            table.add_row(name, Text("error", "bold red"), "", "", Text(result.detail))
            continue
        notes = [str(reason) for reason in result.reasons]
        if len(result.parts) > 1:
            notes += [f"{name} {part.score:.2f}" for name, part in result.parts.items()]
        score = "" if result.score is None else f"{result.score:.3f}"
        decision = Text(result.decision, COLOURS[result.decision])
        table.add_row(name, decision, score, f"{result.threshold:.3f}", ", ".join(notes))
    return table
