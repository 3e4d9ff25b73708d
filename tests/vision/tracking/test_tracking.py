from dataclasses import replace
from itertools import takewhile

import cv2
import numpy as np
import pytest

from referee.deal.calls import Event, Reason, Ruling
from referee.deal.inputs import Cleared, Correction, Landing
from referee.deal.referee import replay
from referee.rules import USUAL_SEATS, Finish, Rules
from speedref.refereeing.networks import shipped_networks
from speedref.refereeing.pipeline import Pipeline
from speedref.refereeing.recording import RecordingPipeline, RecordingScorer, RecordingSource
from speedref.simulator.art.canvas import lay
from speedref.simulator.art.hand_sprites import drawn_hand, hand_quad
from speedref.simulator.players.grips import Grip
from tests.helpers.pictures.filming import TIDY, Shoot, called, stills
from tests.helpers.pictures.photos import SHADOW, photo
from tests.helpers.scripted import EAST, SOUTH, WEST
from vision.frame import Frame
from vision.geometry import point
from vision.tracking.tracker import Tracker


@pytest.fixture(scope="module")
def whole_deal():
    """A shoot, and its calls."""
    shoot = Shoot(seed=1)
    return shoot, shoot.judged()


def test_from_pixels_to_the_winner(whole_deal):
    shoot, calls = whole_deal
    assert shoot.mistakes(calls) == []
    assert [(win.seat, win.left) for win in called(calls, Event.WIN)] == [
        (true.seat, true.left) for true in shoot.true(Event.WIN)
    ]
    assert replay(shoot.rules, shoot.pipeline.referee.record) == calls


def test_a_recording_cut_short_gives_the_same_calls_up_to_the_cut(whole_deal):
    (_, longer), shoot = whole_deal, Shoot(seed=1)
    shorter = shoot.judged(takewhile(lambda frame: frame.t <= 5.5, shoot.frames()))
    assert len(longer) > len(shorter) > 3
    assert shorter == [call for call in longer if call.decided <= 5.5]


def test_fouls_buzz_and_are_taken_back():
    shoot = Shoot(seed=2, manners=replace(TIDY, fouls=0.3))
    fouls = shoot.true(Event.PLAY, ruling=Ruling.ILLEGAL)
    calls = shoot.judged()
    assert len(fouls) >= 2
    assert shoot.mistakes(calls) == []
    assert {foul.card.rank for foul in fouls} <= {call.card.rank for call in calls if call.buzz}


@pytest.mark.full
def test_races_go_to_the_card_underneath():
    shoot = Shoot(seed=3, manners=replace(TIDY, races=1), fps=60)
    assert shoot.true(Event.PLAY, ruling=Ruling.TOO_LATE)
    assert shoot.mistakes(shoot.judged()) == []


@pytest.mark.full
def test_a_hover_is_not_a_play_and_a_thrown_card_is():
    shoot = Shoot(seed=4, manners=replace(TIDY, feints=0.4, throws=0.6))
    assert shoot.mistakes(shoot.judged()) == []


@pytest.mark.full
def test_two_cards_at_once_are_a_foul():
    shoot = Shoot(seed=5, manners=replace(TIDY, two_cards=0.5), fps=60)
    calls = shoot.judged()
    # The camera mostly sees only the upper card, which is then ruled on by its rank. So no reason is asked for.
    doubled = {true.card for true in shoot.true(Event.PLAY, reason=Reason.TWO_CARDS)}
    assert set() < doubled == {call.card for call in calls if call.buzz}


@pytest.mark.full
def test_players_at_the_left_and_right_are_seated_by_the_line_of_the_piles():
    shoot = Shoot(seed=6, rules=Rules(seats=(WEST, EAST), cards_each=5), card_px=92)
    assert shoot.mistakes(shoot.judged(pipeline=RecordingPipeline(Rules(cards_each=5), infer_seats=True))) == []


def test_where_the_slap_is_needed_the_camera_sees_it():
    shoot = Shoot(seed=7, rules=Rules(cards_each=4, finish=Finish.SLAP))
    [win], [slap] = called(shoot.judged(), Event.WIN), shoot.true(Event.SLAP)
    assert (win.seat, win.reason) == (slap.seat, Reason.SLAP)
    assert win.t == pytest.approx(slap.t, abs=0.3)


@pytest.mark.full
def test_the_places_of_the_piles_can_be_handed_over_while_they_are_empty():
    shoot = Shoot(seed=1)
    middle = point(*shoot.look.size) / 2
    places = [middle + point(side * 0.68 * shoot.look.card_px, 0) for side in (-1, 1)]
    tracker = Tracker(shipped_networks(), shoot.rules, places=places, card_px=shoot.look.card_px)
    pipeline = Pipeline(RecordingSource(tracker), RecordingScorer(shoot.rules))
    assert shoot.mistakes(shoot.judged(pipeline=pipeline)) == []


@pytest.mark.full
@pytest.mark.parametrize("fps", [90, 100])
def test_a_faster_camera_is_no_worse_than_one_at_60(fps):
    manners = replace(TIDY, races=0.5, fouls=0.15, grip=Grip.PINCH, other_grips=0.3)
    at_60, faster = (Shoot(seed=3, manners=manners, fps=rate) for rate in (60, fps))
    assert len(faster.mistakes(faster.judged())) <= len(at_60.mistakes(at_60.judged())) <= 1


@pytest.mark.full
@pytest.mark.parametrize("grip", [Grip.PALM, Grip.PINCH, Grip.SNAP])
def test_a_card_need_not_be_seen_in_the_air_or_landing(grip):
    shoot = Shoot(seed=12, rules=Rules(cards_each=4), manners=replace(TIDY, grip=grip, lean=3, presses=1), jointed=True)
    assert shoot.mistakes(shoot.judged()) == []


def test_a_hand_that_rests_on_a_spare_pile_for_3_s_is_no_reshuffle():
    def reached(to_y):
        image, arm = table_showing("2D", "8S"), hand_quad(point(100, to_y), point(0, 1), 230)
        lay(image, drawn_hand(np.random.default_rng(1)), arm, shadow=SHADOW)
        return image

    coming = [(reached(y), 0.05) for y in (420, 350, 280, 220, 180)]
    pipeline = RecordingPipeline(Rules())
    frames = stills((calm := table_showing("2D", "8S"), 3), *coming, (reached(170), 3), *coming[::-1], (calm, 3))
    calls = [call for frame in frames for call in pipeline.watch(frame)]
    assert pipeline.tracker.observer.piles[0].spare is not None
    assert {call.event for call in calls} == {Event.DEAL, Event.FLIP, Event.STALL}


@pytest.mark.parametrize(("lost_s", "ruling"), [(0, Ruling.ILLEGAL), (0.3, Ruling.UNSURE)])
def test_a_recording_gets_the_live_tables_doubt_after_a_gap(lost_s, ruling):
    shoot = Shoot(seed=2, manners=replace(TIDY, fouls=0.3))
    foul = shoot.true(Event.PLAY, ruling=Ruling.ILLEGAL)[0]
    frames = takewhile(lambda frame: frame.t < foul.t + 0.8, shoot.frames())
    calls = shoot.judged(frame for frame in frames if not 0.5 < foul.t - frame.t < 0.5 + lost_s)
    assert [play.ruling for play in called(calls, Event.PLAY) if play.card == foul.card] == [ruling]


def test_places_need_one_for_each_pile():
    with pytest.raises(ValueError, match="each of the 2 piles"):
        Tracker(shipped_networks(), Rules(), places=[point(1, 1)], card_px=100)


@pytest.mark.full
def test_a_reshuffle_is_not_a_new_deal():
    shoot = Shoot(seed=8, rules=Rules(cards_each=24, handicap={SOUTH: 12}))
    calls = shoot.judged()
    assert len(called(calls, Event.RESHUFFLE)) == len(shoot.true(Event.RESHUFFLE)) > 0
    assert (shoot.mistakes(calls), {call.deal for call in calls}) == ([], {1})


@pytest.mark.full
def test_one_deal_follows_another_and_the_match_goes_on():
    shoot = Shoot(seed=9, rules=Rules(cards_each=5), deals=3)
    calls = shoot.judged()
    assert (shoot.mistakes(calls), len(called(calls, Event.DEAL)), len(called(calls, Event.MATCH))) == ([], 3, 1)


@pytest.mark.full
@pytest.mark.parametrize(("players", "cards_each"), [(2, 20), (2, 15), (3, 20), (4, 20)])
def test_a_whole_deal_of_each_layout(players, cards_each):
    rules = Rules(seats=USUAL_SEATS[:players], cards_each=cards_each)
    manners = replace(TIDY, reaction_s=0.3 * players, races=0.3, feints=0.08, fouls=0.06, throws=0.1)
    shoot = Shoot(seed=10, rules=rules, manners=manners, size=(1280, 720), card_px=150, fps=60, cloth="wood")
    calls = shoot.judged()
    mistakes = shoot.mistakes(calls)
    assert not [mistake for mistake in mistakes if mistake.startswith("false")]
    assert len(mistakes) <= len(shoot.true(Event.PLAY)) // 12
    [true], winners = shoot.true(Event.WIN), [win.seat for win in called(calls, Event.WIN)]
    if players == 2 or winners:
        assert winners == [true.seat]
    else:  # In a crowd a card can go without a seat. Then the win waits, but the ranges must hold the truth.
        counts = shoot.pipeline.referee.counts
        assert all(counts[seat].low <= left <= counts[seat].high for seat, left in true.left.items())


def table_showing(left, right):
    spares = [(None, x, 240, 0) for x in (100, 540)]
    return photo(*spares, (left, 245, 240, 0.1), (right, 395, 240, -0.1), card_px=110)


def test_hands_resting_on_both_piles_do_not_end_the_deal():
    covered = table_showing("2D", "8S")
    covered[160:, 180:460] = (110, 140, 190)
    pipeline = RecordingPipeline(Rules())
    frames = stills((table_showing("2D", "8S"), 1.5), (covered, 4), (table_showing("AS", "10D"), 2))
    calls = [call for frame in frames for call in pipeline.watch(frame)]
    assert {call.deal for call in calls} == {1}
    assert min(call.t for call in calls) == 0
    assert [str(pile.landing.card) for pile in pipeline.tracker.piles] == ["AS", "10D"]


def test_after_a_win_piles_that_are_replaced_without_a_pause_are_a_new_deal():
    tracker = Tracker(shipped_networks(), Rules())
    frames = stills((table_showing("2D", "8S"), 1.5), (photo(), 1.6), (table_showing("AS", "10D"), 2))
    told = [type(item) for frame in frames for item in tracker.step(frame, deal_is_won=frame.t > 1)]
    assert [kind for kind in told if kind is not Correction] == [Landing, Landing, Cleared, Landing, Landing]


@pytest.mark.full
def test_a_recording_that_changes_size_is_still_followed():
    shoot = Shoot(seed=1)
    frames = (Frame(cv2.resize(f.image, None, fx=2, fy=2), f.t) if f.t > 4 else f for f in shoot.frames())
    assert shoot.mistakes(shoot.judged(frames)) == []
