"""Labelled stills and clips, from a CSV manifest or from `live` and `attack` folders."""

from dataclasses import dataclass
from pathlib import Path

from liveness.errors import BadRequest
from liveness.evaluation.table import Row, read_table

LABELS = {"live": True, "real": True, "attack": False, "spoof": False}
STILL_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".heic", ".avif", ".bmp"}
CLIP_SUFFIXES = {".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi"}
UNSPECIFIED = "unspecified"


@dataclass(frozen=True)
class Labelled:
    """A still or a clip from a real camera. `box` is the labelled face: x, y, width, height."""

    path: Path
    live: bool
    attack_kind: str = ""
    source: str = ""
    split: str = ""
    group: str = ""
    next_path: Path | None = None
    full_frame: bool = True
    approach: bool = True
    box: tuple[float, ...] | None = None

    @property
    def is_clip(self) -> bool:
        return self.path.suffix.lower() in CLIP_SUFFIXES


def read_labels(path: Path) -> list[Labelled]:
    found = _from_folders(path) if path.is_dir() else _from_table(path)
    if not found:
        raise BadRequest(f"{path} holds no labelled file. Give a CSV, or a folder with `live` and `attack` in it.")
    return found


def _from_table(path: Path) -> list[Labelled]:
    found: dict[Path, Labelled] = {}
    for row in read_table(path, ["path", "label"]):
        item = _labelled(row)
        # A file listed twice is one sample. Counting both would narrow every interval.
        if found.setdefault(item.path.resolve(), item).live != item.live:
            raise row.fault(f"{row['path']} is labelled both live and attack.")
    return list(found.values())


def _labelled(row: Row) -> Labelled:
    if row["label"].lower() not in LABELS:
        raise row.fault(f"the label is {row['label']!r}. Write live or attack.")
    for column in ("path", "next_path") if row["next_path"] else ("path",):
        if not row.path(column).is_file():
            raise row.fault(f"there is no file at {row.path(column)}. Paths are relative to the manifest.")
    try:
        box = tuple(float(row[f"face_{key}"].replace(",", ".")) for key in "xywh") if row["face_x"] else None
    except ValueError:
        raise row.fault("face_x, face_y, face_w and face_h must all be numbers.") from None
    live = LABELS[row["label"].lower()]
    return Labelled(
        row.path("path"),
        live,
        attack_kind="" if live else row["attack_kind"].lower() or UNSPECIFIED,
        source=row["source"],
        split=row["split"].lower(),
        group=row["group"],
        next_path=row.path("next_path") if row["next_path"] else None,
        full_frame=row["full_frame"].lower() not in ("0", "0.0", "false"),
        approach=row["motion"].lower() in ("", "approach"),
        box=box,
    )


def _from_folders(root: Path) -> list[Labelled]:
    """`[SPLIT/]live/...` and `[SPLIT/]attack/[KIND/]...`."""
    found = []
    for path in sorted(root.rglob("*")):
        *folders, name = (part.lower() for part in path.relative_to(root).parts)
        at = next((index for index, folder in enumerate(folders) if folder in LABELS), None)
        if at is not None and not name.startswith(".") and path.suffix.lower() in STILL_SUFFIXES | CLIP_SUFFIXES:
            live = LABELS[folders[at]]
            kind = "" if live else (*folders[at + 1 :], UNSPECIFIED)[0]
            found.append(Labelled(path, live, kind, split=folders[0] if at else ""))
    return found
