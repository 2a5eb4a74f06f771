"""One face at a door, from when it comes into the zone until it has gone."""

import secrets
from collections import deque
from datetime import UTC, datetime

from liveness.capture.guides import Guide
from liveness.face.continuity import alike
from liveness.face.sighting import Sighting
from liveness.imaging import Array
from liveness.verdict import Reason, Verdict

STAY_FRAMES, STAY_DRIFT = 8, 0.3
"""A face stays when it moves sideways by less than this many of its sides in so many frames."""

LEAST_SHARE = 0.15
"""Of the frame's height. A smaller face is not at the door yet."""

NOT_AT_THE_DOOR = {Reason.FACE_TOO_SMALL, Reason.NOT_FRONTAL}
HARD_TO_KNOW = {Reason.NOT_FRONTAL, Reason.FACE_CUT_OFF, Reason.BLURRY, Reason.TOO_DARK}
LOOKS, LOOK_EVERY = 4, 5
GONE_FRAMES, STRANGER_FRAMES = 15, 3


class Visitor:
    """`latest` is the last attempt's verdict, and `reported` says that the visit has had its one."""

    def __init__(self, seen: Sighting, guide: Guide) -> None:
        self.id, self.started_at = secrets.token_hex(16), datetime.now(UTC)
        self.last, self.guide = seen, guide
        self.stayed = self.reported = self.fell_short = False
        self.missed = self.strangers = self.attempts = self.attempt_frames = 0
        self.latest: Verdict | None = None
        self._places: deque[float] = deque(maxlen=STAY_FRAMES)
        self._looks: deque[Array] = deque(maxlen=LOOKS)
        self._sightings = 0
        self.follow(seen)

    def is_in(self, seen: Sighting) -> bool:
        """Earlier looks count too, so that one blurred frame does not make a new person of this one."""
        return any(alike(look, seen.look) for look in (self.last.look, *self._looks))

    def follow(self, seen: Sighting) -> None:
        self.last, self.missed, self.strangers = seen, 0, 0
        if self._sightings % LOOK_EVERY == 0:
            self._looks.append(seen.look)
        self._sightings += 1
        if seen.share < LEAST_SHARE or NOT_AT_THE_DOOR & set(seen.reasons):
            self._places.clear()
            return
        self._places.append(float(seen.face.centre[0]))
        drift = max(self._places) - min(self._places)
        self.stayed |= len(self._places) == STAY_FRAMES and drift < STAY_DRIFT * seen.face.side

    def has_gone(self, stranger: Sighting | None) -> bool:
        """Takes a frame without this face. A stranger in clear view soon takes its place."""
        self.missed += 1
        if stranger:
            self.strangers += 1
            clear = self.strangers >= STRANGER_FRAMES and not HARD_TO_KNOW & set(stranger.reasons)
            if clear or not (self.stayed or self.reported):
                return True
        return self.missed >= GONE_FRAMES

    def note_attempt(self, verdict: Verdict, next_guide: Guide) -> None:
        self.latest, self.guide, self.attempt_frames = verdict, next_guide, 0
        self.attempts += 1
        self.fell_short |= verdict.fell_short
