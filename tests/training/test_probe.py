import numpy as np

from liveness.error_rates import area_under_curve
from liveness_training.passive.features import SCENE_WIDTH
from liveness_training.passive.probe import judge_by_folds


def test_a_cue_of_one_camera_alone_never_helps_its_own_rows():
    rng, sources = np.random.default_rng(0), np.repeat(["a", "b_live", "b_replay", "portraits"], 200)
    live, features = rng.random(len(sources)) < 0.5, rng.normal(size=(len(sources), SCENE_WIDTH + 8))
    for place, family in enumerate(("a", "b", "portraits")):
        features[live & np.strings.startswith(sources, family), 1000 * place : 1000 * (place + 1)] += 3
        features[~live & np.strings.startswith(sources, family), 1000 * place : 1000 * (place + 1)] -= 3
    kinds = np.where(sources == "portraits", "screen", "real")
    bank = {"features": features.astype(np.float16), "live": live, "source": sources, "kind": kinds}
    bank["situation"] = np.full(len(live), "")
    ((logits, unseen),) = judge_by_folds(bank, np.zeros((0, features.shape[1])), bank)

    def gap(rows):
        return logits[rows & live, 1].mean() - logits[rows & ~live, 1].mean()

    assert unseen.tolist() == (sources != "portraits").tolist()
    assert area_under_curve(logits[~unseen & live, 1], logits[~unseen & ~live, 1]) > 0.99
    assert all(abs(gap(sources == name)) < gap(~unseen) / 4 for name in ("a", "b_live", "b_replay"))
