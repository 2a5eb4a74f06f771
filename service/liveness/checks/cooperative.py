"""The cooperative check: an approach judged by its geometry and by its appearance."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from liveness.arrays import Array
from liveness.checks.approach import KeyFrames, Scan
from liveness.checks.classifier import Classifier, decide, weakest
from liveness.checks.observe import Observation
from liveness.checks.passive import common_reasons
from liveness.flow.engines import FlowEngine
from liveness.flow.parallax import MIN_MATCH, measure_parallax, registered_crops
from liveness.manifest import OperatingPoint
from liveness.stopwatch import Stopwatch
from liveness.verdict import CooperativeVerdict, Decision, KeyFrame, Reason


class CooperativeCheck:
    def __init__(self, geometry: Classifier, appearance: Classifier, flow: FlowEngine) -> None:
        self._geometry, self._appearance, self._flow = geometry, appearance, flow

    def judge_scan(self, scan: Scan, point: OperatingPoint, watch: Stopwatch) -> CooperativeVerdict:
        changed = [Reason.FACE_CHANGED] * scan.face_changed
        if scan.key_frames:
            return self.judge(scan.key_frames, point, watch, face_changed=scan.face_changed)
        return self.refuse([Reason.NO_APPROACH if scan.saw_face else Reason.NO_FACE, *changed], point, watch)

    def judge(
        self, frames: KeyFrames, point: OperatingPoint, watch: Stopwatch, *, face_changed: bool = False
    ) -> CooperativeVerdict:
        with watch("quality"):
            reasons = common_reasons(frames)
        with watch("flow"):
            residuals = self._residuals((frames.first, frames.last)) or self._residuals(frames)
        tracked = bool(residuals)
        if face_changed or not (tracked or reasons):
            reasons.append(Reason.FACE_CHANGED)
        with watch("infer"):
            appearance = self._appearance.judge_faces([frames.middle] if self._appearance.costly else frames, point)
            geometry = self._geometry.judge({"residual": np.stack(residuals)}, point) if tracked else None
        opinions = [appearance, geometry] if geometry else [appearance]
        weaker = weakest(opinions)
        return CooperativeVerdict(
            decision=decide(opinions, reasons),
            score=weaker.score,
            threshold=weaker.threshold,
            reasons=reasons,
            face=frames.middle.box,
            model=self._geometry.id,
            timings_ms=watch.milliseconds,
            key_frames=[KeyFrame(index=seen.index, face=seen.box) for seen in frames],
            geometry=geometry.part if geometry else None,
            appearance=appearance.part,
        )

    def _residuals(self, frames: Sequence[Observation]) -> list[Array]:
        """One for each step, or none unless flow follows every step. A head that nods far needs two steps."""
        steps = [measure_parallax(*registered_crops(*pair), self._flow) for pair in pairwise(frames)]
        return [step.residual for step in steps] if all(step.match >= MIN_MATCH for step in steps) else []

    def refuse(self, reasons: list[Reason], point: OperatingPoint, watch: Stopwatch) -> CooperativeVerdict:
        return CooperativeVerdict(
            decision=Decision.RETRY,
            score=None,
            threshold=self._geometry.thresholds.at(point),
            reasons=reasons,
            face=None,
            model=self._geometry.id,
            timings_ms=watch.milliseconds,
        )
