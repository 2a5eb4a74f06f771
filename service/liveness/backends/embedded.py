"""ONNX Runtime in this process."""

from collections.abc import Mapping
from pathlib import Path

import onnxruntime as ort

from liveness.arrays import Array

PROVIDERS = {
    "cpu": ["CPUExecutionProvider"],
    "cuda": ["CUDAExecutionProvider", "CPUExecutionProvider"],
    "tensorrt": ["TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider"],
}


class EmbeddedBackend:
    """One session a model, each on a single thread: requests run side by side instead."""

    def __init__(self, files: Mapping[str, Path], device: str = "auto") -> None:
        if device == "auto":
            device = "cuda" if "CUDAExecutionProvider" in ort.get_available_providers() else "cpu"
        if device != "cpu":
            ort.preload_dlls()
        options = ort.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._sessions = {name: ort.InferenceSession(path, options, PROVIDERS[device]) for name, path in files.items()}
        self._outputs = {name: [o.name for o in s.get_outputs()] for name, s in self._sessions.items()}

    def run(self, model: str, inputs: Mapping[str, Array]) -> dict[str, Array]:
        names = self._outputs[model]
        return dict(zip(names, self._sessions[model].run(names, inputs), strict=True))

    def provider(self, model: str) -> str:
        return str(self._sessions[model].get_providers()[0])
