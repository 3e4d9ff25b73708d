"""Frames kept in memory as H.264, from which any stretch can be cut without encoding it again."""

from collections import deque
from dataclasses import dataclass
from fractions import Fraction
from io import BytesIO
from itertools import islice, takewhile

import av
import cv2
from av.video.codeccontext import VideoCodecContext

from vision.decoding import STAMPS
from vision.frame import Frame
from vision.video import for_encoding

_OPTIONS = {"preset": "ultrafast", "tune": "zerolatency", "qp": "29", "g": "30"}
"""The cheapest encoding, since a Pi 5 has no encoder of its own. Each frame comes out at once, and in order."""


@dataclass(frozen=True, slots=True)
class Shot:
    """One compressed frame."""

    t: float
    data: bytes
    key: bool
    """It can be decoded without those before it."""
    size: tuple[int, int]


class Encoder:
    def __init__(self) -> None:
        self._codec: VideoCodecContext | None = None
        self._frames = 0

    def shot(self, frame: Frame) -> Shot:
        """Every frame is brought to the size of the first."""
        if self._codec is None:
            self._codec = av.CodecContext.create("libx264", "w")
            self._codec.height, self._codec.width = (side // 2 * 2 for side in frame.image.shape[:2])
            self._codec.pix_fmt, self._codec.time_base, self._codec.thread_count = "yuv420p", Fraction(1, 60), 1
            self._codec.options = dict(_OPTIONS)
        size = self._codec.width, self._codec.height
        image = frame.image if frame.image.shape[1::-1] == size else cv2.resize(frame.image, size)
        picture = for_encoding(image)
        picture.pts, self._frames = self._frames, self._frames + 1
        [packet] = self._codec.encode(picture)
        return Shot(frame.t, bytes(packet), packet.is_keyframe, size)


class Reel:
    """Always starts at a key frame. Over `most_bytes`, it loses its oldest frames."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self.shots: deque[Shot] = deque()
        self._bytes = 0

    def add(self, shot: Shot) -> None:
        if self.shots or shot.key:
            self.shots.append(shot)
            self._bytes += len(shot.data)
        while self._bytes > self.most_bytes:
            self._drop(next((n for n, shot in enumerate(self.shots) if n and shot.key), len(self.shots)))

    def forget_before(self, t: float) -> None:
        self._drop(self._key_before(t))

    def between(self, start: float, end: float) -> "Reel":
        """A copy, from the last key frame at or before `start`."""
        part = Reel(self.most_bytes)
        for shot in takewhile(lambda shot: shot.t <= end, islice(self.shots, self._key_before(start), None)):
            part.add(shot)
        return part

    def mp4(self) -> bytes:
        """Timed from its first frame."""
        file, first = BytesIO(), self.shots[0]
        with av.open(file, "w", format="mp4") as container:
            stream = container.add_mux_stream("h264", width=first.size[0], height=first.size[1])
            stream.time_base, stamp = STAMPS, -1
            for shot in self.shots:
                packet, stamp = av.Packet(shot.data), max(round((shot.t - first.t) / STAMPS), stamp + 1)
                packet.stream, packet.time_base, packet.is_keyframe = stream, STAMPS, shot.key
                packet.pts = packet.dts = stamp
                packet.duration = round(Fraction(1, 60) / STAMPS)
                container.mux(packet)
        return file.getvalue()

    def _key_before(self, t: float) -> int:
        earlier = takewhile(lambda shot: shot.t <= t, self.shots)
        return max((number for number, shot in enumerate(earlier) if shot.key), default=0)

    def _drop(self, shots: int) -> None:
        for _ in range(shots):
            self._bytes -= len(self.shots.popleft().data)
