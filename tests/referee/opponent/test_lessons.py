"""What counts as a missed play or a missed run, and what the player could not have helped."""

from dataclasses import replace
from random import Random

import pytest

from referee.cards import DECK
from referee.deal.calls import Event
from referee.opponent.computer import Level
from referee.opponent.lessons import Missed, lessons_of
from referee.opponent.planner import longest_run
from referee.opponent.positions import view_of
from referee.opponent.screen_deal import MOST_PAUSES, RULES
from referee.play.game import Game
from speedref.matchlog.practice.deals import seen_deal
from tests.helpers.screen_deals import LoggedDeal, stacked
from tests.helpers.scripted import SOUTH, cards


def opened(tops, *, south, north, spares="JC JD", level=Level.EASY):
    return LoggedDeal(stacked(tops, south, north, spares), level)


def lines(lessons, missed):
    return [" ".join(str(move.card) for move in lesson.line) for lesson in lessons if lesson.missed is missed]


def seven_that_fits(south="7H 5C"):
    """The seven fits on the left until the computer, which takes about 3 s, puts its nine there."""
    deal = opened("8S 2D", south=south, north="9C QC")
    return deal, deal.computer_sets_off()


def test_a_card_that_fitted_until_the_computer_took_the_pile_was_missed():
    deal, covered = seven_that_fits()
    [lesson] = deal.lessons()
    assert (lesson.hand, lesson.tops, lesson.open_s) == (cards("7H 5C"), cards("8S 2D"), covered)
    assert lines([lesson], Missed.PLAY) == ["7H"]


def test_a_run_that_was_never_begun_is_shown_whole():
    deal, covered = seven_that_fits("7H 6C 5C")
    [lesson] = deal.lessons()
    assert (lines([lesson], Missed.RUN), lesson.led, lesson.open_s) == (["7H 6C 5C"], (), covered)


def test_losing_a_pile_to_expert_within_a_second_is_no_miss():
    deal = opened("8S 2D", south="7H 5C", north="9C QC", level=Level.EXPERT)
    assert deal.computer_sets_off() < 1
    assert deal.lessons() == []


@pytest.mark.parametrize("south", ["7H 5C", "7H 5C 3C"], ids=["before a stall", "with play going on"])
def test_a_card_that_lost_a_race_by_30_ms_is_no_miss(south):
    deal, covered = seven_that_fits(south)
    assert deal.plays("7H", covered + 0.03).lessons() == []


@pytest.mark.parametrize(
    ("card", "pile", "after_s", "missed"),
    [
        pytest.param("7H", 0, 0.9, [], id="so late that it is a foul"),
        pytest.param("7H", 1, -0.3, [], id="on the wrong pile"),
        pytest.param("3C", 1, 0.1, [], id="another card was on its way"),
        pytest.param("3C", 1, -0.5, [], id="another card had just gone"),
        pytest.param("5C", 1, -0.3, [], id="a foul held the hand up"),
        pytest.param("3C", 1, 1.5, ["7H"], id="another card went much later"),
    ],
)
def test_a_card_is_not_missed_by_somebody_who_tried_it_or_was_busy(card, pile, after_s, missed):
    deal, covered = seven_that_fits("7H 5C 3C")
    assert lines(deal.plays(card, covered + after_s, pile).lessons(), Missed.PLAY) == missed


@pytest.mark.parametrize(
    ("card", "after_s", "missed"), [("7H", 0.6, []), ("7H", 1.9, []), ("7H", 2.2, ["7H"]), ("5C", 0.6, ["7H"])]
)
def test_a_card_that_was_tried_once_the_countdown_had_begun_is_no_miss_and_no_foul(card, after_s, missed):
    deal, covered = seven_that_fits()
    deal.plays(card, covered + after_s)
    assert deal.deal.flips_at is not None
    assert [call for call in deal.deal.calls if call.event is Event.PLAY and call.seat is SOUTH] == []
    assert lines(deal.lessons(), Missed.PLAY) == missed


def test_a_card_that_was_tried_while_a_foul_held_the_hand_up_is_no_miss():
    deal, covered = seven_that_fits("7H 5C 3C")
    assert lines(deal.plays("5C", covered + 0.7).plays("7H", covered + 1.0).lessons(), Missed.PLAY) == []


def test_drumming_on_the_cards_in_a_countdown_cannot_fill_the_log():
    deal, covered = seven_that_fits()
    for tap in range(30):
        deal.plays(("7H", "5C", "KD")[tap % 3], covered + 0.6 + tap / 50)
    assert tuple(one.card for one in seen_deal(deal.record).tries) == cards("7H 5C")


def test_a_card_that_still_fits_the_other_pile_is_not_missed():
    assert lines(opened("8S 6D", south="7H 2C", north="9C 3S").lessons(), Missed.PLAY) == []


def test_a_pile_that_was_taken_as_the_connection_failed_is_no_miss():
    deal, covered = seven_that_fits()
    deal.deal.advance(covered + 1.7)
    deal.deal.look_up()
    assert deal.lessons() == []


def test_the_time_before_a_pause_does_not_count():
    deal = opened("8S 2D", south="7H 5C", north="9C QC")
    deal.deal.advance(1.0)
    deal.deal.look_up()
    covered = deal.computer_sets_off()
    assert [lesson.open_s for lesson in deal.lessons()] == [covered - 1.0]


def test_endless_pauses_cannot_fill_the_log():
    deal = opened("8S 2D", south="7H 5C", north="9C QC")
    for _ in range(MOST_PAUSES + 5):
        deal.deal.look_up()
    assert len(seen_deal(deal.record).pauses) == MOST_PAUSES


def test_the_pile_of_the_winning_card_is_no_miss_since_no_try_for_it_could_be_heard():
    deal = opened("8S 2D", south="7H 5C", north="9C")
    assert deal.plays("7H", deal.computer_sets_off() + 0.03).lessons() == []


@pytest.mark.parametrize(("card", "runs"), [("4C", ["6H 7D 8S"]), ("6H", [])])
def test_leading_away_from_a_run_misses_it(card, runs):
    deal = opened("5S KD", south="4C 6H 7D 8S", north="10C")
    assert lines(deal.plays(card, 1.0).lessons(), Missed.RUN) == runs


def test_a_lead_that_the_cards_drawn_made_as_long_missed_nothing():
    deal = opened("5S KD", south="4C 6H 7D 8S JH 3C 2C", north="10C")
    assert deal.plays("4C", 1.0).plays("3C", 2.0).plays("2C", 3.0).lessons() == []


@pytest.mark.parametrize(("after_s", "runs"), [(0.2, []), (0.8, ["6H 7D 8S"])])
def test_a_run_that_needs_a_card_just_drawn_counts_once_that_card_has_been_seen(after_s, runs):
    deal = opened("4S KD", south="5C 4C 7D 8S JH 6H", north="10C")
    assert lines(deal.plays("5C", 1.0).plays("4C", 1.0 + after_s).lessons(), Missed.RUN) == runs


@pytest.mark.parametrize(("after_s", "runs"), [(0.2, []), (0.8, ["6H 7D 8S"])])
def test_a_run_that_the_computer_has_just_opened_counts_once_its_card_has_been_seen(after_s, runs):
    deal = opened("4S KD", south="6H 7D 8S 4C", north="5C 10C")
    assert lines(deal.plays("4C", deal.computer_sets_off() + after_s).lessons(), Missed.RUN) == runs


@pytest.mark.parametrize(("before_s", "missed"), [(0.1, False), (1.5, True)])
def test_a_run_is_not_missed_if_it_needs_the_pile_that_the_computers_card_is_flying_to(before_s, missed):
    """All three go if the six is put on the right, which is where the computer is going with its eight."""
    deal, twin = (opened("5S 7C", south="6H 4C 3D", north="8C QC") for _ in range(2))
    lessons = deal.plays("6H", twin.computer_sets_off() - before_s).lessons()
    assert any(lesson.led for lesson in lessons) is missed


def test_a_run_whose_lead_was_tried_on_the_wrong_pile_is_not_missed():
    deal = opened("5S KD", south="4C 6H 7D 8S", north="10C")
    assert deal.plays("6H", 1.0, pile=1).plays("4C", 2.0).lessons() == []


def played_at_random(seed, level, pace_s):
    """Returns a whole deal, and the hand from which each of the person's cards really went, by its time."""
    rng, hands = Random(seed), {}
    deal = LoggedDeal(Game(RULES, Random(seed)), level)
    while not deal.deal.over:
        deal.deal.advance(deal.deal.now + pace_s)
        if (view := deal.deal.game.view(SOUTH)).moves:
            hands[deal.deal.now] = view.hand
            deal.deal.play(SOUTH, rng.choice(view.moves), deal.deal.now)
    return deal, hands


@pytest.fixture(scope="module")
def whole_deals():
    """A quick player wins half of them, and a slow one loses the rest."""
    return [played_at_random(seed, *game) for seed in range(10) for game in ((Level.EASY, 0.7), (Level.MEDIUM, 3.0))]


@pytest.mark.full
def test_every_line_can_be_played_from_the_real_hand_and_so_can_its_disguise(whole_deals):
    runs = [(run, hands) for deal, hands in whole_deals for run in deal.lessons() if run.missed is Missed.RUN]
    assert len(runs) >= 3
    for seed, (run, hands) in enumerate(runs):
        disguised = run.disguised(Random(seed))
        assert not run.led or run.hand == hands[run.t]
        assert set(disguised.hand) != set(run.hand)
        for shown in (run, disguised):
            view = view_of(shown.hand, shown.tops)
            assert len(shown.led) < len(shown.line) == len(longest_run(view))
            for move in shown.line:
                assert move in view.moves
                view = view.after(move)


@pytest.mark.full
def test_a_deal_that_was_stored_without_hands_gives_only_hands_that_were_really_held(whole_deals):
    worked_out = 0
    for deal, _ in whole_deals:
        old, new = seen_deal(deal.record_without_hands), seen_deal(deal.record)
        known = [(one, real) for one, real in zip(old.laid, new.laid, strict=True) if one.hand]
        assert all(set(one.hand) == set(real.hand) for one, real in known)
        assert {lesson.call for lesson in lessons_of(old)} <= {lesson.call for lesson in lessons_of(new)}
        worked_out += len(known)
    assert worked_out >= 10


def test_the_losers_last_cards_are_known_once_every_other_card_has_been_seen():
    deal = opened("5S KD", south="4C 6H 7D 8S", north="10C").plays("4C", 1.0)
    record = deal.record_without_hands
    assert lessons_of(seen_deal(record)) == []
    flip = next(call for call in record.calls if call.event is Event.FLIP)
    others = tuple(replace(flip, t=9.0, card=card) for card in DECK if card not in cards("4C 6H 7D 8S"))
    turned_up = replace(record, entries=(*record.entries, replace(record.entries[0], inputs=(), calls=others)))
    assert lines(lessons_of(seen_deal(turned_up)), Missed.RUN) == ["6H 7D 8S"]
