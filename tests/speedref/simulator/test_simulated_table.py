import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from referee.deal.calls import Event, Reason, Ruling
from referee.rules import USUAL_SEATS, Rules
from speedref.simulator.filming.film import Film
from speedref.simulator.players.manners import Manners
from speedref.simulator.players.simulated_table import SimulatedTable
from tests.helpers.pictures.filming import SMALL, Shoot


def played(rules, seed, **options):
    table = SimulatedTable(rules, seed=seed, **options)
    table.step(math.inf)
    return table.events


def test_the_game_depends_on_the_seed_and_not_on_the_clock():
    stepped = SimulatedTable(Rules(cards_each=6), seed=3)
    for frame in range(3000):
        stepped.step(frame / 23.9)
    assert stepped.events == played(Rules(cards_each=6), 3) != played(Rules(cards_each=6), 4)


def test_the_same_seed_films_the_same_pixels():
    first, again, other = (
        Film(SimulatedTable(Rules(), seed=1), SMALL, seed=seed).frame(3.5).image for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("knob", "measure"),
    [
        ({"light": 0.4}, lambda image: -image.mean()),
        ({"noise": 12}, lambda image: image[:40, :40, 1].std()),
        ({"blur_px": 3}, lambda image: -np.abs(np.diff(image.astype(int), axis=1)).max()),
        ({"card_px": 140}, lambda image: (image.min(axis=2) > 170).sum()),
    ],
)
def test_each_knob_changes_the_picture_its_own_way(knob, measure):
    plain, turned = (next(Shoot(seed=1, **look).frames()).image for look in ({}, knob))
    assert measure(turned) > measure(plain)


def test_the_players_do_everything_that_real_ones_do():
    # With 23 cards each the spare piles soon run out, so that there is a reshuffle.
    events = [
        e
        for seed in range(3)
        for e in played(Rules(cards_each=23), seed, deals=2, manners=Manners(plays_over=0.5, two_cards=0.1))
    ]
    kinds, rulings = Counter(e.event for e in events), Counter(e.ruling for e in events)
    assert set(kinds) == set(Event) - {Event.MATCH, Event.VOID, Event.QUESTION}
    assert kinds[Event.DEAL] == kinds[Event.WIN] == 6
    assert Reason.TWO_CARDS in {event.reason for event in events}
    assert rulings[Ruling.TOO_LATE] + rulings[Ruling.ILLEGAL] > kinds[Event.TAKEBACK]  # Some were played over.


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_true_winner_has_played_every_card(players):
    events = played(Rules(seats=USUAL_SEATS[:players]), 1, manners=Manners(races=0, fouls=0, two_cards=0))
    [win] = [event for event in events if event.event is Event.WIN]
    assert sum(event.seat is win.seat and event.ruling is Ruling.LEGAL for event in events) == 20


@pytest.mark.parametrize(("players", "cards_each", "seed"), [(2, 25, 3), (3, 33, 724)])
def test_a_stall_with_too_few_cards_to_turn_ends_the_deal_and_the_next_is_played(players, cards_each, seed):
    events = played(Rules(seats=USUAL_SEATS[:players], cards_each=cards_each), seed, deals=2)
    assert (Event.STALL, Event.DEAL) in pairwise(one.event for one in events)
