"""A mode is a way to choose frames, and the evidence that judges them. Uploads, streams and visits share it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from liveness.capture.approach import Rules, scan
from liveness.capture.decide import decide, deciding, weakest
from liveness.capture.frames import frame_of
from liveness.capture.guides import CooperativeGuide, Guide, PassiveGuide
from liveness.capture.judgement import Judgement, Trail
from liveness.capture.sameness import same_face
from liveness.errors import BadRequest
from liveness.evidence.appearance import Appearance
from liveness.evidence.geometry import GEOMETRY_MODEL, Geometry
from liveness.evidence.motion import MOTION_MODEL, Motion
from liveness.evidence.opinion import Evidence, Selection
from liveness.face.sighting import observe
from liveness.imaging import Image
from liveness.models import Model, Models
from liveness.settings import OperatingPoint, Settings
from liveness.stopwatch import Stopwatch
from liveness.verdict import KeyFrame, Mode, ModelId, Part, Reason, Verdict, part_fields

type Kinds = Sequence[Callable[[Models, Mode], Evidence]]


class CaptureMode(ABC):
    name: ClassVar[Mode]
    kinds: ClassVar[Kinds]

    def __init__(self, models: Models, settings: Settings) -> None:
        self.models, self.settings = models, settings
        self._evidence = [kind(models, self.name) for kind in self.kinds]

    @abstractmethod
    def guide(self) -> Guide:
        """For one capture from a camera."""

    @abstractmethod
    def select(self, media: bytes | Image, next_image: bytes | Image | None, timed: Stopwatch) -> Selection:
        """The frames to judge in an upload."""

    @property
    def _main_model(self) -> Model:
        """Gives the threshold of a verdict that has no score."""
        return self.models.appearance

    def _named(self, worst: Part | None) -> ModelId:
        return worst.model if worst else self._main_model.id

    def judge(self, selection: Selection, point: OperatingPoint, timed: Stopwatch) -> Judgement:
        with timed("quality"):
            if any(seen.face.lies_sideways for seen in selection.frames):
                selection = Selection(reasons=[Reason.SIDEWAYS])
            faults = selection.all_reasons
        evidence = [*self._evidence, *selection.evidence] if selection.frames else []
        opinions = [kind.judge(selection, point, timed) for kind in evidence]
        decision, reasons = decide(opinions, faults)
        scored, decider = weakest(opinions), deciding(opinions)
        worst = scored.part if scored else None
        parts = {name: part for opinion in opinions for name, part in opinion.parts.items()}
        verdict = Verdict(
            decision=decision,
            score=worst.score if worst else None,
            threshold=worst.threshold if worst else self._main_model.thresholds.at(point),
            reasons=reasons,
            face=selection.shown.box if selection.shown else None,
            model=self._named(worst),
            timings_ms=timed.milliseconds,
            mode=self.name,
            decided_by=decider.name if decider else None,
            key_frames=[KeyFrame(index=seen.index, face=seen.box) for seen in selection.key_frames],
            **part_fields(parts),
        )
        return Judgement(verdict, selection.frames, selection.shown, selection.trail)


class Passive(CaptureMode):
    """A face as it is: one still, a pair of frames, or a moment of a stream."""

    name = "passive"
    kinds = (Appearance,)

    def guide(self) -> Guide:
        return PassiveGuide()

    def select(self, media: bytes | Image, next_image: bytes | Image | None, timed: Stopwatch) -> Selection:
        with timed("decode"):
            frames = [frame_of(given, self.settings) for given in (media, next_image) if given is not None]
        if len({(frame.width, frame.height) for frame in frames}) > 1:
            raise BadRequest("`next_image` differs in size from `image`. Send the same camera's next frame.")
        with timed("detect"):
            first, *rest = (observe(self.models.detector, frame) for frame in frames)
        if not first:
            return Selection(reasons=[Reason.NO_FACE])
        if not rest:
            return Selection([first], first)
        if MOTION_MODEL not in self.models:
            raise BadRequest(f"The model folder has no `{MOTION_MODEL}`, so it cannot judge `next_image`.")
        if not (following := rest[0]):
            return Selection([first], first, [Reason.NO_FACE])
        if following.face.lies_sideways:
            return Selection([first], first, [Reason.SIDEWAYS])
        if not same_face(first, following):
            return Selection([first], first, [Reason.FACE_CHANGED])
        return Selection([first], first, evidence=[Motion(self.models[MOTION_MODEL], following)])


class Cooperative(CaptureMode):
    """A face that comes toward the camera."""

    name = "cooperative"
    kinds = (Appearance, Geometry)

    def guide(self) -> Guide:
        return CooperativeGuide(self.settings.checkpoints)

    def select(self, media: bytes | Image, next_image: bytes | Image | None, timed: Stopwatch) -> Selection:
        if not isinstance(media, bytes) or next_image is not None:
            raise BadRequest("The cooperative check takes one video file's bytes.")
        # PyAV takes longer to import than a still takes to judge.
        from liveness.capture.follow import follow
        from liveness.media.clip import decode_clip

        trail = Trail()
        with timed("follow"):
            sightings = follow(self.models.detector, lambda: decode_clip(media, self.settings), timed)
            found = scan(map(trail.add, sightings), Rules())
        return replace(found.selection(), trail=trail.patches)

    @property
    def _main_model(self) -> Model:
        return self.models[GEOMETRY_MODEL]

    def _named(self, worst: Part | None) -> ModelId:
        return self._main_model.id


MODES = (Passive, Cooperative)
