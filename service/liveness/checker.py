"""The Python interface. Every other interface calls this one."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from liveness.arrays import Image
from liveness.backends.embedded import EmbeddedBackend
from liveness.checks.approach import Rules, scan
from liveness.checks.classifier import Classifier
from liveness.checks.cooperative import CooperativeCheck
from liveness.checks.observe import Observation, observe
from liveness.checks.passive import PassiveCheck
from liveness.errors import BadRequest, UnsupportedMedia
from liveness.face.detect import FaceDetector
from liveness.flow.engines import build_flow_engine
from liveness.manifest import PROFILE_MODELS, FlowName, ModelFolder, OperatingPoint
from liveness.media.clip import CLIP_FORMATS, decode_clip
from liveness.media.frame import Frame, Still, check_size
from liveness.media.still import STILL_FORMATS, decode_still
from liveness.settings import Settings, load_settings
from liveness.stopwatch import Stopwatch
from liveness.verdict import CooperativeVerdict, Verdict


class LoadedModel(BaseModel):
    name: str
    version: str
    provider: str


class Checker:
    """Loads the models once. One instance serves any number of threads.

    Input that cannot be judged raises a `LivenessError`. A spoof is a verdict, not an error.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings = settings or load_settings(Settings)
        folder = ModelFolder(settings.models)
        self.profile = settings.profile or folder.manifest.default_profile
        self.flow: FlowName = settings.flow or "dis"
        passive = PROFILE_MODELS[self.profile]
        names = ["detector", passive, "cooperative", *["raft"] * (self.flow == "raft")]
        backend = EmbeddedBackend({name: folder.verified_file(name) for name in names}, settings.device)
        self.models = [
            LoadedModel(name=name, version=folder.entry(name).version, provider=backend.provider(name))
            for name in names
        ]
        entry = folder.entry("detector")
        self.detector = FaceDetector(backend, entry.input_size, entry.min_confidence)
        appearance = Classifier(passive, folder, backend)
        geometry = Classifier("cooperative", folder, backend, self.flow)
        self.passive = PassiveCheck(appearance)
        self.cooperative = CooperativeCheck(geometry, appearance, build_flow_engine(self.flow, backend))

    def check_frame(self, image: bytes | Image, point: OperatingPoint | None = None) -> Verdict:
        """The passive check, on an image file's bytes or an upright (height, width, 3) uint8 RGB array."""
        watch = Stopwatch()
        with watch("decode"):
            frame = _from_array(image) if isinstance(image, np.ndarray) else decode_still(image, self.settings)
        observations = [seen for seen in self._observe([frame], watch) if seen]
        return self.passive.judge(observations, point or self.settings.operating_point, watch)

    def check_clip(self, video: bytes, point: OperatingPoint | None = None) -> CooperativeVerdict:
        """The cooperative check, on a video file's bytes."""
        watch = Stopwatch()
        with watch("follow"):
            found = scan(self._observe(watch.each("decode", decode_clip(video, self.settings)), watch), Rules())
        return self.cooperative.judge_scan(found, point or self.settings.operating_point, watch)

    def check_file(self, path: str | Path) -> Verdict:
        """Whichever check suits the file's content. Its name does not matter."""
        path = Path(path)
        try:
            check_size(path.stat().st_size, max(self.settings.max_image_mb, self.settings.max_clip_mb), "file")
            data = path.read_bytes()
        except OSError as error:
            raise BadRequest(f"The file cannot be read: {error.strerror}.") from None
        for check in (self.check_frame, self.check_clip):
            try:
                return check(data)
            except UnsupportedMedia:
                continue
        raise UnsupportedMedia(f"This is neither a whole image ({STILL_FORMATS}) nor a whole clip ({CLIP_FORMATS}).")

    def _observe(self, frames: Iterable[Frame], watch: Stopwatch) -> Iterator[Observation | None]:
        for index, frame in enumerate(frames):
            with watch("detect"):
                seen = observe(self.detector, frame, index)
            yield seen


def _from_array(image: Image) -> Still:
    if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
        raise BadRequest(f"Expected uint8 RGB of shape (height, width, 3); got {image.dtype} {image.shape}.")
    return Still.of(image)
