"""Cameras and clients that repeat, lose, tint or turn their frames."""

import base64
import io

import cv2
import numpy as np
import pytest
from PIL import Image

from helpers.folders import dim_is_spoof, forced_checker
from helpers.media import close_up, guided, save, swaying
from liveness import LivenessError
from liveness.capture import follow
from liveness.media.encode import encode_clip, encode_jpeg
from liveness.render.samples import portrait

EMPTY = np.full((480, 640, 3), 120, np.uint8)


@pytest.fixture(scope="module")
def by_brightness(tmp_path_factory):
    return dim_is_spoof(tmp_path_factory.mktemp("dim"), 145)


def dimmed(picture):
    return cv2.convertScaleAbs(picture, alpha=0.65)


def outcome(checker, mode, pictures):
    verdict = guided(checker, mode, pictures)[1]
    return verdict.decision, verdict.reasons


@pytest.mark.parametrize("place", range(5))
def test_the_face_that_a_passive_stream_returns_passes_alone(by_brightness, place):
    pictures = swaying(5)
    pictures[place] = dimmed(pictures[place])
    assert by_brightness.check_frame(pictures[place]).decision == "spoof"
    assert outcome(by_brightness, "passive", pictures)[0] == ("spoof" if place == 4 else "live")


def test_the_face_that_an_approach_returns_passes_alone(by_brightness, frames):
    passed = guided(by_brightness, "cooperative", frames)[1]
    first, _, last = (key.index for key in passed.key_frames)
    pictures = [dimmed(frame) if first + 3 < index < last - 3 else frame for index, frame in enumerate(frames)]
    assert (passed.decision, outcome(by_brightness, "cooperative", pictures)) == ("live", ("spoof", []))


def recoded_twice():
    firsts = [np.asarray(Image.open(io.BytesIO(save(portrait(), quality=q)))) for q in range(98, 86, -1)]
    return [encode_jpeg(firsts[0]), *map(encode_jpeg, firsts)]


COPIES = {
    "the same bytes": lambda: [save(portrait())] * 12,
    "other qualities": lambda: [save(portrait(), quality=quality) for quality in range(95, 35, -5)],
    "other formats": lambda: [save(portrait(), kind, quality=q) for kind in ("PNG", "WEBP") for q in range(70, 100, 5)],
    "encoded twice": recoded_twice,
    "a clock in the corner": lambda: [
        cv2.putText(portrait().copy(), str(n), (9, 490), 0, 1, (255,) * 3) for n in range(12)
    ],
    "a loop of three": lambda: swaying(3) * 4,
}


@pytest.mark.parametrize("make", COPIES.values(), ids=COPIES)
def test_a_picture_that_never_changes_is_frozen(lenient, make):
    assert outcome(lenient, "passive", make()) == ("retry", ["frozen"])


@pytest.mark.parametrize("mode", ["passive", "cooperative"])
def test_a_frozen_stream_is_ended(lenient, mode):
    guidance, verdict = guided(lenient, mode, [encode_jpeg(close_up()[::2, ::2])] * 100)
    assert (len(guidance) < 50, verdict.decision, verdict.reasons[-1]) == (True, "retry", "frozen")


def test_a_person_who_holds_still_passes(lenient):
    noise = np.random.default_rng(0).normal(0, 2, (8, 512, 512, 3))
    assert outcome(lenient, "passive", np.clip(portrait() + noise, 0, 255).astype(np.uint8)) == ("live", [])
    breathing = [
        cv2.warpAffine(portrait(), np.array([[1, 0, 0], [0, 1, 0.1 * (n // 2)]]), (512, 512)) for n in range(60)
    ]
    assert outcome(lenient, "passive", breathing) == ("live", [])


@pytest.mark.parametrize("mode", ["passive", "cooperative"])
def test_an_attack_that_stops_short_is_scored(by_brightness, mode):
    verdict = guided(by_brightness, mode, [*swaying(3, dimmed(close_up())), *[EMPTY] * 6])[1]
    assert (verdict.decision, verdict.decided_by) == ("spoof", "appearance")


def test_a_clip_with_no_approach_is_scored(by_brightness):
    attack, person = (
        by_brightness.check_clip(encode_clip([picture] * 3)) for picture in (dimmed(close_up()), close_up())
    )
    assert (attack.decision, person.decision, person.reasons) == ("spoof", "retry", ["no_approach"])


def test_damaged_frames_are_skipped_and_counted(lenient):
    good = [encode_jpeg(frame) for frame in swaying(5)]
    guidance, verdict = guided(lenient, "passive", [b"", *good[:2], good[2][:900], *[b"noise"] * 8, *good[2:]])
    assert [step.index for step in guidance] == list(range(15))
    assert (verdict.decision, verdict.skipped_frames) == ("live", 10)


@pytest.mark.parametrize(
    ("make", "message"),
    [(lambda: [b"noise"] * 10, "in a row"), (lambda: [base64.b64encode(save(portrait()))], "bytes")],
)
def test_a_camera_that_sends_no_pictures_is_an_error(lenient, make, message):
    with pytest.raises(LivenessError, match=message):
        guided(lenient, "passive", make())


@pytest.mark.parametrize("unlit", [0.03, 0.2])
@pytest.mark.parametrize("phase", [0, 1])
def test_the_lit_frames_of_a_pulsed_lamp_are_judged(lenient, frames, unlit, phase):
    def pulsed(pictures):
        return [p if index % 2 == phase else cv2.convertScaleAbs(p, alpha=unlit) for index, p in enumerate(pictures)]

    uploaded = lenient.check_clip(encode_clip(pulsed(frames)))
    assert (uploaded.decision, {key.index % 2 for key in uploaded.key_frames}) == ("live", {phase})
    assert outcome(lenient, "cooperative", pulsed(frames)) == ("live", [])
    assert outcome(lenient, "passive", pulsed(swaying(12))) == ("live", [])


def test_a_light_that_goes_out_is_noticed(lenient):
    guidance, _ = guided(lenient, "passive", [portrait(), *swaying(6, portrait() // 7)])
    assert guidance[-1].hint == "more_light"


def test_an_approach_of_three_frames_counts(lenient, frames):
    assert lenient.check_clip(encode_clip(frames[:15:7], rate=5)).decision == "live"
    assert outcome(lenient, "cooperative", frames[:15:7]) == ("live", [])


@pytest.mark.xfail(strict=True, reason="The detector reads the last step, of about 5%, as 8%")
def test_an_approach_of_two_sizes_does_not_count(lenient, frames):
    assert outcome(lenient, "cooperative", [frames[0], frames[9], frames[11]]) == ("retry", ["no_approach"])


def test_a_clip_with_no_face_is_searched_thinly_and_not_to_its_end(lenient, monkeypatch):
    searched = []
    monkeypatch.setattr(follow, "observe", lambda _detector, _frame, index: searched.append(index))
    monkeypatch.setattr(follow, "MAX_FACELESS_PIXELS", 100 * 160 * 120)
    assert lenient.check_clip(encode_clip([EMPTY[:120, :160]] * 300)).reasons == ["no_face"]
    assert (len(searched) < 25, max(searched) < 120) == (True, True)


def test_a_face_that_comes_late_is_followed_from_its_first_frame(lenient, frames):
    assert lenient.check_clip(encode_clip([EMPTY] * 13 + [*frames[:15:7], *[frames[14]] * 4])).key_frames[0].index == 13


@pytest.mark.parametrize("turns", [1, 3])
def test_a_sideways_camera_is_named(lenient, frames, turns):
    turned = [np.ascontiguousarray(np.rot90(frame, turns)) for frame in frames]
    verdicts = lenient.check_frame(turned[9]), lenient.check_clip(encode_clip(turned[::3]))
    assert [(verdict.decision, verdict.reasons) for verdict in verdicts] == [("retry", ["sideways"])] * 2
    assert outcome(lenient, "passive", turned) == ("retry", ["sideways"])


@pytest.mark.parametrize("gains", [(0.03, 0.05, 1), (0.1, 1, 0.1), (1, 0.1, 0.1)], ids=["blue", "green", "red"])
def test_a_face_is_found_and_followed_in_coloured_light(lenient, gains):
    assert outcome(lenient, "passive", swaying(8, cv2.transform(portrait(), np.diag(gains)))) == ("live", [])


def test_a_face_that_fills_the_frame_is_excused_only_where_it_is_no_clear_spoof(tmp_path):
    def reasons(decision, share):
        verdict = forced_checker(tmp_path / f"{decision}{share}", decision).check_frame(close_up(share))
        return verdict.decision, verdict.reasons

    assert reasons("unsure", 0.85) == ("retry", ["too_close"])
    assert reasons("unsure", 0.68) == ("retry", ["unsure"])
    assert (reasons("live", 0.85), reasons("spoof", 0.85)) == (("live", []), ("spoof", []))
