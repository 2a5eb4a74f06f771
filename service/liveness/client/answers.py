"""Reading a server's answer, whichever interface carried it."""

from typing import Any

from liveness.verdict import CooperativeVerdict, Outcome, PairVerdict, Verdict

Answer = Verdict | Outcome
"""A key gets a `Verdict`. A session's token gets an `Outcome`, which has no score."""


def read_answer(fields: dict[str, Any]) -> Answer:
    if "attempts_left" in fields:
        return Outcome.model_validate(fields)
    cooperative = fields["model"]["name"] == "cooperative"
    kind = CooperativeVerdict if cooperative else PairVerdict if "appearance" in fields else Verdict
    return kind.model_validate({"score": None, "face": None, **fields})
