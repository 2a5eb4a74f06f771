"""The `liveness-train` command. Torch is imported only by the commands that need it."""

import typer

from liveness_training.cli import deploy, study, train

app = typer.Typer(
    help="Train, export and measure the models of `liveness`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    train.detector,
    train.student,
    train.accurate,
    train.teacher_flow,
    train.cooperative,
    train.raft,
    deploy.finetune,
    deploy.triton_repo,
    study.measure,
    study.cross_validate,
    study.reproduce,
    study.gradcam,
):
    app.command()(command)
