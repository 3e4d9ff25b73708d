import sys
from itertools import islice

import pytest

from tests.helpers.devices.fake_cameras import GLOBAL_SHUTTER, MODULE_2, MODULE_3, Pi, first
from vision.cameras.camera import CameraError
from vision.cameras.camera_settings import CameraSettings
from vision.cameras.choose import choose_camera
from vision.cameras.pi.camera import PiCamera


def camera_on(pi, **settings):
    return PiCamera(CameraSettings(**settings), pi.library, clock=pi.clock)


def film(frames, seconds):
    return list(islice(frames, round(56 * seconds)))


@pytest.mark.parametrize(
    ("modes", "settings", "sensor", "picture", "fps"),
    [
        (MODULE_3, {}, (2304, 1296), (1280, 720), 56),
        (MODULE_3, {"fps": 30}, (2304, 1296), (1280, 720), 30),
        (MODULE_3, {"fps": 120}, (1536, 864), (1280, 720), 120),
        (MODULE_3, {"sensor_mode": "1536 X 864", "size": "1920x1080"}, (1536, 864), (1536, 864), 60),
        (MODULE_2, {}, (1640, 1232), (1120, 842), 42),
        (GLOBAL_SHUTTER, {}, (1456, 1088), (1120, 836), 60),
    ],
)
def test_each_module_sees_as_much_of_the_table_as_its_frame_rate_allows(modes, settings, sensor, picture, fps):
    pi = Pi(modes, autofocus=modes is MODULE_3)
    one, two = first(camera_on(pi, **settings), 2)
    assert pi.config["sensor"] == {"output_size": sensor, "bit_depth": 10}
    assert (one.image.shape[1::-1], round(1 / (two.t - one.t))) == (picture, fps)
    assert list(one.image[0, 0]) == [0, 0, 255]
    assert (pi.held, pi.is_open) == (0, False)


def test_a_mode_that_the_module_lacks_is_answered_with_those_it_has():
    with pytest.raises(CameraError, match=r"has no mode 1640x1232: .* 1536x864, 2304x1296, 4608x2592$"):
        first(camera_on(Pi(), sensor_mode="1640x1232"), 1)


def test_a_frame_is_stamped_when_its_exposure_began():
    pi = Pi()
    [frame] = first(camera_on(pi), 1)
    assert frame.t == pytest.approx(pi.clock.now - 0.02 - 0.004, abs=1e-6)


def test_stamps_from_another_clock_give_way_to_the_time_of_arrival():
    [frame] = first(PiCamera(CameraSettings(), Pi().library, clock=lambda: 50.0), 1)
    assert frame.t == 50


@pytest.mark.parametrize(
    ("needs_ms", "settings", "least_ms", "most_ms"),
    [
        (16, {}, 4, 4),
        (48, {}, 8.4, 13.4),
        (900, {}, 14, 17.9),
        (0.6, {}, 0.3, 0.53),
        (16, {"mains_hz": 50}, 10, 10),
        (16, {"mains_hz": 60}, 8.333, 8.333),
        (55, {"mains_hz": 60}, 16.667, 16.667),
        (900, {"mains_hz": 50}, 10, 10),
        (900, {"mains_hz": 60}, 16.667, 16.667),
        (0.6, {"mains_hz": 50}, 0.3, 0.53),
        (900, {"exposure_ms": 2}, 2, 2),
        (16, {"exposure_ms": 18, "mains_hz": 50}, 20, 20),
    ],
)
@pytest.mark.parametrize("most_gain", [6, 8, 10, 16])
def test_the_exposure_is_as_short_as_the_light_and_its_flicker_allow(needs_ms, settings, least_ms, most_ms, most_gain):
    pi = Pi(needs_ms=needs_ms, most_gain=most_gain)
    frames = camera_on(pi, **settings).frames()
    film(frames, 12)
    settled = pi.get_metadata()["ExposureTime"]
    assert least_ms <= settled / 1000 <= most_ms
    assert {pi.get_metadata()["ExposureTime"] for _ in islice(frames, 300)} == {settled}


@pytest.mark.parametrize("mains_hz", [0, 60])
def test_hands_that_change_the_light_a_little_do_not_keep_changing_the_exposure(mains_hz):
    for usual_ms in range(14, 60, 4):
        pi, exposures = Pi(needs_ms=usual_ms, most_gain=6), []
        frames = camera_on(pi, mains_hz=mains_hz).frames()
        for factor in (0.92, 1.08) * 8:
            pi.needs_ms = usual_ms * factor
            film(frames, 1)
            exposures.append(pi.controls["ExposureTime"])
        assert len(set(exposures[8:])) == 1, usual_ms


def test_colour_ignores_a_passing_hand_and_follows_a_new_lamp():
    pi = Pi()
    frames = camera_on(pi).frames()
    film(frames, 2)
    pi.lamp_colour, pi.needs_ms = (1.2, 2.6), 20
    film(frames, 3)
    assert pi.get_metadata()["ColourGains"] == (1.9, 1.7)
    pi.needs_ms = 90
    film(frames, 6)
    assert (pi.controls["AwbEnable"], pi.controls["ColourGains"]) == (False, (1.2, 2.6))


CARDS, LOWER_CARDS, HAND, WALL = (1.8, 0), (3.0, 0), (2.1, 0.4), (0.3, 0.9)
"""Each is a distance in dioptres, and a share of the picture."""


@pytest.mark.parametrize("before", [None, HAND, WALL, LOWER_CARDS], ids=["bare", "a hand", "not aimed", "too low"])
def test_focus_comes_to_hold_on_the_cards_whatever_the_camera_faced_first(before):
    pi = Pi()
    pi.subject, frames = before, camera_on(pi).frames()
    film(frames, 10)
    pi.subject = CARDS
    film(frames, 6)
    assert (pi.controls["AfMode"], pi.lens) == (0, 1.8)


def lens_in_play(pi, frames, seconds):
    """Where the lens is in each frame, while hands come and go."""
    for number in range(round(56 * seconds)):
        pi.subject = (4.0, 0.1 + number // 56 % 4 * 0.2)
        next(frames)
        yield pi.lens


def test_focus_holds_while_hands_move_and_while_the_players_are_stuck():
    pi = Pi()
    frames = camera_on(pi).frames()
    film(frames, 4)
    assert set(lens_in_play(pi, frames, 20)) == {1.8}
    pi.subject = (1.8, 0.05)
    assert {pi.controls["AfMode"] for _ in islice(frames, 56 * 10)} == {0}


def test_a_deal_that_starts_before_the_focus_has_settled_again_is_filmed_with_the_last_one():
    pi = Pi()
    frames = camera_on(pi).frames()
    film(frames, 4)
    pi.subject = None
    film(frames, 4)
    assert set(list(lens_in_play(pi, frames, 10))[60:]) == {1.8}


def test_a_known_height_fixes_the_focus_where_the_lens_can_move():
    moving, fixed = Pi(), Pi(MODULE_2, autofocus=False)
    for pi in (moving, fixed):
        first(camera_on(pi, height_cm=50), 100)
    assert (moving.controls["AfMode"], moving.controls["LensPosition"]) == (0, 2.0)


def test_a_loose_ribbon_cable_is_named_and_the_camera_let_go():
    pi = Pi()
    frames = camera_on(pi).frames()
    film(frames, 1)
    pi.silent = True
    with pytest.raises(CameraError, match=r"Pi camera \(imx708\) has stopped .* ribbon cable"):
        next(frames)
    assert not pi.is_open


def test_a_usb_camera_that_libcamera_lists_is_not_the_pi_camera():
    pi = Pi()
    pi.listed = [{"Model": "Webcam", "Id": "/base/axi/pcie@120000/rp1/usb@200000-1:1.0-046d:0825", "Num": 0}]
    with pytest.raises(CameraError, match="is not connected"):
        first(camera_on(pi), 1)


def test_a_module_in_use_says_so_and_leaves_no_file_open():
    pi = Pi()
    pi.busy = True
    with pytest.raises(CameraError, match="other program"):
        first(camera_on(pi), 1)
    assert pi.notifymeread.closed


@pytest.mark.parametrize(
    ("failure", "fix"),
    [
        ("ModuleNotFoundError(\"No module named 'libcamera'\")", "--system-site-packages"),
        ("ValueError('numpy.dtype size changed')", "simplejpeg"),
    ],
)
def test_each_way_of_installing_picamera2_wrongly_is_named_at_once(tmp_path, monkeypatch, failure, fix):
    (tmp_path / "picamera2.py").write_text(f"raise {failure}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "picamera2", raising=False)
    with pytest.raises(CameraError, match=fix):
        choose_camera(CameraSettings(source="Pi"))
