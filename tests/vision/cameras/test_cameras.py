import time
from functools import partial
from itertools import islice
from types import SimpleNamespace

import cv2
import pytest
from pydantic import ValidationError

from tests.helpers.devices.fake_cameras import Usb, V4l2Controls, first, until
from vision.cameras.camera import CameraError
from vision.cameras.camera_settings import CameraSettings
from vision.cameras.choose import Auto, choose_camera
from vision.cameras.feed import Feed
from vision.cameras.webcam import Webcam, attached_webcams


@pytest.fixture
def device(tmp_path):
    (tmp_path / "video0").touch()
    return tmp_path / "video0"


def webcam(usb, device, platform="linux", model="", built_in=False, **settings):
    return Webcam(device, CameraSettings(**settings), model=model, built_in=built_in, platform=platform, capture=usb)


@pytest.mark.parametrize(
    ("platform", "backend"), [("linux", cv2.CAP_V4L2), ("darwin", cv2.CAP_AVFOUNDATION), ("win32", cv2.CAP_DSHOW)]
)
def test_a_webcam_is_asked_for_mjpg_in_the_way_that_its_system_needs(device, caplog, platform, backend):
    usb = Usb()
    first(webcam(usb, device if platform == "linux" else 1, platform), 1)
    assert (usb.backend, usb.get(cv2.CAP_PROP_FPS), usb.released, caplog.messages) == (backend, 60, True, [])


def test_a_webcam_that_agrees_to_more_than_it_can_do_is_found_out_once(device, caplog):
    camera = webcam(Usb(mjpg=False), device, model="Webcam", size="1920x1080")
    first(camera, 1)
    first(camera, 1)
    assert [message.partition(") ")[2] for message in caplog.messages] == [
        "gives 1280x720, not 1920x1080",
        "gives 10 frames a second, not 60: it has no MJPG, so a smaller camera.size may be faster",
    ]


@pytest.mark.parametrize(("platform", "value"), [("linux", 100), ("win32", -7), ("darwin", 0)])
def test_a_fixed_exposure_lasts_until_the_webcam_is_closed(device, caplog, platform, value):
    usb = Usb()
    frames = webcam(usb, device if platform == "linux" else 0, platform, exposure_ms=10).frames()
    next(frames)
    assert usb.get(cv2.CAP_PROP_EXPOSURE) == value
    assert ("did not take an exposure of 10.0 ms" in caplog.text) is (platform == "darwin")
    during = usb.get(cv2.CAP_PROP_AUTO_EXPOSURE)
    frames.close()
    assert platform != "linux" or (during, usb.get(cv2.CAP_PROP_AUTO_EXPOSURE)) == (1, 3)


@pytest.mark.parametrize(("mains_hz", "choice"), [(50, 1), (60, 2), (0, 0)])
def test_a_webcam_is_told_the_mains_frequency_and_keeps_its_automatic_exposure(device, monkeypatch, mains_hz, choice):
    usb, controls = Usb(), V4l2Controls({V4l2Controls.POWER_LINE_FREQUENCY: 0})
    monkeypatch.setattr("fcntl.ioctl", controls)
    frames = webcam(usb, device, mains_hz=mains_hz).frames()
    next(frames)
    assert (*controls.values(), usb.get(cv2.CAP_PROP_AUTO_EXPOSURE)) == (choice, 3)
    frames.close()
    assert list(controls.values()) == [0]


def test_a_webcam_that_cannot_be_told_the_mains_frequency_exposes_for_one_flicker(device, monkeypatch):
    usb = Usb()
    monkeypatch.setattr("fcntl.ioctl", V4l2Controls())
    frames = webcam(usb, device, mains_hz=50).frames()
    next(frames)
    assert (usb.get(cv2.CAP_PROP_AUTO_EXPOSURE), usb.get(cv2.CAP_PROP_EXPOSURE)) == (1, 100)


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_elsewhere_no_exposure_is_one_flicker_so_it_stays_automatic(caplog, platform):
    usb = Usb()
    first(webcam(usb, 0, platform, mains_hz=50), 1)
    assert (cv2.CAP_PROP_EXPOSURE in usb.values, "anti-flicker to 50 Hz" in caplog.text) == (False, True)


def timed_webcam(usb, platform):
    return Webcam(0, CameraSettings(), platform=platform, capture=usb, clock=usb.clock)


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_a_webcam_that_takes_seconds_to_wake_is_waited_for_and_each_frame_is_timed_when_it_came(platform):
    usb = Usb(waking_s=6)
    frames = islice(timed_webcam(usb, platform).frames(), 4)
    assert [usb.clock.now - frame.t for frame in frames] == [0, 0, 0, 0]


@pytest.mark.parametrize("platform", ["win32", "darwin"])
@pytest.mark.parametrize(("frames", "cause"), [(0, "gives no picture"), (3, "has stopped sending")])
def test_a_silent_webcam_is_let_go_so_that_it_can_be_opened_again(platform, frames, cause):
    usb = Usb(frames=frames)
    with pytest.raises(CameraError, match=cause):
        first(timed_webcam(usb, platform), 4)
    assert usb.released


@pytest.mark.parametrize("source", ["auto", "1"])
def test_macos_asks_for_permission_and_the_camera_starts_once_it_is_given(monkeypatch, source):
    usb = Usb(frames=10**6)
    usb.permission = "not asked"
    monkeypatch.setattr("vision.cameras.choose.sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr("vision.cameras.choose.Webcam", partial(Webcam, platform="darwin", capture=usb))
    with Feed(choose_camera(CameraSettings(source=source)), lambda: None) as feed:
        assert ("Privacy & Security" in until(lambda: feed.problem), usb.permission) == (True, "asked")
        usb.permission = "given"
        until(feed.take)


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ([99.9, 99.95], [99.9, 99.95]),
        ([99.9, 99.9], [99.9, 100]),
        ([0, 0.03], [100, 100]),
        ([100.03, 1.8e9], [100, 100]),
    ],
    ids=["sound", "stuck", "from zero", "from the future"],
)
def test_a_drivers_stamps_are_used_only_if_they_make_sense(device, stamps, times):
    camera = Webcam(
        device, CameraSettings(), platform="linux", capture=Usb(stamp=stamps.__getitem__), clock=lambda: 100
    )
    assert [frame.t for frame in first(camera, 2)] == pytest.approx(times)


def test_a_torn_frame_is_skipped_and_an_unplugged_webcam_is_let_go(device):
    usb, seen = Usb(frames=4, torn={1}), []
    with pytest.raises(CameraError, match=r"has stopped sending pictures: .* plug it in again"):
        seen.extend(int(frame.image[0, 0, 0]) for frame in webcam(usb, device).frames())
    assert (seen, usb.released) == ([0, 2, 3], True)


@pytest.mark.parametrize(
    ("usb", "platform", "advice"),
    [(Usb(frames=0), "linux", "other program"), (Usb(opens=False), "darwin", "Privacy & Security")],
)
def test_a_webcam_that_gives_nothing_says_what_to_do(device, usb, platform, advice):
    with pytest.raises(CameraError, match=advice):
        first(webcam(usb, device if platform == "linux" else 0, platform), 1)


def test_linux_lists_usb_cameras_and_not_a_pis_codecs(tmp_path):
    def node(number, folder, index=0, **attributes):
        (tmp_path / folder / "interface").mkdir(parents=True, exist_ok=True)
        for name, text in attributes.items():
            (tmp_path / folder / name).write_text(f"{text}\n")
        (tmp_path / f"video{number}").mkdir()
        (tmp_path / f"video{number}/index").write_text(f"{index}\n")
        (tmp_path / f"video{number}/device").symlink_to(tmp_path / folder / "interface")

    node(0, "usb1", idVendor="04f2", product="Integrated Camera", removable="fixed")
    node(1, "usb1", index=1)
    node(2, "usb2", idVendor="046d", product="HD Webcam", removable="removable")
    node(10, "codec")
    assert [(camera.name, camera.built_in) for camera in attached_webcams(CameraSettings(), tmp_path)] == [
        ("HD Webcam (/dev/video2)", False),
        ("Integrated Camera (/dev/video0)", True),
    ]


def test_auto_waits_for_a_camera_says_which_and_never_turns_to_the_laptops_own(device):
    plugged = []
    auto = Auto(lambda: plugged)
    with pytest.raises(CameraError, match="the camera is not connected: plug one in"):
        first(auto, 1)
    overhead = Usb()
    plugged += [
        webcam(Usb(opens=False), device, model="Busy"),
        webcam(overhead, device, model="Overhead"),
        webcam(Usb(), device, model="Laptop", built_in=True),
    ]
    [frame] = first(auto, 1)
    assert (auto.name.split()[0], frame.t < time.monotonic(), overhead.released) == ("Overhead", True, True)
    del plugged[:2]
    with pytest.raises(CameraError, match=r"Overhead .* is not connected"):
        first(auto, 1)


@pytest.mark.parametrize("source", ["auto", " AUTO ", 7, "7", "/dev/video77", "/dev/v4l/by-id/usb-cam-video-index0"])
def test_a_camera_that_is_not_plugged_in_yet_is_no_error(source):
    assert choose_camera(CameraSettings(source=source)).live


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("webcam", "^webcam does not exist: give auto, pi"),
        ("", "^camera.source does not exist"),
        ("-1", "^-1 does not exist"),
        ("a\0\nb", r"^'a\\x00\\nb' does not exist"),
        (".", "is a folder"),
        (__file__, "is not a video"),
        ("gopher://127.0.0.1/cam", "is not a stream's URL"),
        ("rtsp://", "is not a stream's URL"),
        ("rtsp:/admin:hunter2@127.0.0.1/cam", "^camera.source does not exist"),
    ],
)
def test_a_source_that_can_be_nothing_is_refused_at_once(source, message):
    with pytest.raises(CameraError, match=message):
        choose_camera(CameraSettings(source=source))


@pytest.mark.parametrize(
    ("setting", "fix"),
    [
        ({"size": "720p"}, "as in 1280x720"),
        ({"size": "12x7"}, "from 120 to 4096"),
        ({"sensor_mode": "full"}, "as in 1280x720"),
        ({"mains_hz": 100}, "give 50, 60, or 0"),
        ({"exposure_ms": float("nan")}, "exposure_ms"),
        ({"frame_rate": 30}, "frame_rate"),
    ],
)
def test_a_bad_setting_is_told_how_to_write_it(setting, fix):
    with pytest.raises(ValidationError, match=fix):
        CameraSettings(**setting)
