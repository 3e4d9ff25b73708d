"""Frames held in memory as H.264, from which any stretch can be cut without encoding it again."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

import av
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer
from av.video.frame import PictureType

from vision.frame import Frame
from vision.media.video import FAST_START, for_encoding

MOST_BITS_A_SECOND = 880_000
"""The cap on the bit rate, whatever the picture. Two minutes, with their lead-in and their ending, stay under 15 MB."""
BURST_BITS = 1_500_000
"""What a flurry of play may spend beyond that rate, to be paid back afterwards."""
KEY_FRAME_EVERY_S = 1.0
"""A stretch can be cut only at a key frame, and a picture is decoded from the one before it."""
QUALITY = 25
"""x264's rate factor. A lower one spends its bits on the sensor's noise."""
PRESET = "ultrafast"
"""The cheapest, since a Pi 5 has no encoder of its own."""
WORTH_THEIR_TIME = "cabac=1:deblock=0,0"
"""Two things that the preset leaves out. With them, real footage is nearly as sharp as from the next, for less time."""
TICK_S = Fraction(1, 1000)
"""The unit of the frames' times in the encoder and in a file."""
LAST_FRAME_TICKS = 33
"""How long a file's last frame lasts. Each of the others lasts until the next."""

_OPTIONS = {
    "preset": PRESET,
    "tune": "zerolatency",
    "crf": str(QUALITY),
    "maxrate": str(MOST_BITS_A_SECOND),
    "bufsize": str(BURST_BITS),
    "forced-idr": "1",
    # The rate is capped by the frames' real times. Level 3.1, which every phone plays, is not worked out from those.
    "x264-params": f"force-cfr=0:level=3.1:keyint=infinite:{WORTH_THEIR_TIME}",
}


@dataclass(frozen=True)
class EncodedFrame:
    """One compressed frame."""

    t: float
    data: bytes
    key: bool
    """Whether it can be decoded without those before it."""


AnEncodedFrame = TypeVar("AnEncodedFrame", bound=EncodedFrame)


class Encoder:
    """Compresses frames of one size, whose times go forward by a millisecond or more."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._codec = av.CodecContext.create("libx264", "w")
        self._codec.width, self._codec.height = size
        self._codec.pix_fmt = "yuv420p"
        self._codec.time_base = TICK_S
        self._codec.framerate = Fraction(30)
        self._codec.thread_count = 1
        self._codec.options = dict(_OPTIONS)
        self._key_at = -math.inf

    def encode(self, frame: Frame) -> list[EncodedFrame]:
        """Takes a frame, and returns the one before it, whose length is only now known."""
        picture = for_encoding(frame.image)
        picture.pts = round(frame.t / TICK_S)
        if frame.t - self._key_at >= KEY_FRAME_EVERY_S:
            picture.pict_type = PictureType.I
            self._key_at = frame.t
        return [_unpacked(packet, TICK_S) for packet in self._codec.encode(picture)]


def _unpacked(packet: "av.Packet[Any]", tick_s: Fraction) -> EncodedFrame:
    return EncodedFrame(float((packet.pts or 0) * tick_s), bytes(packet), packet.is_keyframe)


def key_before(frames: Sequence[EncodedFrame], t: float) -> int:
    """Returns the position of the last key frame at or before that time, or 0."""
    position = max(bisect_right(frames, t, key=lambda frame: frame.t) - 1, 0)
    while position and not frames[position].key:
        position -= 1
    return position


def between(frames: Sequence[AnEncodedFrame], start: float, end: float) -> Sequence[AnEncodedFrame]:
    """Returns the frames that it takes to show that stretch, from the last key frame at or before its start."""
    return frames[key_before(frames, start) : bisect_right(frames, end, key=lambda frame: frame.t)]


def decoded(frames: Iterable[EncodedFrame]) -> Iterator[av.VideoFrame]:
    """Yields each frame's picture. The first must be a key frame. Damage raises `av.FFmpegError`."""
    codec = av.CodecContext.create("h264", "r")
    codec.thread_count = 1
    for frame in frames:
        yield from codec.decode(av.Packet(frame.data))


def as_mp4(frames: Sequence[EncodedFrame], size: tuple[int, int]) -> bytes:
    """Returns the frames as an MP4, timed from the first."""
    file = BytesIO()
    with av.open(file, "w", format="mp4") as container:
        _mux(frames, size, container)
    return file.getvalue()


def write_mp4(frames: Sequence[EncodedFrame], size: tuple[int, int], path: Path) -> None:
    """Writes the same with its index first, so that a browser can play it before it has it all."""
    with av.open(str(path.absolute()), "w", format="mp4", options=dict(FAST_START)) as container:
        _mux(frames, size, container)


def _mux(frames: Sequence[EncodedFrame], size: tuple[int, int], container: OutputContainer) -> None:
    stream = container.add_mux_stream("h264", width=size[0], height=size[1])
    stream.time_base = TICK_S
    ticks = [round((frame.t - frames[0].t) / TICK_S) for frame in frames]
    for frame, tick, next_tick in zip(frames, ticks, [*ticks[1:], ticks[-1] + LAST_FRAME_TICKS], strict=True):
        packet = av.Packet(frame.data)
        packet.stream = stream
        packet.time_base = TICK_S
        packet.is_keyframe = frame.key
        packet.pts = packet.dts = tick
        packet.duration = next_tick - tick
        container.mux(packet)


def read_mp4(path: Path) -> list[EncodedFrame]:
    """Returns the frames of a file that `write_mp4` wrote, timed from the first. Damage raises `av.FFmpegError`."""
    with av.open(str(path.absolute()), "r", format="mp4") as container:
        frames: list[EncodedFrame] = []
        for stream in container.streams.video[:1]:
            as_encoded = BitStreamFilterContext("h264_mp4toannexb", stream)
            packets = (packet for stored in container.demux(stream) for packet in as_encoded.filter(stored))
            frames += (_unpacked(packet, stream.time_base or TICK_S) for packet in packets)
        return frames
