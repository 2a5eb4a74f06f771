"""The training loop that every model shares: seeded, resumable, with weight averaging."""

import json
import math
import subprocess
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from rich.progress import Progress
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

CHECKPOINT_VERSION = 1
CHECKPOINT_EVERY = 100

Batch = tuple[Tensor, ...]
Parts = dict[str, nn.Module | torch.optim.Optimizer]


@dataclass(frozen=True)
class Schedule:
    """With `epoch_steps`, the rate is fixed, and training stops after `patience` epochs that bring no gain."""

    steps: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.02
    seed: int = 0
    epoch_steps: int = 0
    patience: int = 0

    def rate_at(self, step: int) -> float:
        """Otherwise there is a short linear warm-up, then a cosine to nothing."""
        if self.epoch_steps:
            return self.learning_rate
        warm_up = min(1.0, (step + 1) / (0.03 * self.steps))
        return self.learning_rate * warm_up * (1 + math.cos(math.pi * step / self.steps)) / 2


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fit(
    model: nn.Module,
    make_batch: Callable[[np.random.Generator, int], Batch],
    loss_of: Callable[[nn.Module, Batch], Tensor],
    schedule: Schedule,
    run: Path,
    dev_loss: Callable[[nn.Module], float] | None = None,
) -> None:
    """Train `model` in place, and leave it on the CPU, ready to export.

    It ends with its averaged weights or, given `dev_loss`, with its best epoch's. Each step's batch depends only
    on the seed and the step, so a resumed run continues exactly.
    """
    device = training_device()
    mixed = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    blend = get_ema_multi_avg_fn(1 - 1 / max(2, schedule.steps / 15))  # type: ignore[no-untyped-call]
    kept = AveragedModel(model, multi_avg_fn=blend, use_buffers=True)
    trained = [p for p in model.parameters() if p.requires_grad]
    groups = [
        {"params": [p for p in trained if p.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [p for p in trained if p.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    parts: Parts = {"model": model, "average": kept, "optimiser": optimiser}
    first, history = _resume(run, schedule, parts)
    losses = []
    model.train()
    with Progress() as progress:
        task = progress.add_task(run.name, total=schedule.steps, completed=first)
        for step in range(first, schedule.steps):
            if history and len(history) - 1 - np.argmin(history) >= schedule.patience:
                break
            torch.manual_seed(schedule.seed * 1_000_003 + step)
            batch = make_batch(np.random.default_rng([schedule.seed, step]), schedule.batch_size)
            for group in optimiser.param_groups:
                group["lr"] = schedule.rate_at(step)
            with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
                loss = loss_of(model, tuple(tensor.to(device) for tensor in batch))
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(trained, 5.0, foreach=True)
            optimiser.step()
            if not dev_loss:
                kept.update_parameters(model)
            losses.append(loss.item())
            progress.advance(task)
            if (step + 1) % (schedule.epoch_steps or CHECKPOINT_EVERY) and step + 1 < schedule.steps:
                continue
            if dev_loss:
                history.append(dev_loss(model))
                model.train()
                if history[-1] <= min(history):
                    kept.module.load_state_dict(model.state_dict())
            _save(run, step + 1, history, parts)
            progress.print(f"step {step + 1} of {schedule.steps}: loss {np.mean(losses):.4f}")
            losses.clear()
    model.load_state_dict(kept.module.state_dict())
    model.cpu().eval()


def _save(run: Path, step: int, history: list[float], parts: Parts) -> None:
    state = {name: part.state_dict() for name, part in parts.items()}
    torch.save({"format_version": CHECKPOINT_VERSION, "step": step, "dev_losses": history, **state}, run / "partial.pt")
    (run / "partial.pt").replace(run / "checkpoint.pt")


def _resume(run: Path, schedule: Schedule, parts: Parts) -> tuple[int, list[float]]:
    """Load the run's checkpoint, or start its record. Returns the next step, and each epoch's dev loss."""
    record = run / "config.json"
    if not (run / "checkpoint.pt").exists():
        run.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps({"schedule": asdict(schedule), "commit": _commit()}, indent=2))
        return 0, []
    saved = json.loads(record.read_text())["schedule"]
    if saved != asdict(schedule):
        raise ValueError(f"{run} was started with {saved}. Use the same settings, or another work folder.")
    state = torch.load(run / "checkpoint.pt", map_location="cpu")
    if state["format_version"] != CHECKPOINT_VERSION:
        raise ValueError(f"{run} has checkpoint format {state['format_version']}; expected {CHECKPOINT_VERSION}")
    for name, part in parts.items():
        part.load_state_dict(state[name])
    return state["step"], state["dev_losses"]


def _commit() -> str | None:
    try:
        found = subprocess.run(["git", "rev-parse", "HEAD"], cwd=Path(__file__).parent, capture_output=True)
    except FileNotFoundError:
        return None
    return found.stdout.decode().strip() if found.returncode == 0 else None
