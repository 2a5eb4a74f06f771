"""Whether the face in three key frames has volume."""

import statistics
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from liveness.arrays import Array
from liveness.checks.classifier import Classifier, Opinion
from liveness.flow.engines import FlowEngine
from liveness.flow.parallax import MIN_MATCH, measure_parallax, registered_crops
from liveness.manifest import OperatingPoint
from liveness.media.frame import Sighting
from liveness.stopwatch import Stopwatch

SURE = 0.995
"""A whole approach that scores this well, and passes, is not measured again in halves."""


def residuals(
    frames: Sequence[Sighting], flow: FlowEngine, suffices: Callable[[Array], bool] = lambda _: False
) -> list[Array]:
    """Of the whole approach and of each half, where flow follows them. None unless it links the start to the end.

    The whole shows the most parallax, and the halves are easier to follow when the head nods or turns.
    """

    def followed(*pairs: tuple[Sighting, Sighting]) -> list[Array]:
        measured = (measure_parallax(*registered_crops(*pair), flow) for pair in pairs)
        return [parallax.residual for parallax in measured if parallax.match >= MIN_MATCH]

    whole = followed((frames[0], frames[-1]))
    if whole and suffices(whole[0]):
        return whole
    halves = followed(*pairwise(frames))
    return whole + halves if whole or len(halves) == len(frames) - 1 else []


class GeometryCheck:
    def __init__(self, model: Classifier, flow: FlowEngine) -> None:
        self.model, self._flow = model, flow

    def judge(self, frames: Sequence[Sighting], point: OperatingPoint, watch: Stopwatch) -> Opinion | None:
        """By the mean of the logits. None where flow cannot follow the face."""

        def opinion(*fields: Array) -> Opinion:
            with watch("infer"):
                return self.model.judge({"residual": np.stack(fields)}, point, statistics.fmean)

        def suffices(whole: Array) -> bool:
            part = opinion(whole).part
            return part.score >= max(SURE, part.threshold)

        with watch("flow"):
            fields = residuals(frames, self._flow, suffices)
        return opinion(*fields) if fields else None
