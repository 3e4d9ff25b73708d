"""Reads and writes video files, through the FFmpeg libraries inside PyAV's wheel."""

import logging
import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import av
import cv2
import numpy as np

from vision.files import FileError, check_readable
from vision.frame import Frame
from vision.geometry import Image

log = logging.getLogger(__name__)

_STAMPS = Fraction(1, 90_000)
_LENIENT: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
"""PyAV 18 refuses a file whose tags are not UTF-8 unless it is told otherwise, and 19 has no such option."""
_NOT_FILMS = ("image2", "_pipe", "tty")
"""FFmpeg also opens still pictures and plain text as video."""


class Video:
    """A recording's frames, upright and in order, timed by the file's own stamps from the first frame."""

    def __init__(self, path: Path) -> None:
        check_readable(path)
        self.path = path
        try:
            # Absolute, or FFmpeg takes a name such as `12:30.mp4` for a protocol.
            self._container = av.open(str(path.absolute()), "r", **_LENIENT)
        except av.FFmpegError as error:
            raise FileError(
                path, f"is not a video that can be read ({error.strerror})", "give an MP4, MOV, MKV, WebM or AVI file"
            ) from None
        if not self._container.streams.video or self._container.format.name.endswith(_NOT_FILMS):
            self._container.close()
            raise FileError(path, "holds no video", "give a recording, or use `speedref read` for a photograph")
        self._stream = self._container.streams.video[0]
        if not self._stream.codec_context:
            self._container.close()
            raise FileError(path, "uses a codec that cannot be decoded", "convert it to H.264")
        self.fps = float(self._stream.average_rate or self._stream.guessed_rate or 30)
        self.seconds = self._container.duration / av.time_base if self._container.duration else None

    def __iter__(self) -> Iterator[Frame]:
        start, latest = None, None
        converter = av.video.reformatter.VideoReformatter()
        for picture in self._pictures():
            start = picture.time if start is None else start
            t = picture.time - start if picture.time is not None and start is not None else None
            if t is None or (latest is not None and t <= latest):
                t = 0.0 if latest is None else latest + 1 / self.fps
            latest = t
            image = converter.reformat(picture, format="bgr24").to_ndarray()
            yield Frame(np.ascontiguousarray(np.rot90(image, round(picture.rotation / 90))), t)
        if latest is None:
            raise FileError(self.path, "has no frame that can be decoded", "copy or record it again")

    def _pictures(self) -> Iterator[av.VideoFrame]:
        damaged = 0
        try:
            for packet in self._container.demux(self._stream):
                try:
                    yield from self._stream.decode(packet)
                except av.InvalidDataError:
                    damaged += 1
        except av.FFmpegError as error:
            log.warning("%s: stopped early, because the rest cannot be read (%s)", self.path, error.strerror)
        if damaged:
            log.warning("%s: skipped damaged frames (%d)", self.path, damaged)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._container.close()


class Recorder:
    """Writes H.264 that browsers and phones play, keeping each frame's time. The file appears with the first frame."""

    def __init__(self, path: Path, *, fps: float, quality: int = 23) -> None:
        if path.suffix.lower() not in (".mp4", ".mov", ".mkv"):
            raise FileError(path, "is not a name for an H.264 video", "end it in .mp4, .mov or .mkv")
        writable = os.access(path if path.exists() else path.parent, os.W_OK)
        if path.is_dir() or not path.parent.is_dir() or not writable:
            raise FileError(path, "cannot be written", "name a file in a folder that exists and that you may write to")
        self.path = path
        self._container = av.open(str(path.absolute()), "w")
        options = {"preset": "superfast", "crf": str(quality)}
        self._stream = self._container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        self._stream.pix_fmt = "yuv420p"
        self._stream.codec_context.time_base = _STAMPS
        self._started = False

    def write(self, frame: Frame) -> None:
        height, width = (side // 2 * 2 for side in frame.image.shape[:2])
        if not self._started:
            self._stream.width, self._stream.height = width, height
        planes: Image = cv2.cvtColor(frame.image[:height, :width], cv2.COLOR_BGR2YUV_I420)
        picture = av.VideoFrame.from_ndarray(planes, format="yuv420p")
        picture.pts, picture.time_base = round(frame.t / _STAMPS), _STAMPS
        self._encode(picture)
        self._started = True

    def _encode(self, picture: av.VideoFrame | None) -> None:
        try:
            self._container.mux(self._stream.encode(picture))
        except av.FFmpegError as error:
            self._started = False
            raise FileError(self.path, f"cannot be written ({error.strerror})", "choose another place") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        try:
            if self._started:
                self._encode(None)
            self._container.close()
        except av.FFmpegError as failure:
            if error is None:
                raise FileError(self.path, f"cannot be finished ({failure.strerror})", "choose another place") from None
