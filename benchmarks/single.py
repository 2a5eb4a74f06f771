"""One request at a time, on one thread, beside the peers."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import inputs, peers
from benchmarks.timing import Times, print_table, race
from liveness import Checker, Settings
from liveness.checks.approach import KeyFrames
from liveness.checks.observe import Observation
from liveness.stopwatch import Stopwatch


def run(weights: Path, seconds: float) -> None:
    headings = ["Case", "Ours, ms (median / p95)", "Against", "Its time", "Ours as a share of it"]
    rows = (
        (case, ours, name, other, f"{ours.median / other.median:.2f}")
        for case, ours, name, other in _cases(weights, seconds)
    )
    print_table("One thread, in Python", headings, rows)


def _cases(weights: Path, seconds: float) -> Iterator[tuple[str, Times, str, Times]]:
    fast, accurate = (Checker(Settings(profile=profile)) for profile in ("fast", "accurate"))
    small, large = (inputs.still(name).read_bytes() for name in ("480p", "12 MP"))
    times = race(
        {
            "fast": partial(fast.check_frame, small),
            "accurate": partial(accurate.check_frame, small),
            "peer": peers.minifasnet(weights, small),
            "large": partial(fast.check_frame, large),
            "decode": peers.scaled_decode(large),
        },
        2 * seconds,
    )
    for profile in ("fast", "accurate"):
        yield f"`{profile}`, 640x480 JPEG", times[profile], "MiniFASNet pipeline", times["peer"]
    yield "`fast`, 12 MP JPEG", times["large"], "Scaled decode and a small check", _sum(times["decode"], times["fast"])

    keys = KeyFrames(*fast.judge_clip(inputs.clip("480p, 2 s").read_bytes()).scored)

    def from_key_frames(checker: Checker) -> object:
        unmeasured = KeyFrames(*(Observation(seen.frame, seen.face, seen.index) for seen in keys))
        return checker.models.cooperative.judge(unmeasured, "balanced", Stopwatch())

    judged = race(
        {
            "ours": partial(from_key_frames, fast),
            "accurate": partial(from_key_frames, accurate),
            "paper": peers.cooperative_paper(),
        },
        seconds,
    )
    for profile, name in (("fast", "ours"), ("accurate", "accurate")):
        yield f"`{profile}`, key frames to verdict", judged[name], "The paper's models in PyTorch", judged["paper"]
    for name in inputs.CLIPS:
        clip = inputs.clip(name).read_bytes()
        times = race({"ours": partial(fast.check_clip, clip), "decode": peers.bare_decode(clip)}, seconds)
        yield (
            f"`fast`, clip, {name}",
            times["ours"],
            "Bare decoding and the key frames",
            _sum(times["decode"], judged["ours"]),
        )


def _sum(a: Times, b: Times) -> Times:
    return Times(a.median + b.median, a.p95 + b.p95)
