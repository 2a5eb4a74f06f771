"""A model's `config.pbtxt`, derived from its graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
from tritonclient.grpc.model_config_pb2 import ModelConfig

from liveness.settings import MEGABYTE
from liveness_training.triton import Hardware

DATA_TYPES: dict[int, str] = {onnx.TensorProto.UINT8: "TYPE_UINT8", onnx.TensorProto.FLOAT: "TYPE_FP32"}

MAX_BATCH: dict[Hardware, int] = {"cpu": 16, "gpu": 32, "jetson": 5}
"""At least 5: a passive stream sends that many frames at once."""

RAFT_MAX_BATCH: dict[Hardware, int] = {"cpu": 2, "gpu": 8, "jetson": 1}
MAX_QUEUE = 256
JETSON_ARENA_MB = {"accurate": 768, "raft": 768, "student": 256, "teacher_flow": 384, "cooperative": 128}
"""GPU memory for each model. The sum leaves most of an 8 GB Orin Nano to CUDA itself, the system and the gateway."""


@dataclass(frozen=True)
class Target:
    hardware: Hardware
    tensorrt: bool
    engine_cache: str


def model_config(name: str, graph: Path, target: Target) -> ModelConfig:
    """There is no queue delay: a lone request runs at once, and those that arrive meanwhile form the next batch."""
    signature = onnx.load(graph).graph
    inputs, outputs = _tensors(signature.input), _tensors(signature.output)
    batch = (RAFT_MAX_BATCH if name == "raft" else MAX_BATCH)[target.hardware]
    zeros = {t["name"]: {"data_type": t["data_type"], "dims": t["dims"], "zero_data": True} for t in inputs}
    sizes = {1} if target.hardware == "cpu" else {1, min(3, batch), min(5, batch), batch}
    config = ModelConfig(
        name=name,
        backend="onnxruntime",
        max_batch_size=batch,
        input=inputs,
        output=outputs,
        version_policy={"all": {}},
        dynamic_batching={"default_queue_policy": {"max_queue_size": MAX_QUEUE}},
        model_warmup=[{"name": f"batch_{size}", "batch_size": size, "inputs": zeros} for size in sorted(sizes)],
        instance_group=[{"count": 1, **({"kind": "KIND_CPU"} if target.hardware == "cpu" else {})}],
    )
    if target.hardware == "cpu":
        return config
    accelerators = config.optimization.execution_accelerators.gpu_execution_accelerator
    if target.tensorrt:
        accelerators.add(name="tensorrt", parameters=_tensorrt_options(name, inputs, batch, target))
    if target.hardware == "jetson":
        config.parameters["gpu_mem_limit"].string_value = str(JETSON_ARENA_MB[name] * MEGABYTE)
        config.parameters["arena_extend_strategy"].string_value = "1"
        config.parameters["cudnn_conv_algo_search"].string_value = "1"
    return config


def _tensorrt_options(name: str, inputs: list[dict[str, Any]], batch: int, target: Target) -> dict[str, str]:
    """One engine covers every batch size, so none is built while a request waits."""
    options = {
        # RAFT adds small steps to pixel coordinates, which FP16 would round away.
        "precision_mode": "FP32" if name == "raft" else "FP16",
        "trt_layer_norm_fp32_fallback": "1",
        "max_workspace_size_bytes": str((256 if target.hardware == "jetson" else 2048) * MEGABYTE),
        "trt_engine_cache_enable": "1",
        "trt_engine_cache_path": target.engine_cache,
    }
    for bound, size in (("min", 1), ("opt", min(4, batch)), ("max", batch)):
        shapes = (f"{t['name']}:{'x'.join(map(str, [size, *t['dims']]))}" for t in inputs)
        options[f"trt_profile_{bound}_shapes"] = ",".join(shapes)
    return options


def _tensors(values: Iterable[onnx.ValueInfoProto]) -> list[dict[str, Any]]:
    return [
        {
            "name": value.name,
            "data_type": DATA_TYPES[value.type.tensor_type.elem_type],
            "dims": [axis.dim_value or -1 for axis in value.type.tensor_type.shape.dim[1:]],
        }
        for value in values
    ]
