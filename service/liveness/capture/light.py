"""The light challenge's guide. It follows a mode's own, so no colour tints the frames that other evidence judges."""

import secrets
from dataclasses import dataclass, replace

from liveness.capture.approach import MAX_MISSED_FRAMES
from liveness.capture.guides import Guide
from liveness.evidence.light import COLOURS, LENGTH_S, PALETTE, STEP_S, Light, Response
from liveness.evidence.opinion import Selection
from liveness.evidence.reflection import measure_reflection
from liveness.face.continuity import alike, likeness
from liveness.face.sighting import Sighting
from liveness.guidance import Challenge, Guidance, Hint
from liveness.imaging import Array
from liveness.media.frame import Frame
from liveness.verdict import Reason

STILL_THE_SAME = 0.6
"""The likeness to the judged face that a frame needs to count. A slow fade to another face breaks no single step."""


@dataclass(frozen=True)
class Start:
    """The moment at which the mode's guide had its frames."""

    time: float
    guidance: Guidance
    look: Array


class LightGuide:
    """`due` and `draw` may be used on one thread while `update` runs on another."""

    def __init__(self, before: Guide) -> None:
        self._before = before
        self._response = Response()
        self._start: Start | None = None
        self._look: Array | None = None
        self._missed = 0
        self._unfinished = [Reason.NO_RESPONSE]
        self.done = False

    @property
    def due(self) -> float | None:
        """When the next colour is to be drawn, by `time.monotonic`. None before the first and after the last."""
        sent = self._response.sent
        if not self._start or self.done or len(sent) == COLOURS:
            return None
        return sent[-1][0] + STEP_S if sent else self._start.time

    def draw(self, now: float) -> Challenge:
        colour = secrets.choice(PALETTE)
        self._response.sent.append((now, colour))
        return Challenge(colour=colour)

    def update(self, frame: Frame, index: int, seen: Sighting | None, arrived: float) -> Guidance:
        if self._start:
            return self._follow(self._start, frame, index, seen, arrived)
        guidance = self._before.update(frame, index, seen, arrived).model_copy(update={"challenge": "light"})
        if self._before.done and seen and not self._before.select().all_reasons:
            self._start = Start(arrived, guidance, seen.look)
        else:
            self.done = self._before.done
        return guidance

    def select(self) -> Selection:
        chosen = self._before.select()
        if not self._start and chosen.all_reasons:
            return chosen
        return replace(chosen, evidence=[*chosen.evidence, Light(self._response, self._unfinished)])

    def _follow(self, start: Start, frame: Frame, index: int, seen: Sighting | None, arrived: float) -> Guidance:
        sent = self._response.sent
        progress = (arrived - (sent[0][0] if sent else start.time)) / LENGTH_S
        if progress >= 1 and not self.done:
            self.done, self._unfinished = True, []
        if not self.done:
            self._record(start, seen, arrived)
        changes = {
            "index": index,
            "width": frame.width,
            "height": frame.height,
            "face": seen.box if seen else None,
            "progress": round(min(max(progress, 0), 1), 3),
            "hint": Hint.HOLD_STILL if seen else Hint.SHOW_FACE,
        }
        return start.guidance.model_copy(update=changes)

    def _record(self, start: Start, seen: Sighting | None, arrived: float) -> None:
        if seen and alike(start.look if self._look is None else self._look, seen.look):
            self._look, self._missed = seen.look, 0
            if likeness(start.look, seen.look) >= STILL_THE_SAME:
                self._response.seen.append((arrived, measure_reflection(*seen.within(seen.frame.preview))))
            return
        self._missed += 1
        if self._missed > MAX_MISSED_FRAMES:
            self.done, self._unfinished = True, [Reason.FACE_CHANGED if seen else Reason.NO_FACE]
