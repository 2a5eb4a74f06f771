"""A door that a camera watches all day. Each person who stays gets one verdict.

People are followed by counting frames, so a recording gives the same visits at any speed.
"""

import base64
import math
import time
from collections import deque
from dataclasses import replace

from liveness.capture.approach import MAX_MISSED_FRAMES
from liveness.capture.frames import Reader, frame_of, grey_sketch
from liveness.capture.guides import RESTING_SHARE, guidance_for, no_guidance
from liveness.capture.judgement import Judgement
from liveness.capture.lamp import Lamp
from liveness.capture.lookout import Lookout, faces_in_zone
from liveness.capture.modes import CaptureMode
from liveness.capture.visitor import Visitor
from liveness.errors import CameraSideways, RateLimited
from liveness.events import Event, Fault, Left, Visit, Zone
from liveness.face.quality import is_crowded
from liveness.face.sideways import Turning
from liveness.face.sighting import Sighting
from liveness.guidance import Guidance, Hint
from liveness.imaging import Array, Image
from liveness.media.frame import Frame
from liveness.media.still import Still
from liveness.settings import OperatingPoint, Settings
from liveness.stopwatch import Stopwatch
from liveness.verdict import Decision, Reason

ATTEMPT_FRAMES = 150

RIVAL = 1.3
"""Another face must be this many times larger to take the place of the one that is followed."""

IDLE_PAUSE_S = 0.25
LEAST_FRAME_S = 1 / 15
"""A frame counts for at least this long, for a recording that is read at full speed."""

FREE_REFUSALS, REFUSALS_WITHIN_S = 2, 120
LONGEST_HOLD_S = 16


def hold_after(refusals: int) -> int:
    """The seconds that a door waits after so many recent refusals."""
    return min(1 << refusals - FREE_REFUSALS, LONGEST_HOLD_S) if refusals > FREE_REFUSALS else 0


def slowed(seconds: int) -> Fault:
    return Fault.of(RateLimited(f"Several visits were refused here, so the next waits {seconds} s.", seconds))


class Doorway:
    """Call `feed` with each frame, and then `judge` if it is `due`. For one thread at a time."""

    def __init__(self, mode: CaptureMode, point: OperatingPoint, zone: Zone, attempts: int) -> None:
        self._mode, self._point, self._zone, self._attempts = mode, point, zone, attempts
        self._reader, self._lookout, self._lamp = Reader(mode.settings), Lookout(zone), Lamp()
        self._turning = Turning()
        self._guidance = no_guidance(mode.name)
        self._visitor: Visitor | None = None
        self._leaving: list[Visitor] = []
        self._resumed: str | None = None
        self.refusals = 0
        self._refused_at: deque[float] = deque(maxlen=8)
        self._now, self._fed_at, self._held_until = 0.0, time.monotonic(), 0.0

    @property
    def skipped(self) -> int:
        """How many frames were damaged."""
        return self._reader.skipped

    @property
    def idle(self) -> bool:
        return not (self._visitor or self._leaving or self._resumed)

    @property
    def undecided(self) -> bool:
        """Whether someone is at the door who has had no verdict."""
        return bool(self._leaving or (self._visitor and not self._visitor.reported))

    @property
    def due(self) -> bool:
        return bool(self._leaving) or self._attempt_is_over

    def resume(self, visit_id: str) -> None:
        """Take the face in the next frame as that of a visit that was reported before a reconnection."""
        self._resumed = visit_id

    def hold_off(self, seconds: float) -> None:
        """Let nobody pass for so long. Whoever waits is judged then."""
        self._held_until = max(self._held_until, self._now + seconds)

    def feed(self, image: bytes | Image, index: int) -> list[Event]:
        """The last event is always this frame's guidance."""
        fed_at = time.monotonic()
        self._now, self._fed_at = self._now + max(fed_at - self._fed_at, LEAST_FRAME_S), fed_at
        events: list[Event] = []
        resting = self.idle and self._lookout.can_rest(self._now)
        opened = None if resting else self._reader.read(self._open, image)
        sketch, frame = opened or (None, None)
        if sketch is not None and (fault := self._lookout.fault(sketch, self._now)):
            events.append(Fault.of(fault))
        if frame and not self._lamp.is_off(frame.preview):
            events += self._look(frame, index)
            if isinstance(frame, Still):
                frame.release()
        return [*events, self._guidance.model_copy(update={"index": index, "pause_s": IDLE_PAUSE_S * self.idle})]

    def judge(self) -> list[Event]:
        """The slow step. An attempt that calls for another gives no event."""
        events: list[Event] = []
        while self._leaving:
            gone = self._leaving.pop(0)
            settled = gone.latest if gone.latest and gone.latest.fell_short else None
            events += [*self._report(gone, Judgement(settled) if settled else self._attempt(gone)), Left(id=gone.id)]
        if (visitor := self._visitor) and self._attempt_is_over:
            judgement = self._attempt(visitor)
            if judgement.verdict.decision != Decision.RETRY or visitor.attempts >= self._attempts:
                events += self._report(visitor, judgement)
        return events

    def close(self) -> list[Event]:
        """The camera has stopped."""
        return [*self._dismiss(), *self.judge()]

    @property
    def _attempt_is_over(self) -> bool:
        visitor = self._visitor
        if not visitor or not visitor.stayed or visitor.reported or visitor.strangers or self._now < self._held_until:
            return False
        return visitor.guide.done or visitor.attempt_frames >= ATTEMPT_FRAMES

    def _open(self, image: bytes | Image, limits: Settings) -> tuple[Array, Frame | None]:
        """A frame of an empty, quiet doorway is never decoded in full."""
        sketch = grey_sketch(image, limits)
        wanted = self._lookout.stirred(sketch, self._now) or not self.idle
        return sketch, frame_of(image, limits) if wanted else None

    def _look(self, frame: Frame, index: int) -> list[Event]:
        self._lookout.note_search(self._now)
        seen = self._nearest(frame, index)
        self._lamp.note(seen, frame.preview)
        events: list[Event] = []
        if self._turning.has_found(seen):
            events.append(Fault.of(CameraSideways("Faces lie sideways. Mount the camera upright, or turn its frames.")))
        if seen and seen.face.lies_sideways:
            seen = None
        if self._resumed and not seen:
            events.append(Left(id=self._resumed))
        visitor = self._visitor
        if visitor and seen and visitor.is_in(seen):
            visitor.follow(seen)
        elif visitor and visitor.has_gone(seen):
            events += self._dismiss()
        if seen and not self._visitor:
            self._visitor = Visitor(seen, self._mode.guide())
            if self._resumed:
                self._visitor.id, self._visitor.reported = self._resumed, True
        self._resumed = None
        self._guidance = self._guide(frame, index, seen)
        return events

    def _nearest(self, frame: Frame, index: int) -> Sighting | None:
        """The largest face in the zone, or of several of a size, the one that is followed."""
        faces = faces_in_zone(self._mode.models.detector, frame, self._zone)
        if not faces:
            return None
        chosen = faces[0]
        if self._visitor:
            rivals = (face for face in faces if RIVAL * face.size >= faces[0].size)
            place = self._visitor.last.face.centre
            chosen = min(rivals, key=lambda face: math.dist(face.centre, place))
        seen = Sighting(frame, chosen, index, is_crowded(faces))
        seen.measure()
        return seen

    def _guide(self, frame: Frame, index: int, seen: Sighting | None) -> Guidance:
        visitor = self._visitor
        if not visitor:
            return self._mode.guide().update(frame, index, None, self._fed_at)
        if visitor.reported or visitor.guide.done:
            progress = 1.0 if visitor.reported else 0.99
            return guidance_for(self._mode.name, frame, index, seen, RESTING_SHARE, progress, Hint.HOLD_STILL)
        visitor.attempt_frames += visitor.stayed
        return visitor.guide.update(frame, index, None if visitor.missed else seen, self._fed_at)

    def _dismiss(self) -> list[Event]:
        """Someone who only walked past leaves no event."""
        visitor, self._visitor = self._visitor, None
        if visitor and visitor.reported:
            return [Left(id=visitor.id)]
        if visitor and visitor.stayed:
            self._leaving.append(visitor)
        return []

    def _attempt(self, visitor: Visitor) -> Judgement:
        """A pass would open the door for whoever is there now, so someone who has gone gets none."""
        selection = visitor.guide.select()
        if visitor.strangers:
            selection = replace(selection, reasons=[*selection.reasons, Reason.FACE_CHANGED])
        elif visitor.missed > MAX_MISSED_FRAMES + 1 or self._now < self._held_until:
            selection = replace(selection, reasons=[*selection.reasons, Reason.NO_FACE])
        judgement = self._mode.judge(selection, self._point, Stopwatch())
        visitor.note_attempt(judgement.verdict, self._mode.guide())
        return judgement

    def _report(self, visitor: Visitor, judgement: Judgement) -> list[Event]:
        visitor.reported = True
        passed = judgement.verdict.decision == Decision.LIVE
        face = judgement.face_jpeg() if passed else None
        visit = Visit(
            id=visitor.id,
            started_at=visitor.started_at,
            verdict=judgement.verdict,
            face_jpeg=base64.b64encode(face).decode() if face else None,
        )
        return [visit, *(self._slow_down() if visitor.fell_short and not passed else ())]

    def _slow_down(self) -> list[Event]:
        self.refusals += 1
        self._refused_at.append(self._now)
        seconds = hold_after(sum(self._now - moment < REFUSALS_WITHIN_S for moment in self._refused_at))
        self.hold_off(seconds)
        return [slowed(seconds)] if seconds else []
