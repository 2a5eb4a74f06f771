"""Chromium, with given frames as its camera."""

from contextlib import contextmanager

import cv2
from playwright.sync_api import sync_playwright

from helpers.servers import program


@contextmanager
def browser_page(frames, folder, *, allow_camera=True, **context):
    """The camera holds its first frame for a while, as a person does, and then plays the rest, in a loop."""
    height, width = frames[0].shape[:2]
    shown = [frames[0]] * 25 + [frame for frame in frames for _ in range(2)] + [frames[-1]] * 15
    planes = (b"FRAME\n" + cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420).tobytes() for frame in shown)
    (camera := folder / "camera.y4m").write_bytes(
        b"YUV4MPEG2 W%d H%d F15:1 Ip A1:1 C420mpeg2\n" % (width, height) + b"".join(planes)
    )
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={camera}", "--disable-quic"]
    flags.append("--use-fake-ui-for-media-stream" if allow_camera else "--use-fake-ui-for-media-stream=deny")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program("chromium"), args=flags) as browser,
    ):
        page = browser.new_page(**context)
        page.set_default_timeout(45_000)
        yield page
