import base64
import ssl
import struct
import threading
import time
import traceback
from contextlib import contextmanager
from http.client import parse_headers
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler
from urllib.parse import quote

import cv2
import numpy as np
import pytest

from speedref.dashboard.server.certificate import kept_certificate
from speedref.system.safe_files import write_whole
from tests.helpers.devices.fake_cameras import first, until
from tests.helpers.pictures.footage import TABLE, difference, still, write
from vision.cameras.camera import CameraError
from vision.cameras.camera_settings import CameraSettings
from vision.cameras.choose import choose_camera
from vision.cameras.feed import Feed, FeedState
from vision.cameras.network_camera import NetworkCamera, SenderClock, _with_login_escaped, url_name
from vision.cameras.stream_trust import KeptCertificates

JPEG = cv2.imencode(".jpg", TABLE)[1].tobytes()


class Phone(BaseHTTPRequestHandler):
    """Serves as a webcam app does."""

    def do_GET(self):
        if self.headers["Authorization"] != f"Basic {base64.b64encode(self.server.login).decode()}":
            self.answer(401, "WWW-Authenticate", 'Basic realm="phone"')
        elif self.path == "/video":
            self.answer(200, "Content-Type", "multipart/x-mixed-replace; boundary=next")
            while not self.server.hung_up.wait(0.01):
                part = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(JPEG), JPEG)
                self.wfile.write(part)
        elif self.path == "/frozen":
            self.server.hung_up.wait()
        else:
            self.answer(200, "Content-Type", "application/octet-stream")
            self.wfile.write(self.server.body)

    def answer(self, status, *header):
        self.send_response(status)
        self.send_header(*header)
        self.end_headers()

    def log_message(self, *args):
        pass


class Rtsp(StreamRequestHandler):
    """Sends an MPEG transport stream as RTP on the same connection (RFC 2326 and 2250)."""

    def handle(self):
        sdp = b"v=0\r\nm=video 0 RTP/AVP 33\r\na=control:video\r\n"
        while method := self.rfile.readline().partition(b" ")[0]:
            asked = parse_headers(self.rfile)
            if method == b"SETUP" and "TCP" not in asked["Transport"]:
                self.wfile.write(b"RTSP/1.0 461 Unsupported Transport\r\nCSeq: %s\r\n\r\n" % asked["CSeq"].encode())
                continue
            body = sdp if method == b"DESCRIBE" else b""
            head = f"RTSP/1.0 200 OK\r\nCSeq: {asked['CSeq']}\r\nSession: 1\r\nContent-Length: {len(body)}\r\n"
            self.wfile.write(f"{head}Transport: RTP/AVP/TCP;interleaved=0-1\r\n\r\n".encode() + body)
            for number, start in enumerate(range(0, len(self.server.body) * (method == b"PLAY"), 7 * 188)):
                packet = struct.pack("!BBHII", 0x80, 33, number, 0, 1) + self.server.body[start : start + 7 * 188]
                self.wfile.write(struct.pack("!cBH", b"$", 0, len(packet)) + packet)


@contextmanager
def camera_server(handler, scheme, certificate=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if certificate:
            server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            server.tls.load_cert_chain(certificate)
            server.socket = server.tls.wrap_socket(server.socket, server_side=True)
        server.hung_up, server.body = threading.Event(), b"<html>Press play</html>"
        server.login, server.handle_error = b"left:hunter2", lambda *args: None
        server.url = f"{scheme}://left:hunter2@127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.hung_up.set()
            server.shutdown()


@pytest.fixture
def phone():
    with camera_server(Phone, "http") as server:
        yield server


@pytest.mark.parametrize(("handler", "scheme"), [(Phone, "https"), (Rtsp, "rtsp"), (Rtsp, "rtsps")])
def test_rtsp_plays_and_so_does_a_camera_that_signed_its_own_certificate(tmp_path, handler, scheme):
    with camera_server(handler, scheme, kept_certificate(tmp_path) if scheme.endswith("s") else None) as server:
        server.body = write(tmp_path / "v.ts", still(count=90)).read_bytes()
        frames = first(NetworkCamera(f"{server.url}/video", KeptCertificates(tmp_path, write_whole)), 5)
    assert [difference(frame.image, TABLE) < 4 for frame in frames] == [True] * 5


@pytest.fixture(params=[(Phone, "https"), (Rtsp, "rtsps")], ids=["https", "rtsps"])
def replaced(request, tmp_path):
    """A camera that has been watched once, and now shows another certificate."""
    (tmp_path / "other").mkdir()
    with camera_server(*request.param, kept_certificate(tmp_path)) as server:
        server.body = write(tmp_path / "v.ts", still(count=90)).read_bytes()
        camera = choose_camera(
            CameraSettings(source=f"{server.url}/video"), certificates=KeptCertificates(tmp_path, write_whole)
        )
        first(camera, 1)
        server.tls.load_cert_chain(kept_certificate(tmp_path / "other"))
        yield camera


def test_another_certificate_is_refused_until_the_kept_one_is_deleted(replaced, tmp_path):
    [kept] = (tmp_path / "cameras").iterdir()
    with pytest.raises(CameraError, match=f"another certificate than before.*{kept.name}"):
        first(replaced, 1)
    kept.unlink()
    assert difference(first(replaced, 1)[0].image, TABLE) < 4


def test_the_connection_that_carries_the_password_is_itself_checked(replaced, tmp_path, monkeypatch):
    [kept] = (tmp_path / "cameras").iterdir()
    monkeypatch.setattr(ssl, "get_server_certificate", lambda *_, **__: kept.read_text())
    with pytest.raises(CameraError, match="gives no video"):
        first(replaced, 1)


def test_a_new_certificate_that_an_authority_vouches_for_takes_the_old_ones_place(tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    with camera_server(Phone, "https", kept_certificate(tmp_path)) as server:
        by_name = f"{server.url}/video".replace("127.0.0.1", "localhost")
        camera = NetworkCamera(by_name, KeptCertificates(tmp_path, write_whole))
        first(camera, 1)
        server.tls.load_cert_chain(renewed := kept_certificate(tmp_path / "other"))
        monkeypatch.setenv("SSL_CERT_FILE", str(renewed))
        first(camera, 1)
    [kept] = (tmp_path / "cameras").iterdir()
    assert kept.read_text() in renewed.read_text()


def test_a_phones_stream_is_joined_again_after_it_hangs_up(phone):
    before = time.monotonic()
    with Feed(choose_camera(CameraSettings(source=f"{phone.url}/video")), lambda: None) as feed:
        frame = until(feed.take)
        assert (difference(frame.image, TABLE) < 4, before < frame.t <= time.monotonic()) == (True, True)
        phone.hung_up.set()
        assert until(lambda: feed.problem).startswith(f"http://127.0.0.1:{phone.server_port} ")
        phone.hung_up.clear()
        until(lambda: feed.state is FeedState.WATCHING)


@pytest.mark.parametrize("password", ["a#b", "#1?x", "p#ss@w:rd", "a/b?c", "100%", "é ü", "12#34"])
def test_a_password_is_typed_as_it_is_or_escaped(phone, password):
    phone.login = f"left:{password}".encode()
    for typed in (password, quote(password, safe="")):
        [frame] = first(NetworkCamera(f"{phone.url}/video".replace("hunter2", typed)), 1)
        assert difference(frame.image, TABLE) < 4


@pytest.mark.parametrize(
    "address",
    [
        "admin:pw@cam.test/live?user=me@other.test",
        "admin:pw@cam.test:554/ch1@main",
        "cam.test:8080?user=me@other.test",
        "admin:caf%E9!@[::1]/video.cgi?pwd=p@ss",
    ],
)
def test_an_address_that_already_has_a_host_keeps_its_meaning(address):
    assert _with_login_escaped(address) == address


@pytest.mark.parametrize("name", ["shot.jpg", "snapshot", "shot.png"])
def test_the_address_of_a_still_picture_is_named_as_one(phone, name):
    phone.body = cv2.imencode(".png", TABLE)[1].tobytes() if "png" in name else JPEG
    with pytest.raises(CameraError, match="is a still picture, not a stream"):
        first(NetworkCamera(f"{phone.url}/{name}"), 1)


def test_h264_is_stamped_on_our_clock_and_never_in_the_future(phone, tmp_path):
    phone.body = write(tmp_path / "v.ts", still(count=30), sound=True).read_bytes()
    before, frames = time.monotonic(), first(NetworkCamera(f"{phone.url}/v.ts"), 20)
    assert before <= frames[0].t <= frames[-1].t <= time.monotonic()
    assert difference(frames[-1].image, TABLE) < 4


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda url: url.replace("hunter2", "hunter22") + "/video", "refuses the name or password"),
        (lambda url: url + "/index.html?password=hunter2", "not of a page that shows it"),
        (lambda url: url + "/frozen", "does not answer"),
    ],
)
def test_a_stream_that_fails_says_why_without_the_password(phone, monkeypatch, spoil, cause):
    monkeypatch.setattr("vision.cameras.network_camera.TIMEOUTS_S", (0.3, 0.3) if "answer" in cause else (30, 30))
    camera = NetworkCamera(spoil(phone.url))
    with pytest.raises(CameraError, match=cause) as caught:
        first(camera, 1)
    assert "hunter" not in "".join(traceback.format_exception(caught.value)) + repr(CameraSettings(source=phone.url))


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("rtsp://admin:hunter2@cam.test:554/live", "rtsp://cam.test:554"),
        ("rtsp://admin:hun@ter2@[::1]/live", "rtsp://[::1]"),
        ("rtsp://admin:12/hunter2@cam.test/live", "rtsp://..."),
        ("rtsp://admin:hunter2", "rtsp://..."),
        ("rtsp://cam.test/user=admin&password=hunter2", "rtsp://cam.test"),
        ("http://cam.test?pwd=hun@ter2", "http://..."),
    ],
)
def test_a_streams_name_holds_no_password_wherever_it_was_put(url, name):
    assert url_name(url) == name


def test_wifi_jitter_and_a_slow_clock_are_taken_out_of_an_hours_stamps():
    captured = 500 + np.arange(30 * 3600) / 30
    arrived = captured + 0.05 + np.random.default_rng(0).exponential(0.03, len(captured))
    clock = SenderClock()
    times = [clock.captured(*pair) for pair in zip((captured - 500) * 0.999, arrived, strict=True)]
    assert np.abs(times - captured - 0.05)[300:].max() < 0.015


def test_a_sender_that_starts_again_from_zero_is_followed():
    clock = SenderClock()
    assert [clock.captured(*pair) for pair in [(60, 500), (61, 501), (0, 502), (1, 503)]] == [500, 501, 502, 503]
