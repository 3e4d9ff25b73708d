"""The simulator's hard habits: each shows in the game or in the picture, and the truth stays true."""

import math
import os
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from evaluation.deals import fresh_scenarios, scenarios
from referee.cards import Seat
from referee.deal.calls import Event, Ruling
from referee.rules import USUAL_SEATS, Rules
from speedref.simulator.filming.film import Film
from speedref.simulator.filming.limbs import Sleeve
from speedref.simulator.filming.look import Look
from speedref.simulator.players.grips import COMMON_GRIPS, Grip
from speedref.simulator.players.manners import Manners
from speedref.simulator.players.simulated_table import SimulatedTable
from speedref.simulator.players.stage import TICK_S, Arrangement, Stage
from tests import CHECKOUT
from tests.helpers.pictures.ordinary import ORDINARY_LAYOUT, ORDINARY_LOOK, ORDINARY_MANNERS
from vision.geometry import mapped, norm, point

CALM = Manners(races=0, feints=0, fouls=0, two_cards=0, throws=0, scatter=0.02)
CLEAN = Look(size=(640, 480), card_px=100, jointed=True, noise=0, blur_px=0, shutter_s=0, shadow_darkness=0)
RECORD = """
import hashlib, os, sys
from dataclasses import replace
from pathlib import Path
if sys.argv[2] == "one core" and hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
from evaluation.deals import scenarios
from speedref.simulator.filming.film import Film
from vision.media.video import Recorder, Video
scenario, path = scenarios(5)[3], Path(sys.argv[1])
film, digest = Film(scenario.table(), scenario.look, seed=1), hashlib.sha256()
with Recorder(path, fps=30) as recorder:
    for number in range(12):
        recorder.write(film.frame(4 + number / 30))
with Video(path) as video:
    for frame in video:
        digest.update(frame.image.tobytes())
print(digest.hexdigest(), film.table.events)
"""


def played(manners, seed=1, rules=None):
    table = SimulatedTable(rules or Rules(), seed=seed, manners=manners)
    table.step(math.inf)
    return table.events


def plays(events):
    return [event for event in events if event.event is Event.PLAY]


def ticks(table, seconds):
    for tick in range(round(seconds / TICK_S)):
        table.step(tick * TICK_S)
        yield tick * TICK_S


def test_a_seed_gives_the_same_recording_whatever_the_hash_seed_and_the_cores(tmp_path):
    def recorded(hash_seed, cores):
        command = [sys.executable, "-c", RECORD, tmp_path / f"{hash_seed}.mp4", cores]
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output(command, env=environment, cwd=CHECKOUT)

    assert recorded("1", "one core") == recorded("2", "every core")


def test_habits_that_are_off_leave_a_seeds_game_as_it_was():
    events = played(None, seed=3)
    assert (len(events), round(events[-1].t, 3), str(plays(events)[-1].card)) == (69, 69.75, "KD")


def hidden_share(grip):
    """How much of the first card played is under the hand as it lands."""
    manners = replace(CALM, grip=grip, lean=2.5)
    film = Film(SimulatedTable(Rules(), seed=1, manners=manners), CLEAN, seed=1)
    t = plays(played(manners))[0].t + TICK_S
    with_hands = film.frame(t).image
    film.table.stage.arms.clear()
    bare = film.frame(t).image
    x, y = mapped(film.table.stage.lying[-1].place, film.view).astype(int)
    return (with_hands != bare).any(axis=2)[y - 48 : y + 48, x - 32 : x + 32].mean()


def test_a_palm_hides_the_card_and_a_pinch_does_not():
    assert hidden_share(Grip.PALM) > 0.75
    assert 0 < hidden_share(Grip.PINCH) < 0.4


def test_a_snapped_card_is_tilted_until_just_before_it_lands():
    manners = replace(CALM, grip=Grip.SNAP)
    table, first = SimulatedTable(Rules(), seed=1, manners=manners), plays(played(manners))[0]
    table.step(first.t - 0.06)
    [piece] = next(arm.holding for arm in table.stage.arms if arm.seat is first.seat)
    assert piece.tilt > 0.8
    table.step(first.t + TICK_S)
    assert piece in table.stage.lying
    assert piece.tilt == pytest.approx(0)


def test_a_card_comes_out_of_the_fan_and_is_never_in_two_places():
    table, plucked = SimulatedTable(Rules(), seed=2, manners=ORDINARY_MANNERS), 0
    fanned = {}
    for _ in ticks(table, 15):
        for arm in table.stage.arms:
            for piece in arm.holding:
                if piece.card in fanned.get(arm, ()):
                    plucked += 1
                    assert norm(piece.place - arm.fan.middle) < 0.7
            fanned[arm] = [card for card in arm.fan.cards if card]
        pieces = table.stage.lying + [piece for arm in table.stage.arms for piece in arm.holding]
        cards = [piece.card for piece in pieces if piece.card] + [card for fan in fanned.values() for card in fan]
        assert len(cards) == len(set(cards))
    assert plucked >= len(plays(table.events)) > 8


def test_a_hand_rests_on_a_pile_for_seconds_and_plays_nothing():
    table, since, longest = SimulatedTable(Rules(), seed=1, manners=replace(CALM, rests=1)), {}, 0
    for t in ticks(table, 30):
        for arm in table.stage.arms:
            on_a_pile = min(norm(arm.tip - pile) for pile in table.stage.piles) < 0.85
            if not on_a_pile or arm.holding or table.events[-1:] == [] or table.events[-1].event is not Event.PLAY:
                since[arm] = t
            longest = max(longest, t - since[arm])
    assert 1.5 < longest < 3.8


def test_squaring_up_tidies_the_piles():
    def untidiness(squares):
        table = SimulatedTable(Rules(), seed=1, manners=replace(CALM, scatter=0.15, squares=squares))
        table.step(25)
        stage = table.stage
        return np.mean([min(norm(p.place - pile) for pile in stage.piles) for p in stage.lying if p.card])

    assert untidiness(1) < 0.75 * untidiness(0)  # The latest cards have not been squared yet.


def test_an_eager_player_plays_half_a_second_after_the_flips():
    events = played(replace(ORDINARY_MANNERS, pounces=1, feints=0), seed=2)
    flip, play = events[2:4]
    assert (flip.event, play.event) == (Event.FLIP, Event.PLAY)
    assert 0.4 < play.t - flip.t < 0.65


def test_a_follow_up_lands_a_quarter_of_a_second_after_the_card_that_it_fits():
    pairs = pairwise(plays(played(replace(CALM, follow_ups=1))))
    quick = [(first, second) for first, second in pairs if first.pile == second.pile and second.t - first.t < 0.35]
    good = [second.t - first.t for first, second in quick if second.ruling is Ruling.LEGAL and second.on == first.card]
    assert len(good) >= 3
    assert min(good) > 0.2


def test_a_snatched_card_is_let_go_of_and_then_taken_back_at_once():
    manners = replace(CALM, fouls=0.4, snatches=1)
    foul, back = next(pair for pair in pairwise(played(manners)) if pair[1].event is Event.TAKEBACK)
    assert (foul.card, foul.ruling) == (back.card, Ruling.ILLEGAL)
    assert 0.25 < back.t - foul.t < 0.55
    table = SimulatedTable(Rules(), seed=1, manners=manners)
    table.step(back.t - 0.15)
    [arm] = [arm for arm in table.stage.arms if arm.seat is foul.seat]
    assert norm(arm.tip - table.stage.piles[foul.pile]) > 0.7


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_card_is_too_late_only_behind_a_rivals(players):
    rules, late = Rules(seats=USUAL_SEATS[:players]), 0
    events = played(replace(ORDINARY_MANNERS, races=0.8, follow_ups=0.8, fouls=0.2), seed=players, rules=rules)
    assert sum(event.event is Event.WIN for event in events) == 1
    for index, play in enumerate(landed := plays(events)):
        if play.ruling is Ruling.TOO_LATE:
            late += 1
            rivals = [other for other in landed[:index] if other.pile == play.pile and other.seat is not play.seat]
            assert play.t - rivals[-1].t <= 0.5 + TICK_S
            assert not rules.fits(play.card, play.on)
    assert late


def test_a_layout_moves_the_piles_and_the_spares():
    stage = Stage.set_for(Rules(), Arrangement(spread=0.75, spares_out=4))
    assert norm(stage.piles[1] - stage.piles[0]) == pytest.approx(1.02)
    assert norm(stage.spares[1] - stage.piles[1]) == pytest.approx(5.37)


def test_the_piles_can_lie_off_centre_and_turned():
    view = Film(SimulatedTable(Rules(), seed=1), replace(CLEAN, off_centre=(0.5, 0), turn_deg=10), seed=1).view
    middle, along = mapped(point(0, 0), view), mapped(point(1, 0), view)
    assert middle == pytest.approx((370, 240))
    assert abs(along[1] - middle[1]) == pytest.approx(100 * math.sin(math.radians(10)))


def mid_play(**look):
    """A picture taken while the first card is in the air."""
    manners = replace(CALM, lean=2.5)
    film = Film(SimulatedTable(Rules(), seed=1, manners=manners), replace(CLEAN, **look), seed=1)
    return film.frame(plays(played(manners))[0].t - 0.15).image.astype(int)


def test_a_long_shutter_blurs_only_what_moves():
    sharp, blurred = mid_play(), mid_play(shutter_s=1 / 40)
    changed = (sharp != blurred).any(axis=2)
    assert 0.01 < changed.mean() < 0.25
    assert (np.diff(blurred, axis=0) ** 2)[changed[1:]].sum() < (np.diff(sharp, axis=0) ** 2)[changed[1:]].sum() / 2


def test_a_longer_shadow_darkens_more_of_the_table():
    unshaded = mid_play(cloth="pale")
    short, long = (mid_play(cloth="pale", shadow_darkness=0.5, shadow_length=length) for length in (0.05, 0.5))
    assert (unshaded - long > 40).sum() > 2 * (unshaded - short > 40).sum() > 0


def test_a_sleeve_can_be_the_colour_of_the_table():
    def sleeve_pixels(sleeve):
        film = Film(
            SimulatedTable(Rules(), seed=1, manners=replace(CALM, grip=Grip.FINGERTIPS)),
            replace(CLEAN, size=(640, 800), sleeves=(sleeve,)),
            seed=1,
        )
        bare = film.frame(0).image.astype(int)
        return np.abs(film.frame(1.3).image - bare)[-60:].sum()

    assert 0 < sleeve_pixels(Sleeve.LIKE_THE_TABLE) < sleeve_pixels(Sleeve.SHORT) / 2


def test_automatic_exposure_follows_the_hands():
    def swing(strength):
        look = replace(CLEAN, cloth="pale", light=0.7, auto_exposure=strength)
        film = Film(SimulatedTable(Rules(), seed=1, layout=ORDINARY_LAYOUT), look, seed=1)
        return np.ptp([film.frame(t).image[:20, :20].mean() for t in np.arange(0, 1.6, 0.1)])

    assert swing(0) == 0
    assert swing(1) > 5


def test_the_ordinary_film_has_fans_in_the_picture():
    film = Film(
        SimulatedTable(Rules(), seed=1, manners=ORDINARY_MANNERS, layout=ORDINARY_LAYOUT), ORDINARY_LOOK, seed=1
    )
    image = film.frame(0.5).image
    for arm in film.table.stage.arms:
        x, y = mapped(arm.fan.middle, film.view).astype(int)
        assert (image[max(y - 40, 0) : y + 40, x - 40 : x + 40].min(axis=2) > 150).mean() > 0.2


def test_the_fresh_deals_are_other_deals_with_the_same_mix():
    evaluated, fresh = scenarios(30), fresh_scenarios()
    assert not {scenario.number for scenario in evaluated} & {scenario.number for scenario in fresh}
    for chosen in (evaluated, fresh):
        assert {len(scenario.rules.seats) for scenario in chosen} == {2, 3, 4}
        assert any(Seat.SOUTH not in scenario.rules.seats for scenario in chosen)
        assert {manners.grip for scenario in chosen for manners in scenario.manners.values()} == set(COMMON_GRIPS)
    assert {scenario.look.fps for scenario in evaluated} == {30, 60, 90}
