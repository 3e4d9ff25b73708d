"""After a mishap it never buzzes a good card, and is right again by the second clear play on each pile."""

from dataclasses import replace

import numpy as np
import pytest

from referee.deal.calls import Event
from referee.deal.ledger import standing_calls
from referee.rules import Rules
from speedref.refereeing.networks import shipped_networks
from speedref.refereeing.recording import RecordingPipeline
from tests.helpers.pictures.filming import Shoot
from vision.detect.reader import Reader
from vision.frame import Frame

pytestmark = pytest.mark.full
LONGER = Rules(cards_each=10)


def assert_caught_up(shoot, calls, over_at):
    assert not [mistake for mistake in shoot.mistakes(calls) if mistake.startswith("false buzz")]
    plays = [call.finding for call in standing_calls(calls) if call.event is Event.PLAY]
    later = [t for pile in (0, 1) for t in [t for t in shoot.true(Event.PLAY, pile=pile) if t.t > over_at + 0.3][1:]]
    assert len(later) >= 4
    for true in later:
        rivals = [one.card for one in shoot.true(Event.PLAY, pile=true.pile) if 0 < abs(one.t - true.t) < 0.3]
        [play] = [p for p in plays if p.pile == true.pile and abs(p.t - true.t) < 0.15 and p.card not in rivals]
        assert (play.card, play.seat, play.ruling) == (true.card, true.seat, true.ruling)
    assert {call.deal for call in calls} == {1}


@pytest.fixture
def shoot():
    return Shoot(seed=11, rules=LONGER)


@pytest.fixture
def second_play(shoot):
    return shoot.true(Event.PLAY)[1]


def test_a_missed_card(shoot, second_play):
    """Something hides that pile from before the card comes until the next is on top of it."""
    following = next(true for true in shoot.true(Event.PLAY, pile=second_play.pile) if true.t > second_play.t)
    half = slice(None, 384) if second_play.pile == 0 else slice(384, None)

    def hidden(frame):
        if second_play.t - 0.4 < frame.t < following.t:
            frame.image[:, half] = 90
        return frame

    calls = shoot.judged(map(hidden, shoot.frames()))
    assert second_play.card not in [call.card for call in calls if call.decided < following.t]
    assert_caught_up(shoot, calls, following.t)


def test_a_misread_card(shoot, second_play, networks):
    """The reader leans to the wrong rank for as long as that card is in sight."""
    _, reader = networks
    true_index = second_play.card.rank - 1

    class Misled(Reader):
        def __init__(self):
            pass

        def read(self, image, quad):
            reading = reader.read(image, quad)
            if reading.indices.argmax() != true_index or "CDHS"[reading.suits.argmax()] != second_play.card.suit:
                return reading
            return replace(
                reading, indices=0.2 * reading.indices + 0.8 * np.eye(len(reading.indices))[(true_index + 5) % 10]
            )

    pipeline = RecordingPipeline(shoot.rules, networks=replace(shipped_networks(), reader=Misled()))
    calls = shoot.judged(pipeline=pipeline)
    assert second_play.card not in [call.card for call in calls]
    assert_caught_up(shoot, calls, second_play.t)


@pytest.mark.parametrize("seconds", [1, 2.5])
def test_blindness(shoot, second_play, seconds):
    start = second_play.t - 0.3
    frames = (Frame(f.image * (not start < f.t < start + seconds), f.t) for f in shoot.frames())
    assert_caught_up(shoot, shoot.judged(frames), start + seconds)


def test_dropped_frames(shoot, second_play):
    start, end = second_play.t - 0.3, second_play.t + 2
    frames = (f for f in shoot.frames() if not (start < f.t < end and (f.t - start) % 0.7 < 0.5))
    assert_caught_up(shoot, shoot.judged(frames), end)


@pytest.mark.parametrize("mishap", ["knock_at", "lamp_off_at"])
def test_a_bumped_camera_or_a_change_of_light(second_play, mishap):
    shoot = Shoot(seed=11, rules=LONGER, **{mishap: second_play.t})
    assert_caught_up(shoot, shoot.judged(), second_play.t)


def test_a_camera_knocked_by_more_than_a_card(shoot, second_play):
    frames = (Frame(np.roll(f.image, 120 * (f.t > second_play.t + 0.4), axis=1), f.t) for f in shoot.frames())
    assert_caught_up(shoot, shoot.judged(frames), second_play.t + 1)
