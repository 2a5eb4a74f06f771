"""Calibrated scores and operating points, from the scores of sources that a model did not train on."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from liveness.error_rates import area_under_curve, equal_error_rate, sigmoid, threshold_for
from liveness.evaluation.calibrate import pass_rates
from liveness.imaging import Array
from liveness.inference.manifest import PassRates

CLEAR_SPOOF_BPCER = 0.005
"""The share of held-out live views, dark and blurred ones among them, that may be called clear spoofs."""

SPOOF_BPCER = 0.02
"""The share of them that may be called spoofs. Others that fall short are `unsure`."""

FEW = 20

type Scored = tuple[Array, Mapping[str, Array]]
"""Logits, and a table with their `live` and `kind`."""


def operating_points(
    logits: Array,
    held: Mapping[str, Array],
    apcer: Mapping[str, float],
    poor_live: Array | None = None,
    reported: Scored | None = None,
) -> dict[str, Any]:
    """The fields of a `Thresholds`, where each point passes its share of the attacks among `held`.

    `poor_live` are the live logits that set the levels which accuse, and `reported` gives the validation table.
    Both default to these samples.
    """
    live = held["live"]
    if live.all() or not live.any():
        raise ValueError(
            "Thresholds need held-out samples of both labels. Hold out more sources, or make more samples."
        )
    fitted = LogisticRegression(class_weight="balanced").fit(logits[:, None], live)
    slope, offset = round(max(float(fitted.coef_[0, 0]), 0.05), 4), round(float(fitted.intercept_[0]), 4)

    def scored(values: Array) -> Array:
        return sigmoid(slope * values.astype(np.float64) + offset)

    points = {name: _level(threshold_for(scored(logits[~live]), share)) for name, share in apcer.items()}
    floors = np.quantile(logits[live] if poor_live is None else poor_live, [CLEAR_SPOOF_BPCER, SPOOF_BPCER])
    clear_spoof, spoof = (min(_level(floor), *points.values()) for floor in scored(floors).tolist())
    reported_logits, reported_labels = reported or (logits, held)
    return {
        "slope": slope,
        "offset": offset,
        "clear_spoof": clear_spoof,
        "spoof": spoof,
        **points,
        "validation": _validation(scored(reported_logits), reported_labels, points.values()),
    }


def _validation(scores: Array, labels: Mapping[str, Array], levels: Iterable[float]) -> PassRates:
    """Prints each kind's error rates too."""
    live, kinds = labels["live"], labels["kind"]
    attacks = {str(kind): scores[~live & (kinds == kind)] for kind in np.unique(kinds[~live])}
    for kind, own in attacks.items():
        rates = f"AUC {area_under_curve(scores[live], own):.3f}, EER {equal_error_rate(scores[live], own):.1%}"
        print(f"Held out, {len(own)} attacks of kind `{kind}`: {rates}")
    return pass_rates(scores[live], {kind: own for kind, own in attacks.items() if len(own) >= FEW}, levels)


def _level(score: float) -> float:
    return min(max(round(score + 5e-5, 4), 1e-4), 1 - 1e-4)
