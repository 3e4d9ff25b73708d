"""A phone's frames, late, lost, swapped and turned."""

from itertools import pairwise
from random import Random

import cv2
import numpy as np
import pytest

from evaluation.scoring import scored
from referee.deal.calls import Event
from referee.rules import Rules
from speedref.refereeing.gaps import SHORTEST_S
from tests.helpers.pictures.filming import Shoot, called
from tests.helpers.pictures.photos import packed, photo
from vision.cameras import phone
from vision.cameras.camera import CameraError
from vision.cameras.camera_settings import CameraSettings
from vision.cameras.choose import choose_camera
from vision.cameras.pasting import Pasting
from vision.cameras.phone import PhoneCamera, PhoneFirst, Sequencer
from vision.cameras.turning import Turning
from vision.frame import Frame, SentFrame, SharpPart

SHOOT = Shoot(seed=7, rules=Rules(cards_each=6), card_px=115)
TABLE = photo(("7H", 245, 240, 0.1), ("QS", 395, 240, -0.1), (None, 100, 240, 0), card_px=110)


def sent(number, delay_s=0.02, *, sender="a", stamp=None):
    """Frames are captured 30 times a second from 100 on our clock, and from 7 on the phone's."""
    stamp = 7 + number / 30 if stamp is None else stamp
    return SentFrame(sender, number, stamp, 100 + number / 30 + delay_s, str(number).encode())


def sequenced(frames):
    """The number and the time of each frame that comes out."""
    sequencer, taken = Sequencer(), []
    arrivals = sorted(frames, key=lambda frame: frame.arrived)
    for frame, until in zip(arrivals, [*(one.arrived for one in arrivals[1:]), arrivals[-1].arrived + 1], strict=True):
        sequencer.add(frame)
        while (now := max(sequencer.due, frame.arrived)) <= until:
            if one := sequencer.take(now):
                taken.append((int(one[0].jpeg), one[1]))
    return taken


def jittered(count, seed):
    rng = Random(seed)
    return [sent(number, 0.02 + rng.uniform(0, 0.08)) for number in range(count) if rng.random() > 0.05]


def test_frames_are_timed_by_their_capture_whenever_they_arrive():
    frames = jittered(300, seed=1)
    taken = sequenced(frames)
    assert [number for number, _ in taken] == sorted({number for number, _ in taken})
    assert len(taken) >= 0.95 * len(frames)
    errors = [t - number / 30 for number, t in taken if number > 60]
    assert max(errors) - min(errors) < 0.012


def test_a_frame_that_is_lost_holds_the_next_up_only_briefly_and_is_not_taken_afterwards():
    sequencer = Sequencer()
    sequencer.add(sent(0))
    sequencer.add(third := sent(2))
    assert (sequencer.take(third.arrived)[0].jpeg, sequencer.take(third.arrived)) == (b"0", None)
    assert sequencer.take(third.arrived + phone.HELD_S)[0].jpeg == b"2"
    sequencer.add(second := sent(1, 0.2))
    assert sequencer.take(second.arrived + 1) is None


@pytest.mark.parametrize(
    "later",
    [
        lambda n: sent(n, stamp=n / 30 - 1),
        lambda n: sent(n, stamp=n / 30 + 500),
        lambda n: sent(n, sender="b", stamp=n / 30),
        lambda n: sent(n + 300, stamp=7 + n / 30),
        lambda n: sent(n, 0.9),
    ],
    ids=["its clock goes back", "its clock leaps", "another phone", "it sleeps", "the network slows"],
)
def test_whatever_becomes_of_the_phone_the_film_goes_on_in_order_and_near_the_present(later):
    frames = [*map(sent, range(60)), *map(later, range(60, 180))]
    taken, arrived = sequenced(frames), {int(frame.jpeg): frame.arrived for frame in frames}
    assert taken[-1][0] == int(frames[-1].jpeg)
    assert all(0 <= round(arrived[number] - t, 6) <= phone.LATE_S for number, t in taken)
    for (number, t), (next_number, next_t) in pairwise(taken):
        assert next_t - t >= (SHORTEST_S if next_number > number + 1 else 0.03)  # What was left out shows as a gap.


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_screen_that_rotates_leaves_the_picture_as_it_was(quarters):
    turning, turned = Turning(), np.rot90(TABLE, quarters)
    pictures = [turning.undone(image) for image in (TABLE, turned, turned, TABLE, TABLE)]
    assert [picture is None for picture in pictures] == [False, True, False, True, False]
    assert all(np.array_equal(picture, TABLE) for picture in pictures[::2])


def test_a_phone_that_is_really_moved_gives_its_new_picture():
    turning, upright = Turning(), photo(("2D", 240, 100, 1), size=(480, 640))
    assert [turning.undone(image) is None for image in (TABLE, upright)] == [False, True]
    assert np.array_equal(turning.undone(upright), upright)


def test_a_phone_takes_over_from_the_machines_own_camera_for_good(monkeypatch):
    class Webcam:
        name = "a webcam"

        def frames(self):
            return (Frame(TABLE, t) for t in range(9))

    monkeypatch.setattr(phone, "QUIET_S", 0.01)
    camera = PhoneFirst(Webcam(), PhoneCamera())
    frames = camera.frames()
    assert (next(frames).t, camera.name) == (0, "a webcam")
    camera.phone.put(SentFrame("a", 0, 1.0, now := phone.time.monotonic(), cv2.imencode(".jpg", TABLE)[1].tobytes()))
    monkeypatch.setattr(phone, "LATE_S", 90)
    with pytest.raises(CameraError, match="taking over"):
        next(frames)
    frames = camera.frames()
    assert (next(frames).t, camera.name) == (pytest.approx(now), "the phone")
    with pytest.raises(CameraError, match="the phone is not sending pictures: unlock it"):
        next(frames)


def test_only_auto_and_phone_take_a_phone():
    own = PhoneCamera()
    assert choose_camera(CameraSettings(source="Phone"), own) is choose_camera(CameraSettings(), own).phone is own
    assert [CameraSettings(source=one).takes_phone for one in ("auto", "Phone", "pi", "0")] == [
        True,
        True,
        False,
        False,
    ]


@pytest.fixture(scope="module")
def film():
    return [frame.image for frame in SHOOT.frames()]


def through_the_phone(film, frames, changed=lambda image, t: image):
    turning, resumes = Turning(), 0.0
    for number, t in sequenced(frames):
        if (image := turning.undone(changed(film[number], number / 30))) is None:
            resumes = t + phone.BREAK_S
        elif t >= resumes:
            yield Frame(image, t - 100.02)


def turned_from(t, quarters):
    return lambda image, now: np.rot90(image, quarters * (now >= t))


@pytest.mark.full
@pytest.mark.parametrize("quarters", [0, 1, 2])
def test_a_deal_over_a_poor_network_with_a_rotating_screen_keeps_its_plays_and_its_winner(film, quarters):
    between = SHOOT.true(Event.FLIP)[1].t + 0.8
    calls = SHOOT.judged(through_the_phone(film, jittered(len(film), seed=2), turned_from(between, quarters)))
    counts = scored(calls, SHOOT.truth).counts
    assert (counts["right"], counts["winner"], counts["false buzzes"]) == (counts["play"], 1, 0)


@pytest.mark.full
@pytest.mark.parametrize("mishap", ["locked", "stood up"])
def test_a_locked_screen_or_a_phone_that_is_turned_in_mid_deal_never_buzzes_a_good_card_and_recovers(film, mishap):
    plays = SHOOT.true(Event.PLAY)
    start, end = plays[1].t - 0.2, plays[3].t + 0.1

    def stood_up(image, t):
        return cv2.copyMakeBorder(image[:, 140:-140], 170, 170, 0, 0, cv2.BORDER_REPLICATE) if t > start else image

    frames = [sent(number) for number in range(len(film)) if not start < number / 30 < end]
    calls = SHOOT.judged(through_the_phone(film, frames, *([stood_up] if mishap == "stood up" else [])))
    assert [call for call in calls if call.buzz and call.card not in {p.card for p in plays if p.ruling.rejects}] == []
    last = max(called(calls, Event.PLAY), key=lambda play: play.t)
    assert (last.card.rank, last.seat, last.ruling) == (plays[-1].card.rank, plays[-1].seat, "legal")


@pytest.mark.full
@pytest.mark.parametrize(
    "arrives",
    [lambda n: n * 46 // 300 != (n - 1) * 46 // 300, lambda n: n % 4 == 0, lambda n: n % 14 < 8],
    ids=["4.6 a second", "7.5 a second", "in bursts"],
)
def test_a_starved_camera_still_follows_the_deal_and_buzzes_no_good_card(film, arrives):
    calls = SHOOT.judged(Frame(film[number], number / 30) for number in range(len(film)) if arrives(number))
    assert any(call.event is Event.PLAY for call in calls)
    assert [call for call in calls if call.buzz] == []


@pytest.mark.full
def test_a_deal_that_is_sent_in_parts_at_the_worst_quality_keeps_its_plays_and_its_winner(film):
    pasting, middle = Pasting(), SharpPart(112, 0, 544, 432, *SHOOT.look.size)

    def received(number):
        part = middle if number % 30 else None
        picture = packed(film[number], part) if part else film[number]
        jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 40])[1]
        return Frame(pasting.whole(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), part), number / 30)

    counts = scored(SHOOT.judged(map(received, range(len(film)))), SHOOT.truth).counts
    assert (counts["right"], counts["winner"], counts["false buzzes"]) == (counts["play"], 1, 0)
