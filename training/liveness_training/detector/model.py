"""A MobileNetV3-Small detector with YuNet's input and output layout."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from liveness.face.detect import STRIDES
from liveness_training.backbones import MOBILENET_SMALL, Normalise, backbone, conv_block

WIDTH = 48
OUTPUTS = [f"{kind}_{stride}" for kind in ("cls", "obj", "bbox", "kps") for stride in STRIDES]


def _separable() -> nn.Sequential:
    return nn.Sequential(conv_block(WIDTH, WIDTH, groups=WIDTH), conv_block(WIDTH, WIDTH, 1))


class Detector(nn.Module):
    """(n, 3, h, w) float BGR in 0..255, to (n, cells, 15) for each stride: logit, box, landmarks."""

    def __init__(self, *, pretrained: bool) -> None:
        super().__init__()
        net = backbone(MOBILENET_SMALL, pretrained=pretrained)
        self.normalise = Normalise()
        self.stages = nn.ModuleList(
            [nn.Sequential(net.conv_stem, net.bn1, *net.blocks[:2]), net.blocks[2:4], net.blocks[4][:2]]
        )
        self.lateral = nn.ModuleList(conv_block(channels, WIDTH, 1) for channels in (24, 48, 96))
        self.mix = nn.ModuleList(_separable() for _ in STRIDES)
        heads = [nn.Conv2d(WIDTH, 15, 1) for _ in STRIDES]
        for head in heads:
            nn.init.normal_(head.weight, std=0.01)
            head.bias = nn.Parameter(torch.tensor([-4.0, 0.5, 0.5, 1.0, 1.2] + [0.5] * 10))
        self.heads = nn.ModuleList(nn.Sequential(_separable(), head) for head in heads)

    def forward(self, image: Tensor) -> list[Tensor]:
        x = self.normalise(image.flip(1).permute(0, 2, 3, 1))
        levels = []
        for stage, lateral in zip(self.stages, self.lateral, strict=True):
            x = stage(x)
            levels.append(lateral(x))
        outputs: list[Tensor] = []
        for index in reversed(range(len(levels))):
            x = levels[index] + functional.interpolate(x, scale_factor=2.0) if outputs else levels[index]
            x = self.mix[index](x)
            outputs.insert(0, self.heads[index](x).permute(0, 2, 3, 1).flatten(1, 2))
        return outputs


class YuNetLayout(nn.Module):
    """The twelve outputs of `OUTPUTS`. One score serves as both `cls` and `obj`."""

    def __init__(self, detector: Detector) -> None:
        super().__init__()
        self.detector = detector

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        levels = self.detector(image)
        scores = [level[..., :1].sigmoid() for level in levels]
        return (
            *scores,
            *(s.clamp(0, 1) for s in scores),
            *(v[..., 1:5] for v in levels),
            *(v[..., 5:] for v in levels),
        )
