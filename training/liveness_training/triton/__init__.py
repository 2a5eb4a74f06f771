"""Triton model repositories. Nothing here needs torch."""

from typing import Literal

Hardware = Literal["cpu", "gpu", "jetson"]
