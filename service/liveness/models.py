"""The models of one folder that the settings call for, on one backend. All of it is fixed at start-up."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from liveness.error_rates import sigmoid
from liveness.errors import ConfigurationError, Unavailable
from liveness.face.detect import FaceDetector
from liveness.face.views import KINDS
from liveness.flow.engines import FlowEngine, build_flow_engine
from liveness.imaging import Array
from liveness.inference.backend import Backend
from liveness.inference.embedded import EmbeddedBackend
from liveness.inference.manifest import ModelFolder
from liveness.settings import FlowName, OperatingPoint, Profile, Settings
from liveness.verdict import ModelId, Part

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

DETECTOR, RAFT = "detector", "raft"


class Levels(BaseModel):
    clear_spoof: float = Field(description="Below this, even a poor capture is a spoof")
    spoof: float | None = Field(description="From this up to the operating point, a capture is `unsure`")
    convenient: float
    balanced: float
    strict: float


class LoadedModel(BaseModel):
    name: str
    version: str
    provider: str
    thresholds: Levels | None = None


class Description(BaseModel):
    profile: Profile
    flow: FlowName
    operating_point: OperatingPoint
    models: list[LoadedModel]


class Model:
    """A graph that gives the odds of a live face, with the thresholds that hold for it."""

    def __init__(self, name: str, folder: ModelFolder, backend: Backend, flow: FlowName | None = None) -> None:
        self._backend, self._flow = backend, flow
        self.entry = folder.entry(name)
        self.thresholds = folder.thresholds(name, flow)
        self.id = ModelId(name=name, version=self.entry.version)
        if unknown := {view.kind for view in self.entry.views.values()} - set(KINDS):
            raise ConfigurationError(f"`{name}` needs a `{min(unknown)}` view, which this version lacks. Upgrade it.")

    @property
    def flow_engine(self) -> FlowEngine:
        return build_flow_engine(self._flow or "dis", self._backend)

    def load(self) -> None:
        self._backend.provider(self.id.name)

    def logits(self, inputs: Mapping[str, Array]) -> dict[str, list[float]]:
        """One number a row of the batch, for `logit` and for each of the entry's heads and faults."""
        outputs, logits = self._backend.run(self.id.name, inputs), {}
        for name in ("logit", *self.entry.heads, *self.entry.faults):
            logits[name] = outputs[name].ravel().tolist() if name in outputs else [math.nan]
            if not all(map(math.isfinite, logits[name])):
                raise Unavailable(f"The `{self.id.name}` model gave no usable score for `{name}`.")
        return logits

    def part(self, logit: float, point: OperatingPoint) -> Part:
        score = float(sigmoid(self.thresholds.slope * logit + self.thresholds.offset))
        return Part(score=score, threshold=self.thresholds.at(point), model=self.id)


class Models:
    """A folder that disagrees with its manifest or the settings is refused here. Graphs load at first use."""

    def __init__(self, settings: Settings, loop: AbstractEventLoop | None = None) -> None:
        self.folder = folder = ModelFolder(settings.models)
        self.profile = settings.profile or folder.manifest.default_profile
        self._point = settings.operating_point
        flows = {
            name: entry.flow and (settings.flow or entry.flow)
            for name, entry in folder.manifest.models.items()
            if name not in (DETECTOR, RAFT) and entry.profile in (None, self.profile)
        }
        self.flow: FlowName = "raft" if "raft" in flows.values() else "dis"
        self._names = [*flows, *[RAFT] * (self.flow == "raft")]
        self.backend = _backend(folder, self._names, settings, loop)
        self._scoring = {name: Model(name, folder, self.backend, flow) for name, flow in flows.items()}
        self.appearance = self[folder.name_for(self.profile)]
        self._check_calibrated()
        # The detector always runs here: it sees every frame, and costs less than a round trip.
        self._local = EmbeddedBackend({DETECTOR: folder.verified_file(DETECTOR)}, "cpu")
        entry = folder.entry(DETECTOR)
        self.detector = FaceDetector(self._local, entry.input_size, entry.min_confidence)

    def __contains__(self, name: str) -> bool:
        return name in self._scoring

    def __getitem__(self, name: str) -> Model:
        return self._scoring[name] if name in self else Model(name, self.folder, self.backend)

    def check_ready(self) -> None:
        self._local.check_ready()
        self.backend.check_ready()

    def describe(self) -> Description:
        models = [
            LoadedModel(
                name=name,
                version=self.folder.entry(name).version,
                provider=backend.provider(name),
                thresholds=Levels.model_validate(self[name].thresholds, from_attributes=True) if name in self else None,
            )
            for name, backend in {DETECTOR: self._local, **dict.fromkeys(self._names, self.backend)}.items()
        ]
        return Description(profile=self.profile, flow=self.flow, operating_point=self._point, models=models)

    def _check_calibrated(self) -> None:
        """A site that calibrated one profile must not get the shipped thresholds from the other."""
        for profile, name in self.folder.profiles.items():
            calibrated = any(levels.calibrated for levels in self.folder.entry(name).thresholds)
            if calibrated and not self.appearance.thresholds.calibrated:
                raise ConfigurationError(
                    f"This folder was calibrated for the `{profile}` profile only. Use that profile, or add this one "
                    f"with `liveness calibrate CAPTURES --profile {self.profile} --models DIR --out DIR`."
                )


def _backend(folder: ModelFolder, names: list[str], settings: Settings, loop: AbstractEventLoop | None) -> Backend:
    if not settings.triton_url:
        return EmbeddedBackend({name: folder.verified_file(name) for name in names}, settings.device)
    from liveness.inference.triton import TritonBackend

    entries = {name: folder.entry(name) for name in names}
    return TritonBackend(settings.triton_url, entries, settings.triton_timeout_s, loop)
