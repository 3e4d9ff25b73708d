"""Turns whatever FFmpeg decodes into the upright 8-bit picture, of a modest size, that the tracker wants."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import groupby

import av
import av.filter
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from vision.frame import Frame
from vision.geometry import Image, to_bytes

MOST_PIXELS = 4096 * 4096
"""Every kind of 4K, and an action camera's 5.3K. Decoders keep up to 16 frames, so 8K could take gigabytes."""
WORKING_PIXELS = 1920 * 1088
"""Larger pictures are shrunk at once. A card that the tracker can find at all is then over 110 px long."""
DECODER_LIMITS = {"max_pixels": str(MOST_PIXELS + MOST_PIXELS // 16)}
"""With room for the padding that decoders add."""
STAMPS = Fraction(1, 90_000)

PAPER_NITS = 203
"""Where HDR video puts white paper (ITU-R BT.2408)."""
KNEE = 0.6
"""Light above this share of paper white is squeezed into the room that is left, not clipped."""
_PQ, _HLG = 16, 18
"""Transfer characteristics, as numbered by ITU-T H.273."""
_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_WIDE_TO_NARROW = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]])
"""From BT.2020's primaries to BT.709's, in B, G, R order."""


class FrameConverter:
    """One for each video, because it keeps FFmpeg's scaler from frame to frame."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._scaler = VideoReformatter()
        stretch = float(stream.sample_aspect_ratio or 1)  # A camcorder's pixels are not square.
        self._stretch = stretch if 0.5 <= stretch <= 2 else 1.0

    def frames(self, timed: Iterable[tuple[av.VideoFrame, float]]) -> Iterator[Frame]:
        """From pictures and their times. One that is flagged as interlaced gives a frame for each of its fields."""
        for (interlaced, *_), run in groupby(timed, lambda pair: _kind(pair[0])):
            for picture, t in _fields(run) if interlaced else run:
                yield Frame(self._developed(picture), t)

    def _developed(self, picture: av.VideoFrame) -> Image:
        width, height = round(picture.width * self._stretch), picture.height
        if width * height > WORKING_PIXELS:
            scale = math.sqrt(WORKING_PIXELS / (width * height))
            width, height = (max(int(side * scale) // 8 * 8, 8) for side in (width, height))
        image: Image = self._scaler.reformat(picture, width, height, "bgr24", threads=1).to_ndarray()
        if picture.color_trc in (_PQ, _HLG):
            image = cv2.transform(cv2.LUT(image, _tone_curve(picture.color_trc)), _WIDE_TO_NARROW)
        if turns := round(picture.rotation / 90) % 4:
            image = cv2.rotate(image, _QUARTER_TURNS[turns])
        return np.ascontiguousarray(image)


def _kind(picture: av.VideoFrame) -> tuple[bool, int, int, str]:
    return picture.interlaced_frame, picture.width, picture.height, picture.format.name


def _fields(timed: Iterable[tuple[av.VideoFrame, float]]) -> Iterator[tuple[av.VideoFrame, float]]:
    """Through FFmpeg's yadif, which holds each picture until it has seen the next."""
    graph = av.filter.Graph()
    graph.threads, latest = 1, -math.inf

    def ready() -> Iterator[tuple[av.VideoFrame, float]]:
        nonlocal latest
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                field = graph.vpull()
                if field.time > latest:  # Both fields of a lone picture are given one time.
                    yield field, (latest := field.time)

    for picture, t in timed:
        picture.pts, picture.time_base = round(t / STAMPS), STAMPS
        if not graph.configured:
            source = graph.add_buffer(None, picture.width, picture.height, picture.format, time_base=STAMPS)
            graph.link_nodes(source, graph.add("yadif", "mode=send_field"), graph.add("buffersink")).configure()
        graph.vpush(picture)
        yield from ready()
    graph.vpush(None)
    yield from ready()


@cache
def _tone_curve(transfer: int) -> Image:
    """From HDR code values to ordinary ones, by the curves of ITU-R BT.2100. Untreated, cards are grey and ink pale."""
    code = np.arange(256) / 255
    if transfer == _PQ:
        root = code ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(code <= 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    light = nits / PAPER_NITS
    over = np.maximum(light - KNEE, 0)
    squeezed = np.minimum(light, KNEE) + (1 - KNEE) * over / (over + 1 - KNEE)
    return to_bytes(255 * squeezed ** (1 / 2.4) + 0.5)
