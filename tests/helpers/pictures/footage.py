"""Writes video as phones and webcams do, without the product's own writer."""

import struct
import subprocess
import sys
from fractions import Fraction
from itertools import chain

import av
import cv2
import numpy as np
import pytest

from tests import CHECKOUT
from tests.helpers.pictures.photos import photo
from vision.frame import Frame
from vision.media.video import Video

PQ, HLG = 16, 18
_QUICK = {
    "libx264": {"preset": "superfast", "crf": "21"},
    "libx265": {"preset": "ultrafast", "crf": "21", "x265-params": "log-level=none:pools=none:frame-threads=1"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "24", "b": "0"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8", "b": "4M"},
    "mjpeg": {"qmin": "3", "qmax": "3"},
}
_TO_BT2020 = np.array([[0.8956, 0.0880, 0.0164], [0.0114, 0.9195, 0.0691], [0.0433, 0.3293, 0.6274]])


def write(path, frames, codec="libx264", *, fps=30, hdr=None, sound=False, stretch=None, muxer=None, **encoder):
    frames = iter(frames)
    first = next(frames)
    tick = Fraction(1, fps if path.suffix == ".avi" else 90_000)
    with av.open(str(path), "w", container_options=muxer or {}) as container:
        audio = container.add_stream("libopus" if path.suffix == ".webm" else "aac", 48_000) if sound else None
        stream = container.add_stream(codec, fps, _QUICK[codec] | encoder)
        settings = stream.codec_context
        settings.height, settings.width = first.image.shape[:2]
        settings.time_base = tick
        settings.pix_fmt = "yuv420p10le" if hdr else "yuvj422p" if codec == "mjpeg" else "yuv420p"
        if hdr:
            settings.color_trc, settings.color_primaries, settings.colorspace = hdr, 9, 9
        if stretch:
            settings.sample_aspect_ratio = stretch
        heard = 0
        for frame in chain([first], frames):
            picture = _in_hdr(frame.image, hdr) if hdr else av.VideoFrame.from_ndarray(frame.image, "bgr24")
            picture.pts, picture.time_base = round(frame.t / tick), tick
            container.mux(stream.encode(picture))
            while audio and heard < frame.t * 48_000:
                hum = av.AudioFrame.from_ndarray(np.full((2, 960), 0.01, np.float32), "fltp", "stereo")
                hum.pts, hum.sample_rate, heard = heard, 48_000, heard + 960
                container.mux(audio.encode(hum))
        for ending in filter(None, (stream, audio)):
            container.mux(ending.encode(None))
    return path


def _in_hdr(image, transfer):
    """By BT.2100's forward curves, with white at 203 nits."""
    light = cv2.transform(cv2.LUT(image, ((np.arange(256) / 255) ** 2.4).astype(np.float32)), _TO_BT2020)
    nits = np.linspace(0, 203, 65536)
    if transfer == PQ:
        power = (nits / 10_000) ** 0.1593017578125
        code = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        scene = (nits / 1000) ** (1 / 1.2)
        high = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        code = np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)
    coded = (code * 65535).astype(np.uint16)[(light.clip(0, 1) * 65535).astype(np.uint16)]
    picture = av.VideoFrame.from_ndarray(coded, "bgr48le")
    return picture.reformat(format="yuv420p10le", dst_colorspace="BT2020", dst_color_range="MPEG")


def tag_as_turned(path, clockwise):
    """Writes into the track header the matrix by which a phone asks for its picture to be turned."""
    a, b, c, d = {90: (0, 1, -1, 0), 180: (-1, 0, 0, -1), 270: (0, -1, 1, 0)}[clockwise]
    data = bytearray(path.read_bytes())
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, a << 16, b << 16, 0, c << 16, d << 16)
    path.write_bytes(data)
    return path


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    return path


TABLE = photo(("10H", 80, 110, 0.2), ("QS", 230, 120, -0.1), size=(320, 240), card_px=140)


def still(image=TABLE, count=12, fps=30):
    return [Frame(image, n / fps) for n in range(count)]


def played(path):
    with Video(path) as video:
        return list(video)


def difference(image, other):
    return cv2.absdiff(image, other).mean()


def peak_mb(code, *args):
    """Of a fresh process. `getrusage` would count the memory of the one that started it."""
    if sys.platform != "linux":
        pytest.skip("reads /proc")
    report = "\nprint(*[line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line])"
    command = [sys.executable, "-c", f"import sys, pathlib\n{code}{report}", *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=CHECKOUT)
    *said, peak = done.stdout.splitlines()
    return int(peak) / 1024, said
