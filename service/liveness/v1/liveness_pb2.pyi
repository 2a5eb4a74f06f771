from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CheckFrameRequest(_message.Message):
    __slots__ = ("image", "next_image", "operating_point")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    NEXT_IMAGE_FIELD_NUMBER: _ClassVar[int]
    OPERATING_POINT_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    next_image: bytes
    operating_point: str
    def __init__(self, image: _Optional[bytes] = ..., next_image: _Optional[bytes] = ..., operating_point: _Optional[str] = ...) -> None: ...

class CheckClipRequest(_message.Message):
    __slots__ = ("video", "operating_point")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    OPERATING_POINT_FIELD_NUMBER: _ClassVar[int]
    video: bytes
    operating_point: str
    def __init__(self, video: _Optional[bytes] = ..., operating_point: _Optional[str] = ...) -> None: ...

class StreamRequest(_message.Message):
    __slots__ = ("config", "frame")
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    config: StreamConfig
    frame: bytes
    def __init__(self, config: _Optional[_Union[StreamConfig, _Mapping]] = ..., frame: _Optional[bytes] = ...) -> None: ...

class StreamConfig(_message.Message):
    __slots__ = ("mode", "operating_point")
    MODE_FIELD_NUMBER: _ClassVar[int]
    OPERATING_POINT_FIELD_NUMBER: _ClassVar[int]
    mode: str
    operating_point: str
    def __init__(self, mode: _Optional[str] = ..., operating_point: _Optional[str] = ...) -> None: ...

class StreamResponse(_message.Message):
    __slots__ = ("guidance", "verdict")
    GUIDANCE_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    guidance: Guidance
    verdict: Verdict
    def __init__(self, guidance: _Optional[_Union[Guidance, _Mapping]] = ..., verdict: _Optional[_Union[Verdict, _Mapping]] = ...) -> None: ...

class Guidance(_message.Message):
    __slots__ = ("index", "mode", "width", "height", "face", "target", "progress", "hint")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FACE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    HINT_FIELD_NUMBER: _ClassVar[int]
    index: int
    mode: str
    width: int
    height: int
    face: Box
    target: Box
    progress: float
    hint: str
    def __init__(self, index: _Optional[int] = ..., mode: _Optional[str] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., face: _Optional[_Union[Box, _Mapping]] = ..., target: _Optional[_Union[Box, _Mapping]] = ..., progress: _Optional[float] = ..., hint: _Optional[str] = ...) -> None: ...

class Verdict(_message.Message):
    __slots__ = ("decision", "score", "threshold", "reasons", "face", "model", "timings_ms", "key_frames", "geometry", "appearance", "motion", "attempts_left")
    class TimingsMsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    DECISION_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    FACE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    TIMINGS_MS_FIELD_NUMBER: _ClassVar[int]
    KEY_FRAMES_FIELD_NUMBER: _ClassVar[int]
    GEOMETRY_FIELD_NUMBER: _ClassVar[int]
    APPEARANCE_FIELD_NUMBER: _ClassVar[int]
    MOTION_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_LEFT_FIELD_NUMBER: _ClassVar[int]
    decision: str
    score: float
    threshold: float
    reasons: _containers.RepeatedScalarFieldContainer[str]
    face: Box
    model: ModelId
    timings_ms: _containers.ScalarMap[str, float]
    key_frames: _containers.RepeatedCompositeFieldContainer[KeyFrame]
    geometry: Part
    appearance: Part
    motion: Part
    attempts_left: int
    def __init__(self, decision: _Optional[str] = ..., score: _Optional[float] = ..., threshold: _Optional[float] = ..., reasons: _Optional[_Iterable[str]] = ..., face: _Optional[_Union[Box, _Mapping]] = ..., model: _Optional[_Union[ModelId, _Mapping]] = ..., timings_ms: _Optional[_Mapping[str, float]] = ..., key_frames: _Optional[_Iterable[_Union[KeyFrame, _Mapping]]] = ..., geometry: _Optional[_Union[Part, _Mapping]] = ..., appearance: _Optional[_Union[Part, _Mapping]] = ..., motion: _Optional[_Union[Part, _Mapping]] = ..., attempts_left: _Optional[int] = ...) -> None: ...

class Box(_message.Message):
    __slots__ = ("x", "y", "width", "height")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    x: int
    y: int
    width: int
    height: int
    def __init__(self, x: _Optional[int] = ..., y: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ...) -> None: ...

class ModelId(_message.Message):
    __slots__ = ("name", "version")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ...) -> None: ...

class Part(_message.Message):
    __slots__ = ("score", "threshold", "model")
    SCORE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    score: float
    threshold: float
    model: ModelId
    def __init__(self, score: _Optional[float] = ..., threshold: _Optional[float] = ..., model: _Optional[_Union[ModelId, _Mapping]] = ...) -> None: ...

class KeyFrame(_message.Message):
    __slots__ = ("index", "face")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    FACE_FIELD_NUMBER: _ClassVar[int]
    index: int
    face: Box
    def __init__(self, index: _Optional[int] = ..., face: _Optional[_Union[Box, _Mapping]] = ...) -> None: ...
