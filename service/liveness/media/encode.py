"""Writing stills and clips."""

import io
from collections.abc import Iterable

import cv2

from liveness.imaging import Image


def encode_jpeg(image: Image, quality: int = 92) -> bytes:
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def encode_clip(
    frames: Iterable[Image], *, container: str = "mp4", codec: str = "libx264", rate: int = 15, crf: int = 20
) -> bytes:
    import av

    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container) as output:
        stream = output.add_stream(codec, rate, {"crf": str(crf), "preset": "veryfast", "threads": "1"})
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.pix_fmt = "yuv420p"
        for index, pixels in enumerate(frames):
            if index == 0:
                stream.codec_context.height, stream.codec_context.width = pixels.shape[:2]
            output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        output.mux(stream.encode(None))
    return buffer.getvalue()
