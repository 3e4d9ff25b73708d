"""Reads and writes video files, through the FFmpeg libraries inside PyAV's wheel."""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import filetype

from vision.frame import Frame
from vision.geometry import Image
from vision.media.decoding import DECODER_LIMITS, MOST_PIXELS, STAMPS, FrameConverter
from vision.media.files import FileError, check_readable

log = logging.getLogger(__name__)

_NOT_FILMS = ("image2", "_pipe", "tty")
"""FFmpeg also opens still pictures and plain text as video."""
_STILL_BRANDS = ("heic", "heix", "mif1", "avif")
"""HEIC and AVIF photographs are MP4 files inside."""
_INDEXED_LAST = ("mp4", "mov", "m4v", "3gp")
"""A camera writes the pictures first and their index last. Without the index, FFmpeg cannot open these."""
RESTART_S = 1.0
"""Stamps that go back by more than this have started again, as in recordings joined end to end."""
MISSING_S = 2.0
"""A recording that ends this long before it says it does has been cut short."""
FAST_START = {"movflags": "+faststart"}
"""Has FFmpeg put an MP4's index first, so that a phone can play it before it has it all."""


class Video(AbstractContextManager["Video"]):
    """A recording's frames, upright and in order, timed by the file's own stamps from the first frame.

    Pictures larger than 1080p are shrunk to about that. With `quiet`, it does not warn of damage.
    """

    def __init__(self, path: Path, *, quiet: bool = False) -> None:
        check_readable(path)
        self.path = path
        self._warn = log.debug if quiet else log.warning
        try:
            # Absolute, or FFmpeg takes a name such as `12:30.mp4` for a protocol.
            self._container = av.open(str(path.absolute()), "r", options=dict(DECODER_LIMITS), metadata_errors="ignore")
        except av.FFmpegError as error:
            raise _unreadable(path, error.strerror) from None
        try:
            self._stream = self._film()
        except FileError:
            self._container.close()
            raise
        self.fps = float(self._stream.average_rate or self._stream.guessed_rate or 30)
        self.has_times = av.format.Flags.no_timestamps not in av.format.Flags(self._container.format.flags)
        """A bare stream of pictures has none, so `fps` is only FFmpeg's guess."""
        self.seconds = self._container.duration / av.time_base if self._container.duration else None
        if self._stream.duration and self._stream.time_base:  # The sound can run on after the pictures.
            self.seconds = float(self._stream.duration * self._stream.time_base)

    def _film(self) -> av.VideoStream:
        """The stream to play. Raises FileError if there is none that can be decoded."""
        container = self._container
        cover = av.stream.Disposition.attached_pic
        films: list[av.VideoStream] = [s for s in container.streams.video if not s.disposition & cover]
        still = container.format.name.endswith(_NOT_FILMS) or container.metadata.get("major_brand") in _STILL_BRANDS
        if still or not films:
            raise FileError(self.path, "holds no video", "give a recording, or use `speedref read` for a photograph")
        if not (decoder := films[0].codec_context):
            raise FileError(self.path, "uses a codec that cannot be decoded", "convert it to H.264")
        if decoder.width * decoder.height > MOST_PIXELS:
            cause = f"is {decoder.width}x{decoder.height}, over the limit of {MOST_PIXELS / 1e6:.1f} megapixels"
            raise FileError(self.path, cause, "record or export it at 4K or less")
        decoder.options = dict(DECODER_LIMITS)
        return films[0]

    def __iter__(self) -> Iterator[Frame]:
        return FrameConverter(self._stream).frames(self._timed())

    def _timed(self) -> Iterator[tuple[av.VideoFrame, float]]:
        """Each picture with a time that never goes back, from 0."""
        start = None
        latest = None
        for picture in self._pictures():
            t = 0.0 if latest is None else latest + 1 / self.fps
            if (stamp := self._stamp(picture)) is not None:
                if start is None or stamp - start < t - RESTART_S:
                    start = stamp - t
                if latest is None or stamp - start > latest:
                    t = stamp - start
            latest = t
            yield picture, t
        if latest is None:
            raise FileError(self.path, "has no frame that can be decoded", "copy it again, or record at 4K or less")
        if self.seconds and latest + max(start or 0, 0) < self.seconds - MISSING_S:
            self._warn("%s: the video breaks off after %.0f of its %.0f seconds", self.path, latest, self.seconds)

    def _stamp(self, picture: av.VideoFrame) -> float | None:
        """The picture's own time. AVI holds only the order of decoding, and FFmpeg's other guesses are out of order."""
        ticks = picture.dts if self._container.format.name == "avi" else picture.pts
        return None if ticks is None or not self._stream.time_base else float(ticks * self._stream.time_base)

    def _pictures(self) -> Iterator[av.VideoFrame]:
        """Yields the pictures that can be decoded, and warns of the rest."""
        damaged = 0
        try:
            for packet in self._container.demux(self._stream):
                try:
                    yield from self._stream.decode(packet)
                except av.InvalidDataError:
                    damaged += 1
        except av.FFmpegError as error:
            self._warn("%s: reading stopped early, because the rest cannot be read (%s)", self.path, error.strerror)
        if damaged:
            self._warn("%s: reading skipped damaged frames (%d)", self.path, damaged)

    def __exit__(self, *_: object) -> None:
        self._container.close()


def _unreadable(path: Path, reason: str | None) -> FileError:
    """The error for a file that FFmpeg cannot open, with the likeliest cause."""
    if (kind := filetype.video_match(path)) and kind.extension in _INDEXED_LAST:
        cause = "was cut off before its index was written, as by a flat battery or an unfinished copy"
        return FileError(path, cause, "copy it again, or rebuild the index with a repair tool such as untrunc")
    return FileError(path, f"is not a video that can be read ({reason})", "give an MP4, MOV, MKV, WebM or AVI file")


def for_encoding(image: Image) -> av.VideoFrame:
    """The picture in the form that x264 takes. Both sides must be even."""
    planes: Image = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
    return av.VideoFrame.from_ndarray(planes, format="yuv420p")


class Recorder(AbstractContextManager["Recorder"]):
    """Writes H.264 that browsers and phones play, keeping each frame's time. The file appears with the first frame."""

    def __init__(self, path: Path, *, fps: float, quality: int = 23, fast_start: bool = False) -> None:
        if path.suffix.lower() not in (".mp4", ".mov", ".mkv"):
            raise FileError(path, "is not a name for an H.264 video", "end it in .mp4, .mov or .mkv")
        writable = os.access(path if path.exists() else path.parent, os.W_OK)
        if path.is_dir() or not path.parent.is_dir() or not writable:
            raise FileError(path, "cannot be written", "name a file in a folder that exists and that you may write to")
        self.path = path
        self._container = av.open(str(path.absolute()), "w", options=dict(FAST_START) if fast_start else None)
        options = {"preset": "superfast", "crf": str(quality), "x264-params": "cpu-independent=1"}
        self._stream = self._container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        self._stream.pix_fmt = "yuv420p"
        # Left to itself, x264 cuts each picture into a slice for every core, so the pixels depend on the machine.
        self._stream.codec_context.thread_count = 1
        self._stream.codec_context.time_base = STAMPS
        self._started = False

    def write(self, frame: Frame) -> None:
        """Adds a frame, less its last row or column if their number is odd."""
        width, height = (side // 2 * 2 for side in frame.size)
        if not self._started:
            self._stream.width = width
            self._stream.height = height
        picture = for_encoding(frame.image[:height, :width])
        picture.pts = round(frame.t / STAMPS)
        picture.time_base = STAMPS
        self._encode(picture)
        self._started = True

    def _encode(self, picture: av.VideoFrame | None) -> None:
        try:
            self._container.mux(self._stream.encode(picture))
        except av.FFmpegError as error:
            self._started = False
            raise FileError(self.path, f"cannot be written ({error.strerror})", "choose another place") from None

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            if self._started:
                self._encode(None)
            self._container.close()
        except av.FFmpegError as failure:
            if error is None:
                raise FileError(self.path, f"cannot be finished ({failure.strerror})", "choose another place") from None
