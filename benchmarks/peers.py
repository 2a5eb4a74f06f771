"""What the service is measured against."""

import io
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.timing import Work
from liveness.face.face import Face
from liveness_training.data.annotate import YUNET_FILE
from liveness_training.peers import MiniFasNet

DETECTION_SIZE = (160, 120)


def minifasnet(weights: Path, jpeg: bytes) -> Work:
    """Both MiniFASNets behind YuNet, tuned: a small detection size, and ONNX Runtime."""
    detector, models = (
        cv2.FaceDetectorYN.create(str(weights / YUNET_FILE), "", DETECTION_SIZE, 0.6),
        MiniFasNet(weights),
    )

    def run() -> float:
        image = np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))
        x, y, width, height = detector.detect(cv2.resize(image, DETECTION_SIZE))[1][0, :4].tolist()
        face = Face(x, y, width, height, np.zeros((5, 2))).scaled(image.shape[1] / DETECTION_SIZE[0])
        return models.score_bgr(image, face)

    return run


def cooperative_paper() -> Work:
    """RAFT-large for 3 iterations and two ResNet18s, in PyTorch. Their weights do not change their time."""
    import torch
    from torchvision import models

    torch.set_num_threads(1)
    raft, branches = models.optical_flow.raft_large().eval(), [models.resnet18().eval() for _ in range(2)]
    crop = torch.rand(1, 3, 256, 256)

    def run() -> object:
        with torch.no_grad():
            return raft(crop, crop, num_flow_updates=3), [branch(crop) for branch in branches]

    return run


def scaled_decode(jpeg: bytes) -> Work:
    return lambda: cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_REDUCED_COLOR_4)


def bare_decode(clip: bytes) -> Work:
    def run() -> int:
        with av.open(io.BytesIO(clip), "r") as container:
            container.streams.video[0].codec_context.thread_count = 1
            return sum(1 for _ in container.decode(video=0))

    return run
