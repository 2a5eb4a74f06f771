"""One stream's frames, from encoded bytes to a judgement."""

import time
from dataclasses import replace

from liveness.capture.frames import Reader
from liveness.capture.guides import no_guidance
from liveness.capture.judgement import Judgement, Trail
from liveness.capture.lamp import Lamp
from liveness.capture.light import LightGuide
from liveness.capture.modes import CaptureMode
from liveness.face.sideways import Turning
from liveness.face.sighting import observe
from liveness.guidance import Challenge, Guidance
from liveness.media.still import Still
from liveness.settings import OperatingPoint
from liveness.stopwatch import Stopwatch
from liveness.verdict import Reason


class Capture:
    """Call `feed` with each frame until `done` or the camera stops, and then `judge`. For one thread at a time."""

    def __init__(self, mode: CaptureMode, point: OperatingPoint, *, challenged: bool = False) -> None:
        self._mode, self._point = mode, point
        self._light = LightGuide(mode.guide()) if challenged else None
        self._guide = self._light or mode.guide()
        self._reader, self._trail, self._timed = Reader(mode.settings), Trail(), Stopwatch()
        self._lamp, self._turning, self._sideways = Lamp(), Turning(), False
        self._guidance = no_guidance(mode.name).model_copy(update={"challenge": "light" if challenged else None})

    @property
    def done(self) -> bool:
        return self._guide.done or self._sideways

    @property
    def skipped(self) -> int:
        """How many frames were damaged."""
        return self._reader.skipped

    @property
    def challenge_due(self) -> float | None:
        """When the next colour is to be drawn, by `time.monotonic`. None while none is."""
        return self._light.due if self._light else None

    def draw(self, now: float) -> Challenge:
        """The next colour. Safe to call while another thread feeds."""
        if not self._light:
            raise RuntimeError("This capture has no challenge.")
        return self._light.draw(now)

    def feed(self, image: bytes, index: int, arrived: float | None = None) -> Guidance:
        """A frame that is skipped gets the last guidance again. `arrived` is by `time.monotonic`."""
        arrived = time.monotonic() if arrived is None else arrived
        with self._timed("decode"):
            frame = self._reader.read(Still, image)
        if not frame or self._lamp.is_off(frame.preview):
            return self._guidance.model_copy(update={"index": index})
        with self._timed("detect"):
            seen = observe(self._mode.models.detector, frame, index)
            self._sideways |= self._turning.has_found(seen)
        with self._timed("follow"):
            self._lamp.note(seen, frame.preview)
            if seen:
                seen.measure()
            self._guidance = self._guide.update(frame, index, self._trail.add(seen), arrived)
        frame.release()
        return self._guidance

    def judge(self) -> Judgement:
        selection = replace(self._guide.select(), trail=self._trail.patches)
        if self._sideways:
            selection = replace(selection, reasons=[Reason.SIDEWAYS])
        judgement = self._mode.judge(selection, self._point, self._timed)
        judgement.verdict.skipped_frames = self.skipped
        return judgement
