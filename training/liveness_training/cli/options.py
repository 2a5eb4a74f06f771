"""Options and error reporting that commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from liveness.cli.common import reporting_errors
from liveness.errors import ConfigurationError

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
BANK_SAMPLES = 55_000
STUDENT_STEPS = 10_500
APPROACH_SAMPLES = 14_000


@contextmanager
def reporting() -> Iterator[None]:
    with reporting_errors():
        try:
            yield
        except ModuleNotFoundError as error:
            raise ConfigurationError(f"This needs {error.name}. Install the `train` extra.") from None
        except ValueError as error:
            raise ConfigurationError(str(error)) from None


def listed(names: str | None) -> tuple[str, ...] | None:
    return tuple(name.strip() for name in names.split(",")) if names else None
