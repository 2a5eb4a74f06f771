"""The `liveness` command."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from liveness.cli.common import Flow, Models, Point, ProfileOption, reporting_errors
from liveness.starting import lasting
from liveness.version import __version__

MODULES = {
    "check": "check",
    "stream": "stream",
    "watch": "watch",
    "evaluate": "evaluate",
    "calibrate": "evaluate",
    "benchmark": "benchmark",
    "keys": "keys",
}
"""Each command, and the module that holds a function or a group of its name."""


class _Commands(TyperGroup):
    """Imports a command's module only when it is asked for, so that none waits for another's libraries."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(dict.fromkeys([*MODULES, *self.commands]))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # After a typo all are needed, to suggest the nearest.
        wanted = {cmd_name} if cmd_name in self.list_commands(ctx) else set(MODULES)
        for name in wanted - self.commands.keys():
            with lasting():
                found = getattr(import_module(f"{__name__}.{MODULES[name]}"), name)
            holder = typer.Typer()
            if isinstance(found, typer.Typer):
                holder.add_typer(found, name=name)
            else:
                holder.command()(found)
            self.add_command(typer.main.get_group(holder).commands[name])
        return self.commands.get(cmd_name)


app = typer.Typer(cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def main(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Tell a live person at a camera from a photo or a screen."""
    if version:
        typer.echo(__version__)
        raise typer.Exit


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(help="Address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(help="REST port.", show_default="8000")] = None,
    grpc_port: Annotated[int | None, typer.Option(help="gRPC port.", show_default="50051")] = None,
    workers: Annotated[int | None, typer.Option(help="Processes.", show_default="1")] = None,
    models: Models = None,
    profile: ProfileOption = None,
    flow: Flow = None,
    operating_point: Point = None,
) -> None:
    """Serve REST, gRPC and the capture page."""
    options = dict(locals())
    with lasting():
        from liveness.server import serve as run

    with reporting_errors():
        run(options)


@app.command()
def sample(folder: Annotated[Path, typer.Argument(help="Where to write.")] = Path("samples")) -> None:
    """Write a public-domain still and a rendered approach clip to try."""
    from liveness.render.samples import write_samples

    with reporting_errors():
        for path in write_samples(folder):
            typer.echo(path)
