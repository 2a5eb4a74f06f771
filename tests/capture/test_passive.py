from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from helpers.media import MISSES_THE_PHONE, close_up, on_a_phone, plain_spoof, save
from liveness import Checker, Decision, LivenessError, Reason, Settings
from liveness.render.samples import portrait


def beside(share):
    """The portrait, with a second one of this relative size to its right."""
    frame = close_up(0.4, (-14, 0))
    frame[:, 340:] = close_up(0.4 * share, (17 / share, 0))[:, 340:]
    return frame


def shaped(width, height):
    columns = min(640, 480 * width // height)
    rows = columns * height // width
    frame = close_up(0.35)[240 - rows // 2 : 240 + rows // 2, 320 - columns // 2 : 320 + columns // 2]
    return save(cv2.resize(frame, (width, height)), quality=92)


@pytest.mark.parametrize("profile", ["fast", "accurate"])
def test_the_portrait_is_live_and_the_same_on_a_screen_is_a_spoof(still, profile):
    checker = Checker(Settings(profile=profile))
    verdict = checker.check_frame(still)
    assert (verdict.decision, verdict.reasons) == (Decision.LIVE, [])
    assert verdict.face.model_dump() == pytest.approx({"x": 178, "y": 63, "width": 92, "height": 114}, abs=14)
    assert checker.check_frame(plain_spoof()).decision == Decision.SPOOF


@pytest.mark.parametrize("profile", ["fast", pytest.param("accurate", marks=MISSES_THE_PHONE)])
def test_a_phone_with_no_moire_is_a_spoof(profile):
    assert Checker(Settings(profile=profile)).check_frame(on_a_phone()).decision == Decision.SPOOF


@pytest.mark.parametrize("shape", [(480, 640, 3), (1, 1, 3), (2, 3000, 3)])
def test_no_face_is_a_retry_without_a_score(checker, shape):
    verdict = checker.check_frame(np.full(shape, 128, np.uint8))
    assert (verdict.decision, verdict.reasons, verdict.score, verdict.face) == ("retry", ["no_face"], None, None)


@pytest.mark.parametrize(
    ("reason", "make"),
    [
        (Reason.TOO_DARK, lambda: close_up() // 7),
        (Reason.TOO_BRIGHT, lambda: cv2.convertScaleAbs(close_up(), alpha=1.7)),
        (Reason.BLURRY, lambda: cv2.GaussianBlur(close_up(), (0, 0), 7)),
        (Reason.FACE_TOO_SMALL, lambda: cv2.resize(portrait(), (200, 200), interpolation=cv2.INTER_AREA)),
        (Reason.FACE_CUT_OFF, lambda: close_up()[:, 285:]),
        (Reason.MULTIPLE_FACES, lambda: beside(0.7)),
    ],
)
def test_a_poor_capture_gives_its_reason_and_a_score_but_no_pass(checker, reason, make):
    verdict = checker.check_frame(make())
    assert reason in verdict.reasons
    assert verdict.score is not None
    assert verdict.decision != Decision.LIVE


@pytest.mark.parametrize("spoil", [lambda p: p // 7, lambda p: cv2.GaussianBlur(p, (0, 0), 4)], ids=["dark", "blurred"])
def test_a_poor_live_capture_is_a_retry_not_a_spoof(checker, spoil):
    assert checker.check_frame(spoil(portrait())).decision == Decision.RETRY


def test_a_small_bystander_is_not_a_second_face(checker):
    assert len(checker.detector.detect(beside(0.3))) == 2
    assert checker.check_frame(beside(0.3)).reasons == []


@pytest.mark.parametrize("share", [0.2, 0.5, 0.75, 0.9])
def test_faces_of_every_size_are_found(checker, share):
    assert checker.check_frame(close_up(share)).face.height == pytest.approx(480 * share, rel=0.15)


@pytest.mark.parametrize(("width", "height"), [(320, 240), (480, 640), (720, 1280), (1920, 1080), (3840, 2160)])
def test_every_frame_shape_works(checker, width, height):
    verdict = checker.check_frame(shaped(width, height))
    assert verdict.reasons == []
    assert verdict.face.x + verdict.face.width / 2 == pytest.approx(width / 2, rel=0.06)


def test_a_model_that_answers_nan_gives_an_error_not_a_verdict(checker):
    with pytest.raises(LivenessError, match="no usable score"):
        checker.models["cooperative"].logits({"residual": np.full((1, 64, 64, 4), np.nan, np.float32)})


def test_sixteen_at_once_give_the_results_of_one_at_a_time():
    checker, pictures = Checker(), [close_up(0.3 + 0.02 * step) for step in range(16)]
    with ThreadPoolExecutor(16) as pool:
        together = [verdict.score for verdict in pool.map(checker.check_frame, pictures)]
    assert together == [checker.check_frame(picture).score for picture in pictures]


@pytest.mark.parametrize("array", [np.zeros((8, 8)), np.zeros((8, 8, 3), np.float32), np.zeros((0, 8, 3), np.uint8)])
def test_a_wrong_array_is_named(checker, array):
    with pytest.raises(LivenessError, match="Expected uint8 RGB"):
        checker.check_frame(array)
