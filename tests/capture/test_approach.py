import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from liveness.capture.approach import Approach, Rules, scan
from liveness.face.face import Face
from liveness.face.quality import Light
from liveness.face.sighting import Sighting
from liveness.media.frame import ArrayFrame

FRAME = ArrayFrame(np.zeros((1000, 1000, 3), np.uint8))
LANDMARKS = np.array([[-0.2, -0.1], [0.2, -0.1], [0, 0.1], [-0.15, 0.25], [0.15, 0.25]])
LOOKS = np.random.default_rng(0).standard_normal((2, 48, 48), np.float32)


def seen(size, index=0, person=0, sharpness=0.4):
    if size is None:
        return None
    observation = Sighting(FRAME, Face(500 - size / 2, 500 - size / 2, size, size, 500 + size * LANDMARKS), index)
    vars(observation).update(look=LOOKS[person], light=Light(200, 0, sharpness))
    return observation


def scanned(sizes):
    return scan([seen(size, index) for index, size in enumerate(sizes)], Rules())


def ramp(start, end, count=12):
    return np.geomspace(start, end, count).tolist()


def test_an_approach_ends_at_its_goal():
    approach = Approach(Rules())
    ended = [size for size in range(300, 470, 10) if approach.update(seen(size))]
    assert ended == [450]


def test_three_frames_count_only_if_each_is_clearly_larger():
    assert scanned([200, 245, 262]).key_frames
    assert not scanned([200, 250, 262]).key_frames


def test_growth_is_relative():
    assert scanned(ramp(100, 132)).key_frames
    assert not scanned(ramp(500, 590)).key_frames


def test_a_retreat_restarts():
    assert not scanned(ramp(300, 360) + ramp(310, 375)).key_frames


def test_a_lost_face_restarts_but_a_blink_of_the_detector_does_not():
    assert not scanned(ramp(300, 350) + [None] * 8 + ramp(350, 410)).key_frames
    assert scanned(ramp(300, 350) + [None] * 2 + ramp(350, 410)).key_frames


def test_a_walk_up_from_afar_starts_where_the_face_is_large_enough():
    assert scanned(ramp(30, 110, 40)).key_frames.first.face.size >= 60


def test_a_change_of_face_is_remembered_across_a_gap():
    observations = [*map(seen, ramp(300, 460)), *[None] * 20, seen(300, person=1)]
    assert scan(observations, Rules()).face_changed


def test_the_sharper_frame_is_chosen():
    sizes = ramp(300, 440, 13)
    observations = [seen(size, index, sharpness=0.1 if index == 12 else 0.4) for index, size in enumerate(sizes)]
    assert scan(observations, Rules()).key_frames.last.index == 11


steps = st.lists(st.one_of(st.none(), st.floats(0.85, 1.2), st.floats(1, 1.08)), max_size=120)


@settings(derandomize=True, deadline=None)
@given(steps)
def test_key_frames_always_grow_in_order(factors):
    size, sizes = 200.0, []
    for factor in factors:
        size = min(900, size * (factor or 1))
        sizes.append(factor and size)
    if frames := scanned(sizes).key_frames:
        assert frames.first.index < frames.middle.index < frames.last.index
        assert frames.first.face.size < frames.middle.face.size < frames.last.face.size
        assert frames.growth >= 1.2


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(100, 900), max_size=60))
def test_a_face_that_never_grows_never_qualifies(sizes):
    assert scanned(sorted(sizes, reverse=True)).key_frames is None
