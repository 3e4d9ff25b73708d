"""However late or often its inputs are corrected, a deal ends as it would if it were told them all at once."""

from dataclasses import replace
from itertools import count
from random import Random

import pytest

from referee.cards import DECK
from referee.deal import timeline
from referee.deal.deal import Deal
from referee.deal.inputs import Correction, Landing, Lift, Origin, Reshuffle, Slap, Stuck
from referee.deal.referee import Referee
from referee.rules import Finish, Rules


def muddle(rng, rules):
    """Each input with the time at which it is told."""
    now, told, landings = 0.0, [], []
    for id in count(1):
        now += rng.choice([0.02, 0.2, 0.5, 0.9, 2, 5])
        t, seat, kind = now - rng.choice([0, 0.1, 0.4, 1.5]), rng.choice([*rules.seats, None]), rng.random()
        item = Landing(
            id=id, t=t, pile=rng.randrange(2), card=rng.choice(DECK[:4]), seat=seat, origin=rng.choice(list(Origin))
        )
        if kind < 0.6 or not landings:
            landings.append(id)
        elif kind < 0.7:
            item = Lift(id=id, t=t, landing=rng.choice(landings[-3:]))
        elif kind < 0.9:
            wrong = rng.choice(told[-rng.choice([3, 200]) :])
            item = Correction(id=id, t=now, of=wrong.id, to=rng.choice([None, replace(item, t=wrong.t - 0.3)]))
        else:
            item = rng.choice([Slap(id=id, t=t, seat=seat), Stuck(id=id, t=t, seat=seat), Reshuffle(id=id, t=t)])
        told.append(item)
        yield item, now


def outcome(referee):
    return sorted(repr((call.input, call.finding)) for call in referee.ledger.standing()[1:]), referee.counts


@pytest.mark.parametrize("seed", range(25))
def test_one_input_at_a_time_comes_to_the_same_as_all_at_once(seed, monkeypatch):
    monkeypatch.setattr(timeline, "CHECKPOINTS", 8)
    rules = Rules(cards_each=8, finish=list(Finish)[seed % 2])
    stepwise, at_once, story = Referee(rules), Referee(rules), muddle(Random(seed), rules)
    for item, now in (next(story) for _ in range(80)):
        stepwise.sees(item, now)
    at_once.sees_all([item for _, [item] in stepwise.record], now)
    assert outcome(stepwise) == outcome(at_once)


def test_a_new_card_is_not_a_reason_to_go_through_the_whole_deal_again(monkeypatch):
    taken, take, referee = [], Deal.take, Referee(Rules(finish=Finish.SLAP))
    monkeypatch.setattr(Deal, "take", lambda deal, item: taken.append(item.id) or take(deal, item))
    for id in range(1, 201):
        referee.sees(Landing(id=id, t=id, pile=id % 2, card=DECK[id // 2 % 13]), id + 0.1)
    assert taken == list(range(1, 201))
