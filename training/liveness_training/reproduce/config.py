"""The named settings of a reproduction."""

from dataclasses import dataclass
from typing import Literal

ConfigName = Literal["paper", "short", "miniature"]
EngineName = Literal["unimatch", "raft", "dis"]


@dataclass(frozen=True)
class Config:
    """`quick` keeps the early layers' ImageNet filters. `renders` is how many approaches a corpus gets added."""

    passive_size: int
    passive_flow: EngineName
    cooperative_size: int
    cooperative_flow: EngineName
    epochs: int
    patience: int
    runs: int
    pairs_a_clip: int
    renders: int
    batch_size: int = 16
    learning_rate: float = 1e-4
    quick: bool = False
    pretrained: bool = True


CONFIGS: dict[ConfigName, Config] = {
    "paper": Config(224, "unimatch", 256, "raft", epochs=100, patience=20, runs=3, pairs_a_clip=8, renders=10_000),
    "short": Config(
        128,
        "raft",
        64,
        "dis",
        epochs=7,
        patience=4,
        runs=3,
        pairs_a_clip=3,
        renders=800,
        learning_rate=3e-4,
        quick=True,
    ),
    "miniature": Config(
        32, "dis", 32, "dis", epochs=1, patience=1, runs=1, pairs_a_clip=1, renders=0, batch_size=4, pretrained=False
    ),
}
