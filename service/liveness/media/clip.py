"""Clips, decoded from the given bytes alone."""

import io
from collections.abc import Callable, Iterator
from typing import Any

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from liveness.errors import LimitExceeded, UnreadableMedia, UnsupportedMedia
from liveness.media.clip_frame import ClipFrame
from liveness.media.frame import CLIP_FORMATS, check_not_empty, check_not_text, check_pixels, check_size
from liveness.media.pieces import check_jpeg, check_pieces
from liveness.settings import Settings

CODECS = ("h264", "hevc", "vp8", "vp9", "libdav1d", "mpeg4", "mpeg2video", "mjpeg", "prores", "rawvideo")
"""What recorders write. FFmpeg has hundreds more, some of which take seconds for one frame."""
MAX_TRACKS = 32
DAMAGED = "The clip is damaged or cut short. Send the whole file again."


def decode_clip(data: bytes, limits: Settings) -> Iterator[ClipFrame]:
    """The clip's frames in order. A clip past a limit is refused before any is decoded."""
    check_not_empty(data, "clip")
    check_size(len(data), limits.max_clip_mb, "clip")
    if _is_cut_matroska(data):
        raise UnreadableMedia(DAMAGED)
    try:
        with _open(data, limits, skip_frame="all") as container:
            _check_length(container, limits)
        with _open(data, limits) as container:
            yield from _frames(container, limits)
    except av.FFmpegError as error:
        raise UnreadableMedia(DAMAGED) from error


def _is_cut_matroska(data: bytes) -> bool:
    """FFmpeg reads a cut Matroska file as a short one. Its segment states its length, unless it was recorded live."""
    start = data.find(b"\x18\x53\x80\x67", 0, 128) + 4
    if not data.startswith(b"\x1a\x45\xdf\xa3") or not 4 <= start < len(data):
        return False
    width = 9 - data[start].bit_length()
    unknown = (1 << 7 * width) - 1
    return len(data) - start - width < int.from_bytes(data[start : start + width]) & unknown < unknown


def _decoder_options(limits: Settings) -> dict[str, Any]:
    """Decoders round sizes up, so their own cap is loose. It stops a header that lies."""
    return {"max_pixels": str(min(int(limits.max_clip_megapixels * 2e6) + 2**16, 2**31 - 1))}


def _open(data: bytes, limits: Settings, **decoding: str) -> InputContainer:
    # Playlists and concat files are demuxers too: off this list, they cannot open a path or a URL.
    allowed = {"format_whitelist": "mov,matroska,avi", "codec_whitelist": ",".join(CODECS), "max_streams": MAX_TRACKS}
    options = {name: str(value) for name, value in allowed.items()} | _decoder_options(limits) | decoding
    try:
        container = av.open(io.BytesIO(data), "r", options=options)
    except av.FFmpegError, OSError, ValueError:
        check_not_text(data, "clip")
        raise UnsupportedMedia(
            f"This is not a clip, or it is cut short. Send a whole {CLIP_FORMATS} file of up to {MAX_TRACKS} tracks."
        ) from None
    codec = container.streams.video[0].codec_context if container.streams.video else None
    if codec is None or codec.name not in CODECS:
        container.close()
        raise UnsupportedMedia("The file holds no video in a known codec. Send H.264, HEVC, VP8, VP9 or AV1.")
    return container


def _check_length(container: InputContainer, limits: Settings) -> None:
    """Count the packets, because recorders write false durations and frame rates in headers."""
    stream = container.streams.video[0]
    codec = stream.codec_context
    check_pixels(codec.width, codec.height, limits.max_clip_megapixels, "clip")
    times: list[float] = []
    frames = 0
    for pieces, packet in enumerate(container.demux()):
        check_pieces(pieces - frames, "clip")
        if packet.stream_index != stream.index or not packet.size:
            continue
        if packet.is_corrupt:
            raise UnreadableMedia(DAMAGED)
        frames += 1
        _check_work(frames, codec.width * codec.height, limits)
        if codec.name == "mjpeg":
            check_jpeg(bytes(packet))
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            times.append(float(stamp * packet.time_base))
    if times and max(times) - min(times) > limits.max_clip_s:
        raise LimitExceeded(f"The clip is longer than the limit of {limits.max_clip_s:g} s. Trim it.")


def _check_work(frames: int, pixels_each: int, limits: Settings) -> None:
    """Asked of the packets, and again of the frames, since a header can lie and a packet can hold several."""
    if frames > limits.max_clip_frames:
        raise LimitExceeded(f"The clip has more than {limits.max_clip_frames} frames. Trim it.")
    if frames * pixels_each > limits.max_clip_gigapixels * 1e9:
        raise LimitExceeded(
            f"The clip's frames add up to more than {limits.max_clip_gigapixels:g} gigapixels. "
            "Trim it, or record at a lower resolution."
        )


def _frames(container: InputContainer, limits: Settings) -> Iterator[ClipFrame]:
    stream = container.streams.video[0]
    upright, size = prepare(stream, limits), None
    for count, frame in enumerate(container.decode(stream), 1):
        _check_work(count, frame.width * frame.height, limits)
        size = size or (frame.width, frame.height)
        if size != (frame.width, frame.height):
            raise UnreadableMedia("The clip's resolution changes midway. Record it at one size.")
        yield upright(frame)
    if size is None:
        raise UnreadableMedia(DAMAGED)


def prepare(stream: av.VideoStream, limits: Settings) -> Callable[[av.VideoFrame], ClipFrame]:
    """Set up the stream's decoder, and give the function that turns its frames upright."""
    stream.codec_context.options = _decoder_options(limits)
    stream.codec_context.thread_count = 1
    aspect = min(max(float(stream.sample_aspect_ratio or 1), 0.25), 4)
    scalers = VideoReformatter(), VideoReformatter(), VideoReformatter()

    def upright(frame: av.VideoFrame) -> ClipFrame:
        check_pixels(frame.width, frame.height, limits.max_clip_megapixels, "clip")
        return ClipFrame(frame, aspect, scalers)

    return upright
