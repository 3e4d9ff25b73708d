"""Matches for the log's tests: short ones told card by card, and whole simulated ones."""

import math
from dataclasses import replace
from itertools import count
from random import Random

from evaluation.noisy import Noise, sightings
from referee.cards import Card
from referee.deal.calls import Event
from referee.deal.inputs import Cleared, Correction, Landing, Lift, Origin
from referee.rules import Rules
from speedref.matchlog.figures.match_detail import match_detail
from speedref.matchlog.logged_referee import LoggedReferee
from speedref.matchlog.records import Moment, Record, Replay, new_header
from speedref.simulator.players.simulated_table import SimulatedTable
from tests import RELEASED
from tests.helpers.scripted import NORTH, SOUTH

FILM = next((RELEASED / "first-formats/format-1/replays").iterdir())
"""A few real frames."""
SHORT = Rules(cards_each=3, best_of=3)


class ScriptedMatch:
    """A match of three cards each. With a `log`, each thing that happens is stored at once."""

    def __init__(self, south="", north="", log=None, rules=SHORT, **header):
        names = {seat: name for seat, name in ((SOUTH, south), (NORTH, north)) if name}
        self.logged, self.log = LoggedReferee(new_header(rules=rules, names=names, **header)), log
        self.id, self.pages, self.landings, self._ids = self.logged.header.id, [], {}, count(1)

    @property
    def record(self):
        return Record(self.logged.header, tuple(self.logged.entries))

    def tell(self, kind, after=0.0, **fields):
        self.told = kind(id=next(self._ids), t=self.logged.now + after, **fields)
        self.said = self.logged.tell([self.told], self.told.t)
        self.pages.append(self.logged.new_part())
        if self.log:
            self.log.store(self.pages[-1])
        return self

    def plays(self, card, seat, after=1.0, pile=0, **fields):
        self.tell(Landing, after, card=Card.parse(card), seat=seat, pile=pile, **fields)
        self.landings[card] = self.told
        return self

    def flips(self):
        if self.logged.entries:
            self.tell(Cleared, 5.0)
        return self.plays("8S", None, 0, origin=Origin.SPARE).plays("2D", None, 0, pile=1, origin=Origin.SPARE)

    def takes_back(self, card):
        return self.tell(Lift, 0.5, landing=self.landings[card].id)

    def corrects(self, name, **changes):
        landing = self.landings[name]
        return self.tell(Correction, 0.5, of=landing.id, to=replace(landing, **changes) if changes else None)

    def deals_to(self, *winners):
        """Each winner plays three cards in three seconds."""
        for seat in winners:
            self.flips().plays("7H", seat).plays("6H", seat).plays("5H", seat)
        return self

    def replay(self, size=1000, moment=Moment.RACE):
        """Of the last call."""
        video = bytes([self.said[-1].id]) * size
        focus = (0.1, 0.2, 0.3, 0.4)
        return Replay(match=self.id, call=self.said[-1].id, moment=moment, times=(0.5, 0.6), focus=focus, video=video)


def store_replay(log, replay):
    """Stores a replay as a file of its own, as a club does and earlier releases did."""
    with log.writing() as connection:
        log.replay_store.add(connection, replay)


def simulated(seed, header, manners=None, deals=1):
    """Whole deals as one page, until somebody has won the match."""
    logged, ids = LoggedReferee(header), count(1000, 1000)
    for deal in range(deals):
        table, began, base = (
            SimulatedTable(header.rules, seed=seed * 100 + deal, manners=manners),
            logged.now,
            next(ids),
        )
        table.step(math.inf)
        truth = [replace(true, t=true.t + began) for true in table.events if true.event is not Event.SLAP]
        for item in sightings(truth, Noise(0, 0, 0, 0, 0), Random(seed)):
            lifted = {"landing": item.landing + base} if isinstance(item, Lift) else {}
            logged.tell([replace(item, id=item.id + base, **lifted)], item.t + 0.1)
        logged.tell([Cleared(id=base, t=logged.now + 3)], logged.now + 3)
        if logged.referee.standing.winner:
            break
    return Record(header, tuple(logged.entries))


def filmed(log, match):
    """The standing calls that have a replay, by their ids."""
    with log.reading() as connection:
        deals = match_detail(connection, log.replay_store, match).deals
    return {call.id: call.replay for deal in deals for call in deal.calls if call.replay}
