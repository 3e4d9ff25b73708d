"""One synthetic deal through a camera that moves, freezes or stands badly: what is called, and what is said of it."""

from collections import deque
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pytest

from evaluation.scoring import scored
from hardware.lights import Lights
from referee.deal.calls import Event
from referee.rules import Rules
from speedref.commands.judging.recording_run import RecordingRun
from speedref.protocol.match_setup import Setup
from speedref.protocol.messages import Sight
from speedref.protocol.orders import MovePile
from speedref.refereeing.networks import shipped_networks
from speedref.simulator.filming.mishaps import CameraMove, Freeze
from speedref.table.input_source import InputSource
from speedref.table.live_table import LiveTable
from speedref.table.picture_check import PictureCheck
from tests.helpers.pictures.filming import TIDY, Shoot, called
from vision.cameras.feed import FeedState
from vision.cameras.throttle import Throttle
from vision.detect.lettering import Lettering
from vision.frame import Frame

pytestmark = pytest.mark.full
RULES = Rules(cards_each=10)


class Film:
    """Stands in for an open video, to save encoding one."""

    path, fps, has_times = "game.mp4", 30, True

    def __init__(self, frames):
        self._frames = frames

    def __iter__(self):
        return iter(self._frames)


class Opening:
    """The flips and the first six plays."""

    def __init__(self, **look):
        self.shoot = Shoot(seed=11, rules=RULES, **look)
        self.plays = self.shoot.true(Event.PLAY)[:6]
        self.until = self.plays[-1].t + 0.35

    def frames(self):
        return takewhile(lambda frame: frame.t < self.until, self.shoot.frames())

    def mistakes(self, calls):
        return scored(calls, [true for true in self.shoot.truth if true.t <= self.plays[-1].t]).mistakes


def judged(frames, caplog):
    run = RecordingRun(Film(frames), RULES, shipped_networks(), Lettering.AUTO, infer_seats=True)
    calls = [call for _, calls in run for call in calls]
    run.conclude()
    return calls, " ".join(caplog.messages)


@pytest.fixture(scope="module")
def plain():
    return Opening()


@pytest.mark.parametrize(
    "move",
    [{"seconds": 0.15, "shift": (1.2, 0.2), "turn_deg": 5}, {"seconds": 0.3, "zoom": 1.3}, {"turn_deg": 180}],
    ids=["knocked", "zoomed", "turned over"],
)
def test_a_camera_that_moves_keeps_the_piles_and_the_seats_and_is_named(plain, caplog, move):
    opening = Opening(moves=(CameraMove(at=plain.plays[1].t + 0.2, **move),))
    calls, said = judged(opening.frames(), caplog)
    assert (opening.mistakes(calls), "the camera moved at 0:0" in said) == ([], True)


@pytest.mark.parametrize(
    ("look", "advice"), [({"tilt_deg": 50, "card_px": 120}, "low angle"), ({"light": 0.55, "sun": 1.2}, "patch of sun")]
)
def test_a_low_camera_and_a_patch_of_sun_are_named_and_buzz_no_good_card(caplog, look, advice):
    opening = Opening(**look)
    calls, said = judged(takewhile(lambda frame: frame.t < 9, opening.shoot.frames()), caplog)
    assert (advice in said, "Nothing is plainly wrong" in said, any(call.buzz for call in calls)) == (
        True,
        False,
        False,
    )
    assert len(called(calls, Event.PLAY)) >= 4


@pytest.mark.parametrize(("kind", "words"), [("freeze", "froze at"), ("gap", "has a gap"), ("cut", "jumps at")])
def test_plays_that_are_lost_on_both_piles_are_a_gap_and_no_flip(plain, caplog, kind, words):
    since, until = plain.plays[0].t - 0.7, plain.plays[4].t + 0.4
    assert {play.pile for play in plain.plays[:5]} == {0, 1}
    if kind == "freeze":
        frames = Opening(freezes=(Freeze(at=since, seconds=until - since),)).frames()
    else:
        lost = (until - since) * (kind == "cut")
        frames = (Frame(f.image, f.t - lost * (f.t > until)) for f in plain.frames() if not since < f.t <= until)
    calls, said = judged(frames, caplog)
    assert (len(called(calls, Event.FLIP)), any(call.buzz for call in calls), words in said) == (2, False, True)
    assert called(calls, Event.PLAY)[-1].card == plain.plays[-1].card


def test_a_recording_that_starts_in_mid_deal_calls_the_plays_and_says_that_the_counts_are_unknown(plain, caplog):
    start = plain.plays[0].t + 0.2
    calls, said = judged((frame for frame in plain.frames() if frame.t > start), caplog)
    cards = [play.card for play in called(calls, Event.PLAY)]
    assert cards == [play.card for play in plain.plays][-len(cards) :]
    assert (len(cards) >= 3, "the counts of cards are unknown" in said) == (True, True)


def test_gathering_shuffling_and_dealing_by_hand_are_no_plays():
    shoot = Shoot(seed=9, rules=Rules(cards_each=3), manners=replace(TIDY, deals_by_hand=True, shows=1), deals=2)
    calls = shoot.judged()
    assert (shoot.mistakes(calls), {call.deal for call in calls}) == ([], {1, 2})


class Pages:
    """Stands in for the web process, and for a feed that is never late."""

    name, state, problem, fps, frames, dropped, throttle = "a camera", FeedState.WATCHING, None, 30, 0, 0, Throttle()

    camera = None

    def __init__(self):
        self.sights = deque(maxlen=1)

    def post(self, message):
        self.sights += [message] * isinstance(message, Sight)

    def keep(self, item, origin):
        pass


def test_the_live_page_is_told_of_a_turn_and_marks_and_drags_stay_in_the_pictures_own_pixels(plain):
    pages = Pages()
    table = LiveTable(InputSource(), Setup(cards_each=10), Lights(), pages, lambda: 0.0)
    check = PictureCheck(table, pages, list, pages.post)

    def marks_after(frames):
        for frame in frames:
            check.see(frame)
            table.see(frame)
            check.report(frame.t)
        return np.array([mark.place for mark in pages.sights[0].piles])

    turn_at = plain.plays[0].t + 0.5
    frames = list(takewhile(lambda frame: frame.t < turn_at + 1.2, plain.shoot.frames()))
    before = marks_after(frame for frame in frames if frame.t < turn_at)
    *turned, last = (Frame(np.ascontiguousarray(f.image[::-1, ::-1]), f.t) for f in frames if f.t >= turn_at)
    assert marks_after(turned) == pytest.approx(1 - before, abs=0.03)
    assert any("The camera moved" in advice for advice in pages.sights[0].advice)
    table.obey(MovePile(pile=0, place=(0.2, 0.3)), last.t)
    assert marks_after([Frame(last.image, last.t + 0.3)])[0] == pytest.approx((0.2, 0.3), abs=0.01)
