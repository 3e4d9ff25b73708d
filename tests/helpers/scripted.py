"""Lets a test say what happened at the table."""

from dataclasses import replace
from itertools import count

from referee.cards import Card, Seat
from referee.deal.calls import Event
from referee.deal.inputs import Cleared, Correction, Landing, Lift, Origin, Slap
from referee.deal.ledger import standing_calls
from referee.deal.referee import Referee
from referee.rules import Rules

SOUTH, NORTH, WEST, EAST = Seat


class Scripted:
    """A referee that is told each thing a moment after it happens. Each method returns the last call made, if any."""

    def __init__(self, **rules):
        self.referee = Referee(Rules(**rules))
        self.calls, self.now, self.landings = [], 0.0, {}
        self._ids = count(1)

    def tell(self, kind, at, seen=None, **fields):
        item = kind(id=next(self._ids), t=at, **fields)
        self.waits(until=at)
        self.now = max(self.now, at + 0.05 if seen is None else seen)
        calls = self.referee.sees(item, self.now)
        self.calls += calls
        self.told = item
        return calls[-1] if calls else None

    def waits(self, until):
        self.now = max(self.now, until)
        self.calls += self.referee.waits(self.now)

    def lands(self, card, seat, at, pile=0, **fields):
        call = self.tell(Landing, at, card=card and Card.parse(card), seat=seat, pile=pile, **fields)
        self.landings[card] = self.told
        return call

    def flips(self, *cards, at):
        for pile, card in enumerate(cards):
            self.lands(card, None, at, pile, origin=Origin.SPARE)
        return self

    def takes_back(self, card, at):
        return self.tell(Lift, at, landing=self.landings[card].id)

    def slaps(self, seat, at, **fields):
        return self.tell(Slap, at, seat=seat, **fields)

    def clears(self, at):
        return self.tell(Cleared, at)

    def corrects(self, name, at, **changes):
        landing = self.landings[name]
        return self.tell(Correction, at, of=landing.id, to=replace(landing, **changes) if changes else None)

    def standing(self, event):
        return [call.finding for call in standing_calls(self.calls) if call.event is event]

    @property
    def win(self):
        return next(reversed(self.standing(Event.WIN)), None)

    @property
    def buzzes(self):
        return [call for call in self.calls if call.buzz]

    @property
    def cards_left(self):
        return {seat: count.best for seat, count in self.referee.counts.items()}

    def range_of(self, seat):
        return self.referee.counts[seat].low, self.referee.counts[seat].high


def opened_on(*cards, **rules):
    return Scripted(**rules).flips(*cards, at=1.0)


def cards(names):
    return tuple(map(Card.parse, names.split()))
