"""Pictures and clips made from the public-domain portrait."""

import io
import itertools

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from liveness.media.encode import encode_jpeg
from liveness.render.camera import Pose
from liveness.render.relief import sheet_relief
from liveness.render.samples import CAMERA, PORTRAIT_FACE, approach_frames, portrait

ENCODER_OPTIONS = {
    "libx264": {"crf": "16", "preset": "ultrafast"},
    "libx265": {"crf": "16", "preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx": {"crf": "16", "deadline": "realtime"},
    "libvpx-vp9": {"crf": "16", "deadline": "realtime"},
}


def save(picture, kind="JPEG", **options):
    buffer = io.BytesIO()
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(buffer, kind, **options)
    return buffer.getvalue()


def close_up(share=0.45, offset=(0.0, 0.0), turn=(0.0, 0.0, 0.0), picture=None):
    """A 640x480 frame of the flat portrait, its face filling `share` of the height."""
    picture = portrait() if picture is None else picture
    pose = Pose(CAMERA.distance_for(share), offset, turn)
    return CAMERA.view(picture, PORTRAIT_FACE, np.zeros(picture.shape[:2], np.float32), pose)


def flat_approach(curvature=0.0):
    return list(approach_frames(sheet_relief(portrait().shape, PORTRAIT_FACE, curvature)))


def record(frames, container="mp4", codec="libx264", rotation=0, audio=False, rate=15, options=None):
    """A clip as recorders write it: stored turned, with a display matrix, perhaps with sound."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container, options=options) as output:
        video = output.add_stream(codec, rate, ENCODER_OPTIONS.get(codec, {}), pix_fmt="yuv420p", bit_rate=4_000_000)
        stored = [np.ascontiguousarray(np.rot90(frame, -rotation // 90)) for frame in frames]
        video.codec_context.height, video.codec_context.width = stored[0].shape[:2]
        if rotation:
            video.set_display_rotation(rotation)
        if audio:
            sound = output.add_stream("aac", 8000, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
            silence.sample_rate = 8000
            output.mux(sound.encode(silence) + sound.encode(None))
        for pixels in stored:
            output.mux(video.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        output.mux(video.encode(None))
    return buffer.getvalue()


MISSES_THE_PHONE = pytest.mark.xfail(strict=True, reason="A flawless, drawn phone scores too high to be a `spoof`")


def on_a_phone():
    frame = np.full((480, 640, 3), (150, 140, 125), np.uint8)
    cv2.rectangle(frame, (208, 20), (432, 460), (15, 15, 18), -1)
    frame[50:430, 220:420] = cv2.convertScaleAbs(close_up(0.33)[50:430, 220:420] * (0.95, 1, 1.15), beta=25)
    return frame


_COPIES = itertools.count(1)


def fresh(picture=None):
    """A JPEG of the portrait, or of this picture, that no session has seen."""
    picture = (portrait() if picture is None else picture).copy()
    picture[-16:, :16] = np.random.default_rng(next(_COPIES)).integers(256, size=(16, 16, 3))
    return save(picture, quality=92)


def other_face():
    """The portrait, with a beard and dark glasses, and mirrored."""
    other = np.roll(portrait()[:, ::-1], -64, axis=1)
    changed = cv2.ellipse(other.copy(), (224, 152), (36, 22), 0, 0, 360, (70, 50, 35), -1)
    changed[141:147, 208:240] = other[141:147, 208:240]
    for x in (202, 246):
        cv2.circle(changed, (x, 105), 14, (40, 40, 45), 3)
    return cv2.addWeighted(changed, 0.85, other, 0.15, 0)


def swaying(count=8, picture=None):
    """Frames of the portrait, or of this picture, that differ as those of a person who holds still do."""
    picture = portrait() if picture is None else picture
    shifts = (np.array([[1.0, 0, step // 3 % 4], [0, 1, step % 3]]) for step in range(count))
    return [cv2.warpAffine(picture, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE) for shift in shifts]


def held_still(count=8, picture=None):
    """The same, as JPEGs that no session has seen."""
    return [fresh(frame) for frame in swaying(count, picture)]


def guided(checker, mode, pictures):
    """The guidance and the verdict of a stream of pictures or of image files."""
    capture, guidance = checker.capture(mode), []
    for index, picture in enumerate(pictures):
        guidance.append(capture.feed(picture if isinstance(picture, bytes) else encode_jpeg(picture), index))
        if capture.done:
            break
    return guidance, capture.judge().verdict


def plain_spoof():
    """The phone with a screen's moire and tint: a spoof by a wide margin, for tests of what happens to one."""
    frame = on_a_phone()
    y, x = np.mgrid[:380, :200]
    gain = (1 + 0.06 * np.sin((x + 0.3 * y) / 0.8))[..., None] * (0.75, 0.85, 1.05)
    frame[50:430, 220:420] = cv2.convertScaleAbs(frame[50:430, 220:420] * gain, beta=10)
    return frame
