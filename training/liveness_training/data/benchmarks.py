"""Readers for the public benchmarks, each with its official protocol. Users bring their own copies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from liveness.evaluation.labels import CLIP_SUFFIXES, Labelled, read_labels
from liveness_training.data.corpus import Corpus

DatasetName = Literal["corpus", "labels", "replay-attack", "replay-mobile", "rose-youtu", "oulu-npu", "siw-mv2"]

REPLAY_SPLITS = {"train": "train", "devel": "dev", "test": "test"}
OULU_KINDS = {"1": "", "2": "print", "3": "print", "4": "replay", "5": "replay"}
ROSE_KINDS = {"G": "", "P": "print", "V": "replay", "M": "mask"}
ROSE_SUBJECTS = {"train": [*range(2, 8), *range(9, 13)], "test": [*range(13, 19), *range(20, 24)]}


@dataclass(frozen=True)
class Dataset:
    """`missing` holds what a protocol lists and the copy lacks. A `portrait` set stores some frames sideways."""

    items: list[Labelled]
    missing: list[str] = field(default_factory=list)
    portrait: bool = False


def read_dataset(name: DatasetName, root: Path, protocol: str = "1") -> Dataset:
    """`protocol` is OULU-NPU's: 1, 2, or a fold such as 3_1."""
    readers: dict[str, Callable[[], Dataset]] = {
        "corpus": lambda: Dataset([item for item in (*Corpus(root).stills, *Corpus(root).clips) if item.full_frame]),
        "labels": lambda: Dataset(read_labels(root)),
        "replay-attack": lambda: Dataset(list(_replay(root, kind_at=1))),
        "replay-mobile": lambda: Dataset(list(_replay(root, kind_at=3)), portrait=True),
        "rose-youtu": lambda: Dataset(list(_rose_youtu(root))),
        "oulu-npu": lambda: _oulu_npu(root, protocol),
        "siw-mv2": lambda: _siw_mv2(root),
    }
    dataset = readers[name]()
    for split in ("train", "test"):
        if {item.live for item in dataset.items if item.split == split} != {True, False}:
            raise ValueError(f"Read as {name}, {root} lacks live or attack files in its `{split}` split.")
    return dataset


def _videos(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.suffix.lower() in CLIP_SUFFIXES)
    return sorted(path for path in found if not path.name.startswith("."))


def _replay(root: Path, kind_at: int) -> Iterator[Labelled]:
    for folder, split in REPLAY_SPLITS.items():
        for label in ("real", "attack"):
            for path in _videos(root / folder / label):
                words = path.stem.split("_")
                client = next((word for word in words if word.startswith("client")), "")
                yield Labelled(path, label == "real", "" if label == "real" else words[kind_at], client, split)


def _rose_youtu(root: Path) -> Iterator[Labelled]:
    for split, subjects in ROSE_SUBJECTS.items():
        for subject in map(str, subjects):
            for path in _videos(root / subject):
                if path.name[0] not in ROSE_KINDS:
                    raise ValueError(f"{path} does not begin with one of ROSE-Youtu's labels.")
                yield Labelled(path, path.name[0] == "G", ROSE_KINDS[path.name[0]], subject, split)


def _oulu_npu(root: Path, protocol: str) -> Dataset:
    number, _, fold = protocol.partition("_")
    dataset = Dataset([])
    for split in ("Train", "Dev", "Test"):
        listing = root / "Protocols" / f"Protocol_{number}" / f"{split}{'_' * bool(fold)}{fold}.txt"
        for line in listing.read_text(encoding="utf-8-sig").split():
            sign, stem = line.split(",")
            _, _, user, kind = stem.split("_")
            if (path := root / f"{split}_files" / f"{stem}.avi").is_file():
                dataset.items.append(Labelled(path, sign.startswith("+"), OULU_KINDS[kind], user, split.lower()))
            else:
                dataset.missing.append(stem)
    return dataset


def _siw_mv2(root: Path) -> Dataset:
    dataset = Dataset([])
    for listed, folder in (("live", "Live"), ("all", "Spoof")):
        videos = {path.stem: path for path in _videos(root / folder)}
        for split in ("train", "test"):
            name = f"{split}list_{listed}.txt"
            listing = next(root.rglob(name), root / name)
            for stem in dict.fromkeys(Path(line).stem for line in listing.read_text(encoding="utf-8-sig").split()):
                if path := videos.get(stem):
                    kind = path.relative_to(root / folder).parts[0].lower() if folder == "Spoof" else ""
                    dataset.items.append(Labelled(path, folder == "Live", kind, stem, split))
                else:
                    dataset.missing.append(stem)
    return dataset
