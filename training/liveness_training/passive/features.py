"""The two frozen networks behind `accurate`, as 8-bit feature extractors. One reads the scene, and one the surface.

Both use GELU's sigmoid approximation, which saves a fifth of their time in ONNX Runtime.
"""

import numpy as np
import torch
from torch import Tensor, nn

from liveness_training.backbones import CONVNEXT_TINY, DINOV2_SMALL, Normalise, backbone

SCENE_SIZE, SURFACE_SIZE = 182, 192
SURFACE_DEPTH = 6
"""The most blocks that a stage keeps. The third stage's last three cost a tenth of the time, and add little."""

SCENE_LAYERS = (2, 4, 6, 8, 10, 12)
FOVEA = slice(3, 10)
TOKEN = 384
READS_FOVEA = np.repeat([*(True, False) * len(SCENE_LAYERS), False], TOKEN)
"""Which of the scene's features come from within the fovea."""

SCENE_WIDTH = len(READS_FOVEA)


class SceneFeatures(nn.Module):
    """(n, size, size, 3) uint8 RGB to (n, d): at each depth the mean token within the fovea and around it."""

    def __init__(self, *, pretrained: bool) -> None:
        super().__init__()
        self.normalise = Normalise()
        self.net = backbone(DINOV2_SMALL, pretrained=pretrained, img_size=SCENE_SIZE, act_layer="quick_gelu")
        inside = torch.zeros(self.net.patch_embed.grid_size)
        inside[FOVEA, FOVEA] = 1
        regions = torch.stack([inside.ravel(), 1 - inside.ravel()])
        self.regions = nn.Buffer(nn.functional.pad(regions / regions.sum(1, keepdim=True), (1, 0)), persistent=False)

    def forward(self, image: Tensor) -> Tensor:
        x = self.net._pos_embed(self.net.patch_embed(self.normalise(image)))
        pooled = []
        for layer, block in enumerate(self.net.blocks, start=1):
            x = block(x)
            if layer in SCENE_LAYERS:
                tokens = self.net.norm(x)
                pooled.append((self.regions @ tokens).flatten(1))
        return torch.cat([*pooled, tokens[:, 0]], dim=1)


class SurfaceFeatures(nn.Module):
    """(n, size, size, 3) uint8 RGB to (n, d): each channel's mean and spread, through the first three stages."""

    def __init__(self, *, pretrained: bool) -> None:
        super().__init__()
        net = backbone(CONVNEXT_TINY, pretrained=pretrained, act_layer="quick_gelu")
        self.normalise, self.stem, self.stages = Normalise(), net.stem, net.stages[:3]

    def forward(self, image: Tensor) -> Tensor:
        x, pooled = self.stem(self.normalise(image)), []
        for stage in self.stages:
            x = stage.downsample(x)
            for depth, block in enumerate(stage.blocks[:SURFACE_DEPTH], start=1):
                x = block(x)
                if depth % 3 == 0:
                    mean = x.float().mean(dim=(2, 3), keepdim=True)
                    pooled += [mean.flatten(1), ((x - mean).square().mean(dim=(2, 3)) + 1e-6).log()]
        return torch.cat(pooled, dim=1)


class Features(nn.Module):
    """The foveated view and the tight one, to the scene's features and then the surface's."""

    def __init__(self, *, pretrained: bool) -> None:
        super().__init__()
        self.scene, self.surface = SceneFeatures(pretrained=pretrained), SurfaceFeatures(pretrained=pretrained)

    def forward(self, wide: Tensor, tight: Tensor) -> Tensor:
        return torch.cat([self.scene(wide), self.surface(tight)], dim=1)
