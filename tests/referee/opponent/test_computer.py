"""The computer player by itself, looking at a table that the test lays."""

from random import Random
from statistics import median

import pytest

from evaluation.levels import contests, played_in_a_row
from referee.cards import Card
from referee.opponent.computer import NOTICE_S, ActionKind, Computer, Level
from referee.opponent.planner import Planner, longest_run
from referee.play.game import Move, PlayerView
from referee.rules import Rules
from tests.helpers.scripted import cards


def view(hand, tops, left=10, rival_left=10):
    return PlayerView(Rules(), cards(hand), cards(tops), left, rival_left)


def reach_for(computer, table, now=0.0):
    assert computer.step(now, table) is None
    action = computer.step(computer.due, table)
    assert action.act is ActionKind.SETS_OFF
    return action.reach


def usual_time(level, table):
    return median(reach_for(Computer(level, Random(seed)), table).lands for seed in range(200))


@pytest.mark.parametrize(("level", "seconds"), [("easy", 3.0), ("medium", 1.8), ("hard", 1.1), ("expert", 0.6)])
def test_each_level_takes_about_its_own_time_over_a_card(level, seconds):
    assert usual_time(Level(level), view("7H KC", "8S 2D")) == pytest.approx(seconds, rel=0.2)


def test_the_second_card_of_a_run_comes_quicker_than_the_first():
    firsts, seconds = [], []
    for seed in range(50):
        computer, table = Computer(Level.MEDIUM, Random(seed)), view("7H 6C", "8S 2D")
        first = reach_for(computer, table)
        assert computer.step(first.lands, table).act is ActionKind.LANDS
        firsts.append(first.lands)
        seconds.append(reach_for(computer, table.after(first.move), first.lands).lands - first.lands)
    assert median(seconds) < 0.65 * median(firsts)


@pytest.mark.parametrize(
    ("warning_s", "act"), [(NOTICE_S + 0.1, ActionKind.TURNS_BACK), (NOTICE_S - 0.1, ActionKind.LANDS)]
)
def test_a_hand_turns_back_only_if_it_sees_the_pile_change_in_time(warning_s, act):
    computer = Computer(Level.EASY, Random(1))
    reach, covered = reach_for(computer, view("7H KC", "8S 4D")), view("7H KC", "9C 4D")
    assert computer.step(reach.lands - warning_s, covered) is None
    assert computer.step(computer.due, covered).act is act


def test_a_busy_rival_on_the_other_pile_does_not_put_it_off():
    computer = Computer(Level.EASY, Random(1))
    computer.step(0.0, view("7H KC", "8S 3D"))
    due = computer.due
    computer.step(0.1, view("7H KC", "8S 4D"))
    assert computer.due == due


def test_it_is_stuck_only_when_nothing_fits():
    computer = Computer(Level.EASY, Random(1))
    computer.step(0.0, view("7H KC", "10S 4D"))
    assert computer.stuck
    computer.step(1.0, view("7H KC", "QS 4D"))
    assert not computer.stuck


def test_the_adaptive_level_hurries_when_behind_and_dawdles_when_ahead():
    assert usual_time(Level.ADAPTIVE, view("7H", "8S 2D", left=12, rival_left=6)) < 0.6
    assert usual_time(Level.ADAPTIVE, view("7H", "8S 2D", left=6, rival_left=12)) > 4.0


def test_expert_starts_the_run_that_empties_its_hand():
    table = view("4C 6H 7D 8S 9C", "5S KD")
    assert {Planner().choose(table, Random(seed)) for seed in range(10)} == {Move(Card.parse("6H"), 0)}


def test_a_run_may_cross_from_pile_to_pile():
    assert len(longest_run(view("6H 7D QS JC 2C", "5S KD"))) == 4


@pytest.mark.parametrize(("stuck_on", "keeps_them_stuck"), [("4H 4D", "4C"), ("6S 6D", "6H")])
def test_expert_leaves_a_top_that_its_rival_was_stuck_on(stuck_on, keeps_them_stuck):
    planner = Planner()
    planner.sees(view("4C 6H", stuck_on))
    planner.sees(flipped := view("4C 6H", "5S KD"))
    assert planner.choose(flipped, Random(1)).card == Card.parse(keeps_them_stuck)


def test_expert_does_not_take_one_top_changing_for_a_flip():
    table, choices = view("4C 6H", "5S KD"), set()
    for uncovered in ("4H KD", "6S KD"):
        planner = Planner()
        planner.sees(view("4C 6H", uncovered))
        planner.sees(table)
        choices.add(planner.choose(table, Random(1)))
    assert len(choices) == 1


def test_ten_deals_of_medium_against_easy_ends_and_goes_the_same_way_twice():
    outcomes = played_in_a_row(contests(10)[0], range(10))
    assert all(outcome.ended for outcome in outcomes)
    assert sum(outcome.won for outcome in outcomes) >= 7
    assert played_in_a_row(contests(10)[0], range(10)) == outcomes
