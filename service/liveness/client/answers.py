"""Reading a server's answer, whichever interface carried it."""

from typing import Any

from liveness.verdict import Answer, CooperativeVerdict, Outcome, PairVerdict, Verdict


def read_answer(fields: dict[str, Any]) -> Answer:
    if "attempts_left" in fields:
        return Outcome.model_validate(fields)
    cooperative = fields["model"]["name"] == "cooperative"
    kind = CooperativeVerdict if cooperative else PairVerdict if "appearance" in fields else Verdict
    return kind.model_validate({"score": None, "face": None, **fields})
