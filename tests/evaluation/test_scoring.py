"""The evaluation has to be able to fail."""

from dataclasses import replace

import pytest

from evaluation.accuracy import judged_from_sightings
from evaluation.deals import scenarios
from evaluation.scoring import scored
from referee.cards import Card
from referee.deal.calls import Call, Event, Finding, Ruling
from tests.helpers.scripted import NORTH, SOUTH

PLAY = Finding(Event.PLAY, 3.0, 0, SOUTH, Card.parse("7H"), ruling=Ruling.LEGAL)
WIN = Finding(Event.WIN, 3.0, seat=SOUTH, left={SOUTH: 0, NORTH: 1})
TRUTH = [Finding(Event.DEAL, 1.0), PLAY, WIN]


def counts(*findings):
    calls = [
        Call(**vars(f), id=n, deal=1, decided=3.1, buzz=f.ruling is Ruling.ILLEGAL) for n, f in enumerate(findings, 1)
    ]
    return scored(calls, TRUTH).counts


def test_a_perfect_run():
    n = counts(PLAY, WIN)
    assert (n["right"], n["winner"], n["score"], n["invented"], n["false buzzes"], n["false wins"]) == (
        1,
        1,
        1,
        0,
        0,
        0,
    )


@pytest.mark.parametrize(
    ("change", "fault"),
    [({"ruling": Ruling.ILLEGAL}, "false buzzes"), ({"card": Card.parse("9H")}, "invented"), ({"t": 2.0}, "invented")],
)
def test_a_wrong_play_is_not_right_and_is_named(change, fault):
    n = counts(replace(PLAY, **change), WIN)
    assert (n["right"], n[fault]) == (0, 1)


def test_a_win_for_the_wrong_seat_is_a_false_win():
    n = counts(PLAY, replace(WIN, seat=NORTH))
    assert (n["winner"], n["false wins"]) == (0, 1)


def test_the_filmed_deals_cover_every_layout_and_one_deal_after_another():
    chosen = scenarios(30)
    assert sum(sitting.deals for sitting in chosen) == 30 > len(chosen)
    assert {(len(s.rules.seats), s.rules.cards_each) for s in chosen} == {(2, 20), (2, 15), (3, 20), (4, 20)}


def test_noisy_sightings_of_rowdy_deals_get_no_false_buzz():
    scores = [judged_from_sightings(replace(sitting, deals=1)) for sitting in scenarios(8)]
    assert sum(score.counts["fouls buzzed"] for score in scores) > 5
    assert sum(score.counts["false buzzes"] for score in scores) == 0
