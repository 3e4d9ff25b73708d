"""The players put the tracker right from the page: they drag a pile to where it is, or name their deck's letters."""

from itertools import takewhile

import numpy as np
import pytest

from referee.cards import Card
from referee.deal.calls import Event, Ruling
from referee.rules import Rules
from speedref.refereeing.recording import RecordingPipeline
from speedref.simulator.art.canvas import lay
from speedref.simulator.art.decks import DrawnDeck
from tests.helpers.pictures.filming import Shoot, called, stills
from tests.helpers.pictures.photos import SHADOW, photo
from vision.detect.lettering import Lettering
from vision.frame import Frame
from vision.geometry import point, rectangle

PILES = point(312, 212), point(470, 214)
STRAY = point(585, 355)
FIRST_STALL_S = 6


def watched(pipeline, frames, *orders):
    """Each order is a time, a method of the tracker and its arguments."""
    calls, orders = [], list(orders)
    for frame in frames:
        while orders and orders[0][0] <= frame.t:
            _, order, *arguments = orders.pop(0)
            order(*arguments)
        calls += pipeline.watch(frame)
    return calls


def flipped(calls):
    return [(flip.pile, str(flip.card)) for flip in called(calls, Event.FLIP)]


def plays(findings):
    return [(play.pile, play.card, play.seat, play.ruling) for play in findings if play.t < FIRST_STALL_S]


@pytest.fixture(scope="module")
def shoot():
    return Shoot(seed=1)


@pytest.fixture(scope="module")
def opening(shoot):
    """The 4S and 2C are turned up at 1.8 s. Four cards are played, the first on the right pile at 3.4 s."""
    return list(takewhile(lambda frame: frame.t < FIRST_STALL_S, shoot.frames()))


def with_a_stray(frames, *, right_hidden_until):
    """Watched from after the flips. A 9H lies face up at the side, and a sleeve hides the right pile at first."""
    sprite = DrawnDeck(np.random.default_rng(5)).sprite(Card.parse("9H"))
    for frame in (frame for frame in frames if frame.t > 2.05):
        image = frame.image.copy()
        lay(image, sprite, rectangle(STRAY, 74, 105, 0.1), shadow=SHADOW)
        if frame.t < right_hidden_until:
            image[:290, 405:540] = 90
        yield Frame(image, frame.t)


def test_a_drag_frees_a_pile_from_a_stray_card(shoot, opening):
    pipeline = RecordingPipeline(shoot.rules)
    frames = with_a_stray(opening, right_hidden_until=2.9)
    calls = watched(pipeline, frames, (3, pipeline.tracker.move_pile, 1, PILES[1] + (20, -15)))
    assert [card for pile, card in flipped(calls) if pile == 1] == ["9H", "2C"]
    assert plays(called(calls, Event.PLAY)) == plays(shoot.true(Event.PLAY))
    assert not any(call.buzz for call in calls)


def test_a_card_on_a_pile_that_was_hidden_when_dragged_to_is_not_judged_against_the_stray(shoot, opening):
    pipeline = RecordingPipeline(shoot.rules)
    frames = with_a_stray(opening, right_hidden_until=3.45)
    calls = watched(pipeline, frames, (3.1, pipeline.tracker.move_pile, 1, PILES[1]))
    assert [(str(play.card), play.ruling) for play in called(calls, Event.PLAY) if play.pile == 1] == [
        ("AD", Ruling.UNSURE)
    ]
    assert not any(call.buzz for call in calls)


@pytest.mark.parametrize("by_px", [(15, 10), (-10, 70)])
def test_a_small_drag_in_mid_deal_changes_no_call(shoot, opening, by_px):
    pipeline = RecordingPipeline(shoot.rules)
    drags = [
        (3, pipeline.tracker.move_pile, 1, PILES[1] + by_px),
        (4.2, pipeline.tracker.move_pile, 0, PILES[0] - by_px),
    ]
    assert watched(pipeline, opening, *drags) == shoot.judged(opening)


def test_piles_too_far_apart_for_the_search_are_found_where_the_players_say():
    table = photo(("2D", 540, 240, 0.1), ("8S", 100, 240, -0.1), card_px=110)
    pipeline = RecordingPipeline(Rules())
    drags = (2, pipeline.tracker.move_pile, 0, point(120, 250)), (2, pipeline.tracker.move_pile, 1, point(520, 220))
    calls = watched(pipeline, stills((table, 4)), *drags)
    assert sorted(flipped(calls)) == [(0, "8S"), (1, "2D")]
    assert min(call.decided for call in calls) >= 2


def test_both_piles_can_be_dragged_while_no_frames_come():
    strays = [("9H", 245, 240, 0), ("KC", 395, 240, 0)]
    table = photo(*strays, ("8S", 80, 100, 0.1), ("2D", 560, 100, -0.1), card_px=110)
    pipeline = RecordingPipeline(Rules())
    drags = (2, pipeline.tracker.move_pile, 0, point(80, 100)), (2, pipeline.tracker.move_pile, 1, point(560, 100))
    calls = watched(pipeline, stills((table, 3)), *drags)
    assert flipped(calls) == [(0, "9H"), (1, "KC"), (0, "8S"), (1, "2D")]


def showing_a_v():
    return photo(("JH", 245, 240, 0.1), ("8S", 395, 240, -0.1), lettering=Lettering.FRENCH, card_px=110)


@pytest.mark.parametrize(("at_first", "first_name"), [(Lettering.AUTO, "None"), (Lettering.DUTCH, "QH")])
def test_naming_the_deck_in_mid_deal_renames_a_v_that_lies_on_a_pile(at_first, first_name):
    pipeline = RecordingPipeline(Rules(), lettering=at_first)
    calls = watched(pipeline, stills((showing_a_v(), 6)), (4, pipeline.tracker.letter, Lettering.FRENCH))
    assert flipped(call for call in calls if call.decided < 4) == [(0, first_name), (1, "8S")]
    assert sorted(flipped(calls)) == [(0, "JH"), (1, "8S")]


def test_naming_the_next_deck_leaves_a_deal_that_is_won_alone():
    tracker = RecordingPipeline(Rules(), lettering=Lettering.FRENCH).tracker
    frames = list(stills((showing_a_v(), 6)))
    assert [item for frame in frames[:80] for item in tracker.step(frame, deal_is_won=frame.t > 3)]
    tracker.letter(Lettering.DUTCH)
    assert [item for frame in frames[80:] for item in tracker.step(frame, deal_is_won=True)] == []
