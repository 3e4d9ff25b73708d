"""Single pictures from a film, as JPEGs: a card arriving, and each frame of a replay."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO

import av
import cv2

from referee.deal.calls import Call
from speedref.films.overlay import ring_pile
from speedref.matchlog.errors import LogError
from speedref.matchlog.films.film import Film
from speedref.matchlog.films.moments import WHOLE_PICTURE, Focus, focus_on
from speedref.matchlog.records import Replay
from vision.geometry import Image
from vision.media.h264 import between, decoded
from vision.media.labels import WHITE

QUALITY = 85
"""The JPEG quality, out of 100: high, since people look closely at a photo finish."""
STILL_PX = 480
"""The side of the picture of a play."""
AROUND_A_PLAY = 2.2
"""How far that picture looks to each side of the pile, in card lengths: far enough to see where an arm leads."""
OPEN_REPLAYS = 3
"""How many replays stay decoded."""

_decoding = threading.Lock()


def still_of(film: Film, call: Call) -> bytes:
    """Returns the picture of a call's card as it touches down, still in its hand, with a ring round its pile."""
    frame = film.nearest(call.t)
    with undamaged():
        [picture] = deque(decoded(between(film.frames, frame.t, frame.t)), maxlen=1)
    image = picture.to_ndarray(format="bgr24")
    ring_pile(image, frame.piles, call.pile, WHITE)
    focus = focus_on(frame.piles, call.pile, AROUND_A_PLAY)
    if focus == WHOLE_PICTURE:
        above = (image.shape[1] - image.shape[0]) // 2
        square = cv2.copyMakeBorder(image, above, above, 0, 0, cv2.BORDER_CONSTANT)
    else:
        square = _part(image, focus)
    return _jpeg(cv2.resize(square, (STILL_PX, STILL_PX), interpolation=cv2.INTER_CUBIC))


def replay_frames(replay: Replay) -> list[bytes]:
    """Returns each frame of the replay, cropped to its pile. A phone cannot be trusted to seek to an exact one."""
    with _decoding:  # A page asks for all of them at once, and one decoding serves it.
        return _replay_frames(replay)


@lru_cache(maxsize=OPEN_REPLAYS)
def _replay_frames(replay: Replay) -> list[bytes]:
    with undamaged(), av.open(BytesIO(replay.video), "r") as video:
        return [_jpeg(_part(frame.to_ndarray(format="bgr24"), replay.focus)) for frame in video.decode(video=0)]


@contextmanager
def undamaged() -> Iterator[None]:
    """Goes round the decoding of stored video, and turns a failure, or a lack of pictures, into one line."""
    try:
        yield
    except (av.FFmpegError, ValueError, cv2.error):
        raise LogError("this video is damaged, but its calls are safe in the log") from None


def _part(image: Image, focus: Focus) -> Image:
    left, top, width, height = focus
    down, across = image.shape[:2]
    return image[
        round(top * down) : round((top + height) * down), round(left * across) : round((left + width) * across)
    ]


def _jpeg(image: Image) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
