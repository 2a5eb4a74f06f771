"""The geometry model alone, on simulated approaches whose people, rooms and head shapes it never trained on."""

from collections.abc import Iterator

import numpy as np

from liveness import Checker
from liveness.flow.engines import build_flow_engine
from liveness.flow.parallax import MIN_MATCH, measure_parallax, registered_crops
from liveness.metrics import area_under_curve
from liveness_training.cooperative.samples import filmed
from liveness_training.data.annotate import Annotated
from liveness_training.data.corpus import Corpus, read_image
from liveness_training.simulate.approach import HEAD, KINDS, render_approach
from liveness_training.simulate.heads import read_heads
from liveness_training.simulate.scenery import Scenery
from liveness_training.simulate.subjects import Pool

RENDERS = 150
"""Of each kind, rigid and again wobbling."""


def measure_renders(checker: Checker, corpus: Corpus, split: str, seed: int) -> Iterator[tuple[str, str]]:
    """A render that the service would answer with `retry` is drawn again."""
    scans = [head for head in read_heads(corpus.root / "heads", checker.detector) if head.scanned]
    people, rooms = Pool(list(_frontal(checker, corpus, split))), Scenery(corpus.backgrounds(held_out=True))
    if not (scans and people):
        raise ValueError(f"This needs head scans in `heads`, and frontal live stills in the `{split}` split.")
    backend, rng = checker.models.backend, np.random.default_rng(seed)
    flow = build_flow_engine(checker.models.flow, backend)

    def logit(kind: str, wobble_share: float) -> float:
        while True:
            head = scans[rng.integers(len(scans))]
            frames = render_approach(people.draw(rng), kind, (0, 1), rng, rooms, head=head, wobble_share=wobble_share)
            if len(pair := filmed(frames, rng, checker.detector)) == 2:
                parallax = measure_parallax(*registered_crops(*pair), flow)
                if parallax.match >= MIN_MATCH:
                    return float(backend.run("cooperative", {"residual": parallax.residual[None]})["logit"].item())

    for name, wobble_share in (("Rigid", 0), ("Wobbling", 1)):
        logits = {kind: np.array([logit(kind, wobble_share) for _ in range(RENDERS)]) for kind in KINDS}
        heads = logits.pop(HEAD)
        yield from ((f"{name}, {kind}", f"AUC {area_under_curve(heads, own):.3f}") for kind, own in logits.items())


def _frontal(checker: Checker, corpus: Corpus, split: str) -> Iterator[Annotated]:
    for still in corpus.stills:
        if still.split == split and still.live and still.full_frame:
            faces = checker.detector.detect(read_image(still.path))
            if faces and faces[0].turn < 0.2:
                yield Annotated(still.path, still.source, split, faces, still)
