"""The one result that every interface returns."""

from collections.abc import Mapping
from enum import StrEnum
from operator import not_
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

Mode = Literal["passive", "cooperative"]


class Decision(StrEnum):
    """Only `live` is a pass. `retry` means that the capture cannot support one."""

    LIVE = "live"
    SPOOF = "spoof"
    RETRY = "retry"


class OpenEnum(StrEnum):
    """A client may be older than its server, so a name that it does not know is kept as it came."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, str):
            return None
        member = str.__new__(cls, value)
        member._name_, member._value_ = value.upper(), value
        return member


class Reason(OpenEnum):
    NO_FACE = "no_face"
    MULTIPLE_FACES = "multiple_faces"
    FACE_TOO_SMALL = "face_too_small"
    FACE_CUT_OFF = "face_cut_off"
    NOT_FRONTAL = "not_frontal"
    TOO_DARK = "too_dark"
    TOO_BRIGHT = "too_bright"
    BLURRY = "blurry"
    NO_APPROACH = "no_approach"
    FACE_CHANGED = "face_changed"
    TOO_FEW_FRAMES = "too_few_frames"
    UNSURE = "unsure"
    FACE_COVERED = "face_covered"
    TOO_CLOSE = "too_close"
    SIDEWAYS = "sideways"
    FROZEN = "frozen"
    NO_RESPONSE = "no_response"
    POSSIBLE_REPLAY = "possible_replay"


EXCUSES = frozenset({Reason.UNSURE, Reason.FACE_COVERED, Reason.TOO_CLOSE})
"""These never stop a pass. They are given for a score that fell short, in place of an accusation."""


class Box(BaseModel):
    """Pixels of the upright image, after EXIF or container rotation."""

    x: int
    y: int
    width: int
    height: int


class ModelId(BaseModel):
    name: str
    version: str


class Part(BaseModel):
    """One model's share of a verdict. Each part can refuse alone."""

    score: float
    threshold: float
    model: ModelId


class LightPart(Part):
    strength: float = Field(0, description="How strongly the face followed the colours")
    delay_ms: int = Field(0, description="From a colour's sending to its reflection's arrival")
    fault: str | None = Field(None, description="Why the challenge could not be read")


class KeyFrame(BaseModel):
    index: int = Field(description="The frame's place in the clip or stream, from 0")
    face: Box


NAMED_PARTS = ("appearance", "scene", "surface", "geometry", "motion", "light")


class Verdict(BaseModel):
    """`score` and `threshold` are those of the part that did worst against its own threshold."""

    decision: Decision
    score: float | None = Field(description="The probability of a live face; null if nothing could be scored")
    threshold: float = Field(description="The score needed to pass")
    reasons: list[Reason] = Field(description="What was wrong with the capture. Later releases may add more")
    face: Box | None = Field(description="The face that was judged")
    model: ModelId = Field(description="For an approach, geometry's. Otherwise the deciding part's")
    timings_ms: dict[str, float]
    mode: Mode
    decided_by: str | None = Field(None, description="The name of the part that did worst")
    key_frames: list[KeyFrame] = Field([], description="An approach's start, middle and end. `face` is the middle's")
    appearance: Part | None = Field(None, description="Whether it looks like a person rather than a picture")
    scene: Part | None = Field(None, description="Of appearance: no device, paper or hand is around the face")
    surface: Part | None = Field(None, description="Of appearance: the picture itself is no reproduction")
    geometry: Part | None = Field(None, description="Whether the face has a face's volume")
    motion: Part | None = Field(None, description="The first frame of a pair, with its flow to the second")
    light: LightPart | None = Field(None, description="Whether the face reflected the challenge's colours")
    more_parts: dict[str, Part] = Field({}, description="Any other kind of evidence, by name", exclude_if=not_)
    skipped_frames: int = Field(0, description="How many of a stream's frames were damaged", exclude_if=not_)

    @model_validator(mode="before")
    @classmethod
    def _with_mode(cls, fields: Any) -> Any:
        """Stored sessions and servers of 0.2.1 name no mode."""
        if isinstance(fields, dict) and not fields.get("mode"):
            return fields | {"mode": "cooperative" if "key_frames" in fields else "passive"}
        return fields

    @property
    def parts(self) -> dict[str, Part]:
        """Every part that was judged, by name."""
        return {name: part for name in NAMED_PARTS if (part := getattr(self, name))} | self.more_parts

    @property
    def fell_short(self) -> bool:
        """A spoof, or a capture that only its score kept from passing. Either was a try at getting in."""
        return self.decision == Decision.SPOOF or (self.decision == Decision.RETRY and set(self.reasons) <= EXCUSES)


def part_fields(parts: Mapping[str, object]) -> dict[str, Any]:
    """The fields of a verdict that hold these parts."""
    named = {name: part for name, part in parts.items() if name in NAMED_PARTS}
    return named | {"more_parts": {name: part for name, part in parts.items() if name not in named}}


class Outcome(BaseModel):
    """What a session's client is told. Scores would let it tune an attack, so they go to the backend alone."""

    decision: Decision
    reasons: list[Reason]
    attempts_left: int = Field(description="How many more times the token can be used")


Answer = Verdict | Outcome
"""A key gets a `Verdict`. A session's token gets an `Outcome`, which has no score."""
