"""Optical flow engines."""

from typing import Protocol

import cv2
import numpy as np

from liveness.arrays import Array, Image
from liveness.backends import Backend
from liveness.manifest import FlowName


class FlowEngine(Protocol):
    def __call__(self, first: Image, second: Image, /) -> Array:
        """(height, width, 2) float32: how far, in x and y pixels, each point of `first` moves in `second`."""
        ...


def local_contrast(image: Image) -> Array:
    """(height, width) uint8 grey with even contrast, since a face's lighting changes as it moves."""
    grey = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 1.0)
    detail = grey - cv2.blur(grey, (21, 21))
    spread = np.sqrt(cv2.blur(detail * detail, (21, 21)) + 4)
    return np.asarray(np.clip(128 + 48 * detail / spread, 0, 255), np.uint8)


def dis_flow(first: Image, second: Image, /) -> Array:
    # An instance keeps buffers between calls, so threads cannot share one.
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    # Stiffer than the preset: it halves the noise on a flat picture, and cannot bend one face into another.
    solver.setPatchStride(4)
    solver.setGradientDescentIterations(16)
    solver.setVariationalRefinementAlpha(60)
    solver.setVariationalRefinementIterations(8)
    return solver.calc(local_contrast(first), local_contrast(second), None)  # type: ignore[call-overload,no-any-return]


class RaftFlow:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def __call__(self, first: Image, second: Image, /) -> Array:
        return np.asarray(self._backend.run("raft", {"first": first[None], "second": second[None]})["flow"][0])


def build_flow_engine(name: FlowName, backend: Backend) -> FlowEngine:
    return RaftFlow(backend) if name == "raft" else dis_flow
