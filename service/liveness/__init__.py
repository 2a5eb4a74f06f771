"""Tells a live person at a camera from a photo or a screen."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from liveness.checker import Checker
    from liveness.errors import LivenessError
    from liveness.settings import Settings
    from liveness.verdict import Decision, Outcome, Reason, Verdict
    from liveness.version import __version__

__all__ = ["Checker", "Decision", "LivenessError", "Outcome", "Reason", "Settings", "Verdict", "__version__"]

_HOMES = {"Checker": "checker", "LivenessError": "errors", "Settings": "settings", "__version__": "version"}


def __getattr__(name: str) -> object:
    """Each name is imported at first use, so that a client never loads what only the models need."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'verdict')}"), name)
