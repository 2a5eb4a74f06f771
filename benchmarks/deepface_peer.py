"""DeepFace, in a process of its own, since its OpenCV build cannot be installed beside the service's."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
from onnx import helper

from liveness_training.data.annotate import YUNET_FILE
from liveness_training.peers import FILES

PYTHON = Path(".tools/deepface/bin/python")
PROGRAM = """
import sys
from deepface import DeepFace

for line in sys.stdin:
    faces = DeepFace.extract_faces(line.strip(), "yunet", enforce_detection=False, anti_spoofing=True)
    face = max(faces, key=lambda face: face["facial_area"]["w"])
    live = face["antispoof_score"] if face["is_real"] else 1 - face["antispoof_score"]
    print(live if face["confidence"] else 0, flush=True)
"""


@contextmanager
def deepface(weights: Path) -> Iterator[Callable[[Path], float]]:
    """Gives a function from an image file to a live score. DeepFace keeps its own threads, so it has every core."""
    with tempfile.TemporaryDirectory() as home:
        (folder := Path(home, ".deepface", "weights")).mkdir(parents=True)
        shutil.copyfile(weights / YUNET_FILE, folder / "face_detection_yunet_2023mar.onnx")
        for name in FILES.values():
            onnx.save(_as_deepface_wants(onnx.load(weights / name)), folder / name)
        environment = os.environ | {"DEEPFACE_HOME": home, "DEEPFACE_LOG_LEVEL": "50"}
        pipe = subprocess.PIPE
        with subprocess.Popen([PYTHON, "-c", PROGRAM], stdin=pipe, stdout=pipe, env=environment, text=True) as peer:

            def score(image: Path) -> float:
                assert peer.stdout
                print(image, file=peer.stdin, flush=True)
                return float(peer.stdout.readline())

            yield score


def _as_deepface_wants(model: onnx.ModelProto) -> onnx.ModelProto:
    """Channels last, and probabilities."""
    graph = model.graph
    graph.node.insert(0, helper.make_node("Transpose", ["pixels"], [graph.input[0].name], perm=[0, 3, 1, 2]))
    graph.node.append(helper.make_node("Softmax", [graph.output[0].name], ["shares"], axis=1))
    graph.input[0].CopyFrom(helper.make_tensor_value_info("pixels", onnx.TensorProto.FLOAT, [1, 80, 80, 3]))
    graph.output[0].CopyFrom(helper.make_tensor_value_info("shares", onnx.TensorProto.FLOAT, [1, 3]))
    return model
