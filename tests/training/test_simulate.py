import cv2
import numpy as np
import pytest

from liveness.render.samples import PORTRAIT, PORTRAIT_FACE, portrait
from liveness_training.data.corpus import deal_families
from liveness_training.passive.frames import SIMULATED, shows_scene
from liveness_training.simulate.camera import enlarged
from liveness_training.simulate.fittings import framed_from_behind
from liveness_training.simulate.scenery import Scenery
from liveness_training.simulate.situations import SITUATIONS
from liveness_training.simulate.subtle import SUBTLE


@pytest.mark.parametrize("name", SITUATIONS)
def test_a_situation_changes_the_frame_and_keeps_track_of_the_face(name):
    rooms, marked = Scenery([PORTRAIT]), np.full((512, 512, 3), 40, np.uint8)
    cv2.circle(marked, PORTRAIT_FACE.centre.astype(int).tolist(), round(PORTRAIT_FACE.side / 10), (255, 255, 255), -1)
    for seed in range(3):
        image, face = SITUATIONS[name](portrait(), PORTRAIT_FACE, np.random.default_rng(seed), rooms)
        assert (image.dtype, image.shape[2]) == (np.uint8, 3)
        assert not np.array_equal(image, portrait())
        if face is not PORTRAIT_FACE:
            image, face = SITUATIONS[name](marked, PORTRAIT_FACE, np.random.default_rng(seed), rooms)
            assert image[round(face.centre[1]), round(face.centre[0])].min() > 150


@pytest.mark.parametrize("kind", SUBTLE)
def test_a_subtle_recapture_is_drawn_changes_the_picture_in_place_and_teaches_no_scene(kind):
    assert SIMULATED[kind] > 0
    assert not shows_scene(kind, "")
    for seed in range(10):
        shown = SUBTLE[kind](portrait(), np.random.default_rng(seed), PORTRAIT_FACE.side, Scenery([PORTRAIT]))
        assert (shown.dtype, shown.shape) == (np.uint8, portrait().shape)
        assert 0.8 < cv2.matchTemplate(shown, portrait(), cv2.TM_CCOEFF_NORMED).item() < 0.9995


def test_fittings_change_the_room_and_stay_behind_the_face():
    x, y = PORTRAIT_FACE.centre.astype(int)
    for seed in range(10):
        framed = framed_from_behind(portrait(), PORTRAIT_FACE, np.random.default_rng(seed), Scenery([PORTRAIT]))
        change = cv2.absdiff(framed, portrait())
        assert change.max() > 50
        assert not change[y - 25 : y + 25, x - 25 : x + 25].any()


@pytest.mark.parametrize("seed", range(5))
def test_an_enlarged_frame_loses_detail_and_stays_in_place(seed):
    picture = portrait()[:301, :399]
    sent = enlarged(picture, np.random.default_rng(seed))
    assert cv2.matchTemplate(sent, picture, cv2.TM_CCOEFF_NORMED).item() > 0.97
    assert cv2.Laplacian(sent, cv2.CV_32F).std() < 0.8 * cv2.Laplacian(picture, cv2.CV_32F).std()


def test_each_family_is_dealt_to_one_fold_and_the_folds_are_even():
    assert deal_families([*"aaaa", *"bb", *"cc", "d"], 2) == [["a", "d"], ["b", "c"]]
