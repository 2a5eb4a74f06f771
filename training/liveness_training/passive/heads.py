"""The outputs of an appearance graph, from its three raw logits."""

import torch
from torch import Tensor, nn

from liveness.imaging import Array
from liveness.verdict import Reason

HEADS = ["scene", "surface"]
FAULTS = {"covered": Reason.FACE_COVERED}
OUTPUTS = ["logit", *HEADS, *FAULTS]

SCENE_SHARE = 1 / 3
"""That no device is in view says less than that the picture looks real."""

LEEWAY = 1.0
"""How far below the bar one head may fall while the other makes up for it. Any lower, and it refuses alone."""


def conclude(raw: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """(n, 3) to `OUTPUTS`, each (n, 1). Two mild doubts add up, and a strong one is enough."""
    scene, surface, covered = raw[:, :1], raw[:, 1:2], raw[:, 2:]
    together = SCENE_SHARE * scene + (1 - SCENE_SHARE) * surface
    scene, surface = scene + LEEWAY, surface + LEEWAY
    return torch.minimum(together, torch.minimum(scene, surface)), scene, surface, covered


def whole_logits(raw: Array) -> Array:
    return conclude(torch.from_numpy(raw))[0][:, 0].numpy()


class Concluding(nn.Module):
    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net = net

    def forward(self, *pictures: Tensor) -> tuple[Tensor, ...]:
        return conclude(self.net(*pictures))
