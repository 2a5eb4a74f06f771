"""Pretrained backbones, and the input normalisation that they expect."""

from typing import Any

import timm
import torch
from torch import Tensor, nn

MOBILENET_SMALL = "mobilenetv3_small_100.lamb_in1k"
MOBILENET_LARGE = "mobilenetv3_large_100.ra_in1k"
RESNET18 = "resnet18.a1_in1k"
DINOV2_SMALL = "vit_small_patch14_dinov2.lvd142m"
CONVNEXT_TINY = "convnext_tiny.fb_in22k_ft_in1k"


def backbone(name: str, *, pretrained: bool, **options: Any) -> Any:
    """Wide depthwise filters keep their pretrained values: on a CPU their gradients take half of a step."""
    net = timm.create_model(name, pretrained=pretrained, num_classes=0, **options)
    for layer in net.modules():
        if type(layer) is nn.Conv2d and layer.groups > 1:
            layer.requires_grad_(layer.kernel_size[0] <= 3)
            if layer.stride[0] > 1:
                layer.__class__ = _FullPrecisionConv
    return net


class _FullPrecisionConv(nn.Conv2d):
    """CPUs have no fast bfloat16 gradient for a strided depthwise convolution."""

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(x.float()).to(x.dtype)


class Normalise(nn.Module):
    """(n, height, width, 3) uint8 RGB to (n, 3, height, width) float with ImageNet's statistics."""

    mean: Tensor
    gain: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor([0.485, 0.456, 0.406])[:, None, None], False)
        self.register_buffer("gain", 1 / (255 * torch.tensor([0.229, 0.224, 0.225]))[:, None, None], False)

    def forward(self, image: Tensor) -> Tensor:
        return (image.float().permute(0, 3, 1, 2) - self.mean) * self.gain


def conv_block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
