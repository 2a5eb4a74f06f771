"""An evaluation as one HTML file that loads nothing."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import numpy as np

from liveness.evaluation.charts import det_curves, histograms
from liveness.evaluation.rates import MIN_SOURCES, Estimate, Evaluation, Rates, split_by
from liveness.evaluation.trials import Trial

WORST = 12
STYLE = """
body { max-width: 1080px; margin: 32px auto; padding: 0 16px; color: #0f172a; font: 15px/1.45 system-ui, sans-serif }
h2 { margin-top: 1.8em } h3 { margin: 0 } p, small { color: #526071 } small { display: block; white-space: nowrap }
div { overflow-x: auto } table { min-width: 50%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 5px 22px 5px 0; border-bottom: 1px solid #dde2e8; text-align: left }
section { display: flex; flex-wrap: wrap; gap: 24px; margin-top: 32px }
figure { flex: 1 1 380px; max-width: 540px; margin: 0 }
text { font-size: 12px; text-anchor: middle; fill: #526071 } figcaption { text-align: center } span { margin: 0 8px }
i { display: inline-block; width: 11px; height: 11px; margin-right: 5px; border-radius: 2px } img { display: block }
"""
METHOD = f"""A retry or an unreadable file does not pass. APCER is the share of attacks that pass, for the worst attack
type. BPCER is the share of live files that do not. ACER is their mean, and HTER pools all attacks instead. EER and AUC
use scores alone, with 0 where nothing was scored. Ranges are 95% intervals. They treat files as independent, except
those of EER and AUC over {MIN_SOURCES} or more sources, which resample whole sources."""


def render_report(title: str, setup: str, trials: Sequence[Trial], evaluation: Evaluation) -> str:
    by_type = [[escape(kind), _cell(rate)] for kind, rate in evaluation.overall.apcer_by_type.items()]
    scored = sorted((trial for trial in trials if trial.verdict), key=lambda trial: trial.score)
    sections = {
        "Error rates": _rates({"All": evaluation.overall}) + f"<p>{METHOD}</p>" + _charts(trials),
        "By attack type": _table(["Type", "APCER"], by_type),
        "By source": _rates(evaluation.by_source),
        "By group": _rates(evaluation.by_group),
        "Attacks that passed, worst first": _errors([t for t in reversed(scored) if t.passed and not t.item.live]),
        "Live files that did not pass, worst first": _errors([t for t in scored if t.item.live and not t.passed]),
        "Unreadable files": _table(
            ["File", "Cause"], [[escape(str(t.item.path)), escape(t.error)] for t in trials if not t.verdict]
        ),
    }
    body = "".join(f"<h2>{heading}</h2>{content}" for heading, content in sections.items() if content)
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>{escape(title)}</title><style>{STYLE}</style><h1>{escape(title)}</h1><p>{escape(setup)}</p>{body}</html>"
    )


def _charts(trials: Sequence[Trial]) -> str:
    live, attacks = np.array([t.score for t in trials if t.item.live]), [t for t in trials if not t.item.live]
    kinds = {
        kind: np.array([t.score for t in own]) for kind, own in split_by(attacks, lambda t: t.item.attack_kind).items()
    }
    pooled = np.array([trial.score for trial in attacks])
    curves = (
        det_curves(live, {"all attacks": pooled, **(kinds if len(kinds) > 1 else {})}) if len(live) and kinds else ""
    )
    thresholds = {trial.verdict.threshold for trial in trials if trial.verdict}
    return f"<section>{curves}{histograms({'live': live, 'attack': pooled}, sorted(thresholds))}</section>"


def _rates(slices: Mapping[str, Rates]) -> str:
    rows = [
        [
            escape(name),
            str(rates.live),
            str(rates.attacks),
            *map(_cell, (rates.apcer, rates.bpcer, rates.acer, rates.hter, rates.eer)),
            _cell(rates.auc, ".3f"),
            _cell(rates.retry_rate),
        ]
        for name, rates in slices.items()
    ]
    return _table(["", "Live", "Attacks", "APCER", "BPCER", "ACER", "HTER", "EER", "AUC", "Retries"], rows)


def _errors(trials: Sequence[Trial]) -> str:
    rows = []
    for trial in trials[:WORST]:
        picture = base64.b64encode(trial.thumbnail or b"").decode()
        reasons = ", ".join(trial.verdict.reasons) if trial.verdict else ""
        face = f'<img alt="The judged face" src="data:image/jpeg;base64,{picture}">' if picture else ""
        rows.append([escape(str(trial.item.path)), f"{trial.score:.3f}", trial.decision, reasons, face])
    more = f"<p>And {len(trials) - WORST} more.</p>" if len(trials) > WORST else ""
    return _table(["File", "Score", "Decision", "Reasons", ""], rows) + more


def _cell(rate: Estimate | float | None, spec: str = ".1%") -> str:
    if isinstance(rate, Estimate):
        return f"{rate.value:{spec}}<small>{rate.low:{spec}} to {rate.high:{spec}}</small>"
    return "&ndash;" if rate is None else f"{rate:{spec}}"


def _table(headings: Iterable[str], rows: Sequence[Sequence[str]]) -> str:
    """Cells are HTML."""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<div><table><tr>{head}</tr>{body}</table></div>" if rows else ""
