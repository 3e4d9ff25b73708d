"""A network camera or a phone, through FFmpeg."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from urllib.parse import quote

import av

from vision.cameras.camera import CameraError
from vision.cameras.stream_trust import KeptCertificates, tls_options
from vision.frame import Frame, Frames
from vision.media.decoding import DECODER_LIMITS, FrameConverter

SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "tcp", "udp")
TIMEOUTS_S = (8.0, 2.5)
"""How long to wait for a connection, and for each read."""
MOST_LAG_S = 2.0
"""Frames that queue up in the network cannot be dropped, so beyond this the stream is joined afresh."""
DRIFT = 0.002
"""How much slower than ours the sender's clock may run: twice the gap between 29.97 and 30 frames a second."""
_UNSTAMPED = ("mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc")
"""These formats carry no times, and FFmpeg makes some up."""
_STILLS = ("image2", "_pipe", "mjpeg")
"""The ends of the names of formats that may hold one picture."""
_HOST = r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::[0-9]+)?(?:[/?]|$)"
_WELL_FORMED = re.compile(rf"(?:[^/?#]*@)?{_HOST}")
_LOGIN = re.compile(rf"[^:/?#]*:.*?@(?={_HOST})")
_PROMPT = {"probesize": "500000", "analyzeduration": "500000", "rtsp_flags": "prefer_tcp"}
"""FFmpeg's options for starting at once: it studies only half a second of the stream."""


def url_name(url: str) -> str:
    """Returns the URL's scheme and host alone, because cameras also take their password in the path or the query."""
    scheme, _, rest = url.partition("://")
    authority = re.split("[/?#]", rest)[0]
    host = authority.rpartition("@")[2]
    plain = "@" not in rest[len(authority) :] and re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]+)?", host)
    return f"{scheme}://{host if plain else '...'}"


def _with_login_escaped(address: str) -> str:
    """Returns the address with any #, ? or / in its password escaped, since those would end the host.

    An address that has a host as it stands is left alone.

    >>> _with_login_escaped("admin:a#b@cam.local:554/live?x=1")
    'admin:a%23b@cam.local:554/live?x=1'
    """
    if _WELL_FORMED.match(address) or not (login := _LOGIN.match(address)):
        return address
    return re.sub("[#?/]", lambda sign: quote(sign[0], safe=""), login[0]) + address[login.end() :]


class SenderClock:
    """Moves a stream's own stamps onto our clock, by the frame that came soonest, which takes out the jitter."""

    def __init__(self) -> None:
        self._offset = math.inf
        self._stamp = -math.inf

    def captured(self, stamp: float, arrived: float) -> float:
        """Returns when the frame with that stamp was captured, on our clock."""
        step = stamp - self._stamp
        allowed = self._offset + DRIFT * step if step >= 0 else math.inf  # It may start again from 0.
        self._offset = min(allowed, arrived - stamp)
        self._stamp = stamp
        return stamp + self._offset


class NetworkCamera:
    """A stream at a URL. `certificates` is where a secure one's certificate is kept."""

    live = True

    def __init__(self, url: str, certificates: KeptCertificates | None = None) -> None:
        self._certificates = certificates
        scheme, _, rest = url.partition("://")
        self._url = f"{scheme.lower()}://{_with_login_escaped(rest)}"
        self.name = url_name(self._url)
        if scheme.lower() not in SCHEMES or not rest or not url.isprintable():
            raise CameraError(
                self.name, "is not a stream's URL", "give one such as rtsp://HOST/PATH or http://HOST/PATH"
            )

    def frames(self) -> Frames:
        """Yields the stream's frames, and raises `CameraError` when it fails or ends."""
        options = _PROMPT | tls_options(self._url, self.name, self._certificates, TIMEOUTS_S[0]) | DECODER_LIMITS
        try:
            with av.open(self._url, "r", options=options, timeout=TIMEOUTS_S, metadata_errors="ignore") as container:
                yield from self._decoded(container)
        except av.FFmpegError as error:  # Its own text holds the URL.
            raise CameraError(self.name, *_explained(error, secure="ca_file" in options)) from None
        raise CameraError(self.name, "has ended", "start the stream again")

    def _decoded(self, container: av.container.InputContainer) -> Iterator[Frame]:
        if not container.streams.video or not container.streams.video[0].codec_context:
            raise CameraError(self.name, "sends no video that can be decoded", "set it to H.264 or MJPEG")
        stream = container.streams.video[0]
        stream.codec_context.options = dict(DECODER_LIMITS)
        frames = FrameConverter(stream).frames(self._timed(container, stream))
        first: list[Frame] = []
        if container.format.name.endswith(_STILLS):
            with suppress(av.FFmpegError):  # A server that gives no length ends its picture by hanging up.
                first.extend(islice(frames, 2))
            if len(first) < 2:
                advice = "give the camera's video address, which often ends in /video, /stream or .mjpg"
                raise CameraError(self.name, "is a still picture, not a stream", advice)
        yield from chain(first, frames)

    def _timed(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> Iterator[tuple[av.VideoFrame, float]]:
        """Yields each decoded picture with the time of its capture."""
        clock = SenderClock()
        stamped = container.format.name not in _UNSTAMPED
        for packet in container.demux(stream):
            arrived = time.monotonic()
            try:
                pictures = stream.decode(packet)
            except av.InvalidDataError:
                continue  # Joined between key frames, or a packet was lost.
            for picture in pictures:
                t = clock.captured(picture.time, arrived) if stamped and picture.time is not None else arrived
                if arrived - t > MOST_LAG_S:
                    raise CameraError(self.name, "has fallen behind", "lower its picture size, or improve the network")
                yield picture, t


def _explained(error: av.FFmpegError, *, secure: bool) -> tuple[str, str]:
    """Returns the cause of an error and what to do about it, without the URL."""
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return "refuses the name or password", "write them as NAME:PASSWORD@ before the host"
    if isinstance(error, av.ExitError | ConnectionError | TimeoutError):
        return "does not answer", "check that it is on, and on this network"
    advice = "check the URL: it must be of the stream, not of a page that shows it"
    return (
        f"gives no video ({error.strerror})",
        f"{advice}, and renew its certificate if that has run out" if secure else advice,
    )
