"""Turns whatever FFmpeg decodes into the upright 8-bit picture, of a modest size, that the tracker wants."""

import math
import threading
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
from vision.geometry import Floats, Image, to_bytes
from vision.media.planes import PlanarPicture
from vision.picture import Picture, Size

MOST_PIXELS = 4096 * 4096
"""Every kind of 4K, and an action camera's 5.3K. Decoders keep up to 16 frames, so 8K could take gigabytes."""
WORKING_PIXELS = 1920 * 1088
"""Larger pictures are shrunk at once. A card that the tracker can find at all is then over 110 px long."""
DECODER_LIMITS = {"max_pixels": str(MOST_PIXELS + MOST_PIXELS // 16)}
"""With room for the padding that decoders add."""
STAMPS = Fraction(1, 90_000)
"""The tick of the times that are written, in seconds. It is MPEG's usual one."""

PAPER_NITS = 203
"""Where HDR video puts white paper (ITU-R BT.2408)."""
KNEE = 0.6
"""Light above this share of paper white is squeezed into the room that is left, not clipped."""
_PQ = 16
"""The transfer characteristic of HDR10 and Dolby Vision, as numbered by ITU-T H.273."""
_HLG = 18
"""That of hybrid log-gamma, which phones record."""
_DISPLAY_GAMMA = 2.4
"""Of an ordinary screen (ITU-R BT.1886)."""
_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_WIDE_TO_NARROW = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]])
"""From BT.2020's primaries to BT.709's, in B, G, R order."""


class FrameConverter:
    """Makes frames of one video's pictures. It keeps FFmpeg's scaler from each to the next."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._scaler = VideoReformatter()
        self._scaling = threading.Lock()
        """A picture is converted by whichever thread first wants all of it."""
        stretch = float(stream.sample_aspect_ratio or 1)  # A camcorder's pixels are not square.
        self._stretch = stretch if 0.5 <= stretch <= 2 else 1.0

    def frames(self, timed: Iterable[tuple[av.VideoFrame, float]]) -> Iterator[Frame]:
        """From pictures and their times. One that is flagged as interlaced gives a frame for each of its fields."""
        for (interlaced, *_), run in groupby(timed, lambda pair: _kind(pair[0])):
            for picture, t in _fields(run) if interlaced else run:
                yield Frame(self._picture(picture), t)

    def _picture(self, decoded: av.VideoFrame) -> Picture:
        """The picture, left in its planes if a change of colour space is all that it needs."""
        has_its_size = self._working_size(decoded) == (decoded.width, decoded.height)
        is_plain = has_its_size and decoded.color_trc not in (_PQ, _HLG) and not _quarter_turns(decoded)
        if is_plain and PlanarPicture.suits(decoded):
            return PlanarPicture(decoded, self._developed)
        return Picture(self._developed(decoded))

    def _working_size(self, picture: av.VideoFrame) -> Size:
        """Its size with square pixels, and no more of them than the tracker can use."""
        width, height = round(picture.width * self._stretch), picture.height
        if width * height > WORKING_PIXELS:
            scale = math.sqrt(WORKING_PIXELS / (width * height))
            width, height = (max(int(side * scale) // 8 * 8, 8) for side in (width, height))
        return width, height

    def _developed(self, picture: av.VideoFrame) -> Image:
        """The picture at its working size, with ordinary colours, and upright."""
        with self._scaling:
            image: Image = self._scaler.reformat(picture, *self._working_size(picture), "bgr24", threads=1).to_ndarray()
        if picture.color_trc in (_PQ, _HLG):
            image = cv2.transform(cv2.LUT(image, _tone_curve(picture.color_trc)), _WIDE_TO_NARROW)
        if turns := _quarter_turns(picture):
            image = cv2.rotate(image, _QUARTER_TURNS[turns])
        return np.ascontiguousarray(image)


def _quarter_turns(picture: av.VideoFrame) -> int:
    """How far anticlockwise it must be turned to be upright."""
    return round(picture.rotation / 90) % 4


def _kind(picture: av.VideoFrame) -> tuple[bool, int, int, str]:
    """What must stay the same for one filter to take a run of pictures."""
    return picture.interlaced_frame, picture.width, picture.height, picture.format.name


def _fields(timed: Iterable[tuple[av.VideoFrame, float]]) -> Iterator[tuple[av.VideoFrame, float]]:
    """Each field of interlaced pictures, through FFmpeg's yadif, which holds a picture until it has seen the next."""
    graph = av.filter.Graph()
    graph.threads = 1
    latest = -math.inf

    def ready() -> Iterator[tuple[av.VideoFrame, float]]:
        nonlocal latest
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                field = graph.vpull()
                if field.time > latest:  # Both fields of a lone picture are given one time.
                    yield field, (latest := field.time)

    for picture, t in timed:
        picture.pts = round(t / STAMPS)
        picture.time_base = STAMPS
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
    nits = _pq_nits(code) if transfer == _PQ else _hlg_nits(code)
    light = nits / PAPER_NITS
    over = np.maximum(light - KNEE, 0)
    squeezed = np.minimum(light, KNEE) + (1 - KNEE) * over / (over + 1 - KNEE)
    return to_bytes(255 * squeezed ** (1 / _DISPLAY_GAMMA) + 0.5)


def _pq_nits(code: Floats) -> Floats:
    """The light that PQ code values from 0 to 1 stand for. The letters are those of ITU-R BT.2100."""
    m1 = 0.1593017578125
    m2 = 78.84375
    c1 = 0.8359375
    c2 = 18.8515625
    c3 = 18.6875
    root = code ** (1 / m2)
    share_of_peak = (np.maximum(root - c1, 0) / (c2 - c3 * root)) ** (1 / m1)
    return np.asarray(10_000 * share_of_peak)


def _hlg_nits(code: Floats) -> Floats:
    """The same for HLG, on the standard's screen of 1,000 nits."""
    a = 0.17883277
    b = 0.28466892
    c = 0.55991073
    system_gamma = 1.2
    scene_light = np.where(code <= 0.5, code**2 / 3, (np.exp((code - c) / a) + b) / 12)
    return np.asarray(1000 * scene_light**system_gamma)
