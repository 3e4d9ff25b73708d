"""A replay's frames as JPEGs. Browsers, and phones above all, cannot be trusted to seek a video to an exact frame."""

import threading
from functools import lru_cache
from io import BytesIO

import av

from speedref.matchlog.errors import LogError
from speedref.matchlog.records import Replay

QUALITY = 85
_decoding = threading.Lock()


def stills(replay: Replay) -> list[bytes]:
    with _decoding:  # A page asks for all of them at once, and one decoding serves it.
        return _decoded(replay)


@lru_cache(maxsize=3)
def _decoded(replay: Replay) -> list[bytes]:
    left, top, width, height = replay.focus
    jpegs = []
    try:
        with av.open(BytesIO(replay.video), "r") as video:
            for frame in video.decode(video=0):
                across, down, jpeg = frame.width, frame.height, BytesIO()
                box = (left * across, top * down, (left + width) * across, (top + height) * down)
                frame.to_image().crop(box).save(jpeg, "JPEG", quality=QUALITY)  # type: ignore[no-untyped-call]
                jpegs.append(jpeg.getvalue())
    except av.FFmpegError:
        raise LogError("this replay's video is damaged, but its call is safe in the log") from None
    return jpegs
