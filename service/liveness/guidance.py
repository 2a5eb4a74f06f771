"""What a stream tells the person after each frame."""

from enum import StrEnum

from pydantic import BaseModel, Field

from liveness.verdict import Box, Mode


class Hint(StrEnum):
    SHOW_FACE = "show_face"
    ONE_PERSON = "one_person"
    MOVE_CLOSER = "move_closer"
    MOVE_BACK = "move_back"
    CENTRE = "centre"
    LOOK_STRAIGHT = "look_straight"
    HOLD_STILL = "hold_still"
    MORE_LIGHT = "more_light"
    LESS_LIGHT = "less_light"


class Guidance(BaseModel):
    """Boxes are in pixels of the frame as it was sent, never mirrored."""

    index: int = Field(description="The frame that this answers, from 0. Dropped frames get no answer")
    mode: Mode
    width: int
    height: int
    face: Box | None
    target: Box = Field(description="Where the face should be next")
    progress: float = Field(description="From 0 to 1")
    hint: Hint
