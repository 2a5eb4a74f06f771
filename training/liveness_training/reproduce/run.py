"""One reproduction, from a data set to `tables.md`."""

import json
from dataclasses import asdict
from pathlib import Path

from liveness import Checker
from liveness_training.data.benchmarks import Dataset
from liveness_training.project import Project
from liveness_training.reproduce.approach_samples import ApproachSamples
from liveness_training.reproduce.common import with_dev_split
from liveness_training.reproduce.config import Config
from liveness_training.reproduce.cooperative import reproduce_cooperative
from liveness_training.reproduce.engines import build_engine
from liveness_training.reproduce.passive import reproduce_passive


def reproduce(
    paper: str, dataset: Dataset, config: Config, raft: Path | None, work: Path, seed: int, corpus: Project | None
) -> Path:
    """`corpus` gives the people and rooms of rendered approaches."""
    _record(work, {"format_version": 1, **asdict(config), "files": len(dataset.items), "seed": seed})
    if paper == "passive":
        tables = reproduce_passive(dataset, build_engine(config.passive_flow, raft), config, work, seed)
    else:
        engine, items = build_engine(config.cooperative_flow, raft), with_dev_split(dataset.items)
        maker = ApproachSamples(Checker().detector, engine, config.cooperative_size, work / "samples")
        approaches = [
            *maker.real(items),
            *(maker.rendered(corpus, config.renders) if corpus and config.renders else ()),
        ]
        tables = reproduce_cooperative(approaches, list(maker.stills(items)), config, work, seed)
    skipped = f"\nListed by the protocol, absent and skipped: {', '.join(dataset.missing)}\n" if dataset.missing else ""
    (work / "tables.md").write_text(tables + skipped, encoding="utf-8")
    return work / "tables.md"


def _record(work: Path, settings: dict[str, object]) -> None:
    work.mkdir(parents=True, exist_ok=True)
    file = work / "config.json"
    if file.exists() and json.loads(file.read_text()) != settings:
        raise ValueError(f"{work} was started with other settings; see {file}. Use those, or another --work.")
    file.write_text(json.dumps(settings, indent=2))
