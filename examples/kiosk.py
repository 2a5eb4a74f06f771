"""A door's kiosk. It holds no key. Run it with `python kiosk.py BADGE`."""

import argparse

import httpx

from liveness import Decision, Outcome
from liveness.client import KioskClient, open_source

parser = argparse.ArgumentParser()
parser.add_argument("badge")
parser.add_argument("--source", default="0", help="a camera's index, a video file or a URL")
parser.add_argument("--passive", action="store_true", help="for a person who cannot lean in")
parser.add_argument("--backend", default="http://127.0.0.1:9000")
parser.add_argument("--target", default="127.0.0.1:50051")
given = parser.parse_args()

with httpx.Client(base_url=given.backend) as backend:
    choices = {"badge": given.badge, "can_lean_in": not given.passive}
    entry = backend.post("/entries", params=choices).raise_for_status().json()
    kiosk = KioskClient(given.target, entry["token"])
    while True:
        outcome = kiosk.stream(open_source(given.source), on_guidance=lambda guidance: print(guidance.hint))
        if not (isinstance(outcome, Outcome) and outcome.decision == Decision.RETRY and outcome.attempts_left):
            break
        print("Try again:", *outcome.reasons)
    print(backend.post(f"/entries/{entry['id']}").raise_for_status().text)
