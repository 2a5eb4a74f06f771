"""Where the `liveness` command starts."""

from liveness.starting import lasting


def main() -> None:
    with lasting():
        from liveness.cli import app
    app(prog_name="liveness")


if __name__ == "__main__":
    main()
