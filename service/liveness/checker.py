"""The Python interface. Every other interface calls this one."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from liveness.capture.capture import Capture
from liveness.capture.judgement import Judgement
from liveness.capture.modes import MODES, CaptureMode, Cooperative, Passive
from liveness.capture.visits import Doorway
from liveness.errors import BadRequest, UnsupportedMedia
from liveness.events import Event, Zone
from liveness.imaging import Image
from liveness.media.frame import CLIP_FORMATS, STILL_FORMATS, TextEncoded, check_size
from liveness.models import Models
from liveness.settings import OperatingPoint, Settings, load_settings
from liveness.stopwatch import Stopwatch
from liveness.verdict import Mode, Verdict

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


class Checker:
    """Loads each model once, when it is first needed. One instance serves any number of threads.

    Input that cannot be judged raises a `LivenessError`. A spoof is a verdict, not an error.
    """

    def __init__(self, settings: Settings | None = None, loop: AbstractEventLoop | None = None) -> None:
        """`loop` is for calls to Triton, in a process that already runs gRPC on one."""
        self.settings = settings or load_settings(Settings)
        self.models = Models(self.settings, loop)
        self.detector = self.models.detector
        self._modes = {kind.name: kind(self.models, self.settings) for kind in MODES}

    def check_frame(
        self, image: bytes | Image, point: OperatingPoint | None = None, *, next_image: bytes | Image | None = None
    ) -> Verdict:
        """The passive check, on an image file's bytes or an upright (height, width, 3) uint8 RGB array.

        With `next_image`, the camera's following frame, the flow teacher must pass the pair as well.
        """
        return self.judge(Passive.name, image, point, next_image).verdict

    def check_clip(self, video: bytes, point: OperatingPoint | None = None) -> Verdict:
        """The cooperative check, on a video file's bytes."""
        return self.judge(Cooperative.name, video, point).verdict

    def check_file(self, path: str | Path) -> Verdict:
        """Whichever check suits the file's content. Its name does not matter."""
        return self.judge_file(path).verdict

    def capture(
        self, mode: Mode, point: OperatingPoint | None = None, challenge: Literal["light"] | None = None
    ) -> Capture:
        """A guided capture, to be fed a camera's frames."""
        return Capture(self.mode(mode), point or self.settings.operating_point, challenged=bool(challenge))

    def watch(
        self,
        frames: Iterable[bytes | Image],
        mode: Mode = Passive.name,
        point: OperatingPoint | None = None,
        zone: Zone | str | Sequence[float] | None = None,
    ) -> Iterator[Event]:
        """Events for as long as a camera's frames come, with one `Visit` for each person."""
        door = self.doorway(mode, point, zone)
        for index, frame in enumerate(frames):
            yield from door.feed(frame, index)
            if door.due:
                yield from door.judge()
        yield from door.close()

    def doorway(
        self,
        mode: Mode = Passive.name,
        point: OperatingPoint | None = None,
        zone: Zone | str | Sequence[float] | None = None,
        attempts: int = 3,
    ) -> Doorway:
        """A watch, to be fed frame by frame."""
        return Doorway(self.mode(mode), point or self.settings.operating_point, Zone.of(zone), attempts)

    def judge(
        self,
        mode: Mode,
        media: bytes | Image,
        point: OperatingPoint | None = None,
        next_image: bytes | Image | None = None,
    ) -> Judgement:
        """An upload in any mode."""
        chosen, timed = self.mode(mode), Stopwatch()
        return chosen.judge(chosen.select(media, next_image, timed), point or self.settings.operating_point, timed)

    def judge_file(self, path: str | Path) -> Judgement:
        path = Path(path)
        try:
            check_size(path.stat().st_size, max(self.settings.max_image_mb, self.settings.max_clip_mb), "file")
            data = path.read_bytes()
        except OSError as error:
            raise BadRequest(f"The file cannot be read: {error.strerror}.") from None
        for mode in self._modes:
            try:
                return self.judge(mode, data)
            except TextEncoded:
                raise
            except UnsupportedMedia:
                continue
        raise UnsupportedMedia(f"This is neither a whole image ({STILL_FORMATS}) nor a whole clip ({CLIP_FORMATS}).")

    def mode(self, name: Mode) -> CaptureMode:
        if name not in self._modes:
            raise BadRequest(f"The mode must be {' or '.join(self._modes)}.")
        return self._modes[name]
