"""Frames of which a phone sends only a part sharply."""

import time

import cv2
import numpy as np
import pytest

from tests.helpers.pictures.photos import packed, photo
from vision.cameras import phone
from vision.cameras.pasting import Pasting
from vision.cameras.phone import PhoneCamera
from vision.cameras.phone_rate import PhoneRate
from vision.frame import SentFrame, SharpPart
from vision.geometry import point

TABLE = photo(("7H", 265, 240, 0.1), ("QS", 375, 240, -0.1), ("KD", 80, 100, 0), card_px=110)
PART = SharpPart(192, 144, 256, 192, 640, 480)
INSIDE, SPARE, BELOW = np.s_[144:336, 192:448], np.s_[40:160, 30:130], np.s_[380:470, 290:350]


def after_a_whole_frame(before, now):
    pasting = Pasting()
    pasting.whole(before, None)
    return pasting.whole(packed(now, PART), PART)


def apart(one, other):
    return np.abs(one.astype(int) - other).mean()


def with_an_arm(image):
    return cv2.rectangle(image.copy(), (280, 230), (360, 480), (120, 150, 210), cv2.FILLED)


def test_what_lies_still_around_the_part_stays_as_sharp_as_in_the_whole_frame():
    now = with_an_arm(TABLE)
    pasted = after_a_whole_frame(TABLE, now)
    assert np.array_equal(pasted[INSIDE], now[INSIDE])
    assert np.array_equal(pasted[SPARE], now[SPARE])


def test_it_stays_sharp_when_the_exposure_changes():
    darker = cv2.convertScaleAbs(TABLE, alpha=0.85)
    blurred = Pasting().whole(packed(darker, PART), PART)
    assert apart(after_a_whole_frame(TABLE, darker)[SPARE], darker[SPARE]) < 0.3 * apart(blurred[SPARE], darker[SPARE])


@pytest.mark.parametrize("arriving", [True, False])
def test_an_arm_outside_the_part_comes_and_goes_at_once(arriving):
    before, now = (TABLE, with_an_arm(TABLE)) if arriving else (with_an_arm(TABLE), TABLE)
    assert apart(after_a_whole_frame(before, now)[BELOW], now[BELOW]) < 0.1 * apart(before[BELOW], now[BELOW])


def test_a_knock_moves_the_whole_picture_at_once():
    def thumbnail(image):
        return cv2.resize(image, (80, 60), interpolation=cv2.INTER_AREA)

    knocked = np.roll(TABLE, (24, 40), axis=(0, 1))
    pasted = after_a_whole_frame(TABLE, knocked)
    assert apart(thumbnail(pasted), thumbnail(knocked)) < 0.1 * apart(thumbnail(TABLE), thumbnail(knocked))


def test_a_part_needs_no_whole_frame_of_its_size_before_it():
    assert after_a_whole_frame(np.rot90(TABLE), TABLE).shape == TABLE.shape


@pytest.mark.parametrize("quarters", [0, 1, 2, 3])
def test_the_part_is_asked_for_in_the_phones_own_picture_however_its_screen_has_rotated(quarters, monkeypatch):
    monkeypatch.setattr(phone, "LATE_S", 90)
    camera, turned, now = PhoneCamera(), np.rot90(TABLE, quarters), time.monotonic()
    for number, image in enumerate((TABLE, turned, turned)):
        camera.put(SentFrame("a", number, number, now - 2 + number, cv2.imencode(".jpg", image)[1].tobytes()))
    frames = camera.frames()
    assert [next(frames).size, next(frames).size] == [(640, 480)] * 2
    pile = np.zeros((480, 640), bool)
    pile[100, 80] = True
    [[row, column]] = np.argwhere(np.rot90(pile, quarters))
    left, top, right, bottom = camera.part_around([point(80, 100)], 20, (640, 480))
    middle = point(left + right, top + bottom) / 2 * turned.shape[1::-1]
    assert middle == pytest.approx((column, row), abs=2)
    assert (right - left) * turned.shape[1] == pytest.approx(2 * 20 * phone.SHARP_AROUND, abs=2)


def warning_at(fps, left_out, rate=None, since=0):
    rate = rate or PhoneRate()
    for number in range(5 * fps):
        rate.count(since + number / fps, left_out(number))
    return rate.warning


@pytest.mark.parametrize("fps", [1, 5, 14])
def test_under_fifteen_frames_a_second_the_warning_names_the_wifi(fps):
    assert f"Wi-Fi is too slow: it carries only {fps} picture" in warning_at(fps, lambda _: 30 // fps - 1)
    assert "Add light, and check the Wi-Fi" in warning_at(fps, lambda _: 0)


def test_a_dim_camera_at_fifteen_is_no_fault_of_the_wifi_but_a_third_of_the_frames_held_back_is():
    assert warning_at(15, lambda _: 0) is None
    assert "Wi-Fi is too slow" in warning_at(20, lambda number: number % 2)


def test_the_warning_goes_when_the_frames_come_back_and_a_locked_phone_earns_none():
    rate = PhoneRate()
    assert warning_at(5, lambda _: 5, rate)
    assert warning_at(30, lambda _: 0, rate, since=5) is None
    rate.count(70, 0)
    assert rate.warning is None
