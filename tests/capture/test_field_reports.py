"""Faults that users of similar products have met. Those about files and guidance are tested beside their code."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

from helpers.media import MISSES_THE_PHONE, close_up, on_a_phone, other_face
from liveness import Checker, Decision, Reason, Settings
from liveness.face.views import cut_views
from liveness.media.encode import encode_clip
from liveness.render.samples import PORTRAIT, PORTRAIT_FACE, portrait
from liveness_training.data.corpus import read_image
from liveness_training.simulate.camera import apply_curves
from liveness_training.simulate.person import body_mask
from liveness_training.simulate.recapture import recapture
from liveness_training.simulate.scenery import Scenery, blend


@pytest.fixture(scope="module", params=["fast", "accurate"])
def each(request):
    return Checker(Settings(profile=request.param))


def borderless(kind):
    rooms = Scenery([PORTRAIT])
    return [recapture(portrait(), PORTRAIT_FACE, kind, np.random.default_rng(seed), rooms) for seed in range(10)]


@pytest.mark.xfail(strict=True, reason="Most of these get `unsure`, and some pass")
@pytest.mark.parametrize("kind", ["borderless_print", "borderless_screen"])
def test_a_simulated_picture_with_its_edge_out_of_frame_is_a_spoof(each, kind):
    assert [each.check_frame(frame).decision for frame in borderless(kind)].count(Decision.SPOOF) >= 8


@pytest.mark.parametrize("kind", ["borderless_print", "borderless_screen"])
def test_a_borderless_picture_mostly_fails_as_a_still(each, kind, request):
    if (each.models.profile, kind) == ("accurate", "borderless_screen"):
        request.applymarker(pytest.mark.xfail(strict=True, reason="Five of the ten pass"))
    assert [each.check_frame(frame).decision for frame in borderless(kind)].count(Decision.LIVE) < 5


@pytest.mark.parametrize("kind", ["borderless_print", "borderless_screen"])
def test_a_borderless_picture_is_a_spoof_when_it_approaches(each, kind):
    shown = borderless(kind)[1]
    approach = encode_clip([close_up(share, picture=shown) for share in np.geomspace(0.35, 0.55, 15)])
    assert each.check_clip(approach).decision == Decision.SPOOF


@pytest.mark.parametrize(("make", "decision"), [(portrait, Decision.LIVE), (on_a_phone, Decision.SPOOF)])
def test_the_same_face_near_and_far_gets_the_same_verdict(each, make, decision, request):
    if make is on_a_phone:
        request.applymarker(MISSES_THE_PHONE)
    sizes = [cv2.resize(make(), None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA) for factor in (0.7, 1, 2)]
    assert {each.check_frame(frame).decision for frame in sizes} == {decision}


def test_a_backlit_face_is_a_retry_with_its_reason(each):
    window = cv2.convertScaleAbs(portrait(), alpha=0.5, beta=150)
    verdict = each.check_frame(blend(window, portrait() // 7, body_mask(window.shape, PORTRAIT_FACE)))
    assert (verdict.decision, verdict.reasons[:1]) == (Decision.RETRY, [Reason.TOO_DARK])


@pytest.mark.parametrize("reflectance", [0.5, 0.35, 0.25])
def test_dark_skin_in_good_light_is_found_and_is_not_too_dark(lenient, reflectance):
    levels = np.linspace(0, 1, 256)[:, None] * np.ones(3)
    darker = apply_curves(portrait(), reflectance * levels + (0.7 - reflectance) * levels**12)
    frame = blend(portrait(), darker, body_mask(darker.shape, PORTRAIT_FACE))
    assert lenient.check_frame(frame).reasons == []


@pytest.mark.parametrize("photo", [portrait, other_face])
def test_a_person_who_holds_a_photo_does_not_pass_and_the_larger_face_is_the_one_scored(checker, photo):
    frame = close_up(0.3, (-22, 0))
    frame[:, 330:] = close_up(0.42, (13, 0), picture=photo())[:, 330:]
    judgement = checker.judge("passive", frame)
    box, returned = judgement.verdict.face, np.asarray(Image.open(io.BytesIO(judgement.face_jpeg())))
    assert (judgement.verdict.decision != Decision.LIVE, box.x > 330) == (True, True)
    assert cv2.matchTemplate(frame[:, 330:], returned, cv2.TM_CCOEFF_NORMED).max() > 0.99


def test_training_and_serving_give_one_file_the_same_tensor_and_score(each):
    served, image = each.judge_file(PORTRAIT), read_image(PORTRAIT)
    model = each.models.appearance
    trained = cut_views(model.entry.views, image, each.detector.detect(image)[0])
    np.testing.assert_equal(trained, cut_views(model.entry.views, *served.shown.working()))
    (logit,) = model.logits({name: view[None] for name, view in trained.items()})["logit"]
    assert model.part(logit, "balanced").score == served.verdict.score
