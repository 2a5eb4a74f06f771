import numpy as np
import pytest
import torch

from liveness_training.loop import Schedule, fit
from liveness_training.passive.networks import Encoder


def run_line(folder, schedule, stop_at=None, dev_loss=None):
    torch.manual_seed(0)
    model, steps = torch.nn.Linear(3, 1), []

    def batch(rng, size):
        steps.append(size)
        if len(steps) == stop_at:
            raise KeyboardInterrupt
        return (torch.from_numpy(rng.standard_normal((size, 3), np.float32)),)

    fit(model, batch, lambda net, rows: (net(rows[0]).float() - 1).square().mean(), schedule, folder, dev_loss)
    return model.weight.tolist(), len(steps)


def test_a_resumed_run_ends_exactly_where_a_whole_one_does(tmp_path):
    schedule = Schedule(150, 4, 0.01)
    with pytest.raises(KeyboardInterrupt):
        run_line(tmp_path / "cut", schedule, stop_at=120)
    assert run_line(tmp_path / "cut", schedule) == (run_line(tmp_path / "whole", schedule)[0], 50)


def test_early_stopping_keeps_the_best_epoch(tmp_path):
    losses, weights = iter([3, 1, 2, 2, 0]), []

    def dev_loss(model):
        weights.append(model.weight.tolist())
        return next(losses)

    assert run_line(tmp_path, Schedule(100, 4, 0.01, epoch_steps=5, patience=2), dev_loss=dev_loss) == (weights[1], 20)


def test_frozen_layers_stay_frozen_with_their_statistics(tmp_path):
    encoder = Encoder(pretrained=False)
    before = {name: value.clone() for name, value in encoder.state_dict().items()}

    def batch(rng, size):
        return (torch.from_numpy(rng.integers(256, size=(size, 32, 32, 3), dtype=np.uint8)),)

    fit(encoder, batch, lambda net, rows: net(rows[0]).float().square().mean(), Schedule(3, 4, 0.01), tmp_path)
    moved = {name.split(".")[0] for name, value in encoder.state_dict().items() if not value.equal(before[name])}
    assert moved == {"late"}
