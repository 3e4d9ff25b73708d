"""Short, small synthetic deals, refereed from their pixels through the shipped models."""

import math
from dataclasses import replace

from evaluation.scoring import scored
from referee.calls import Event
from referee.rules import Rules
from speedref.judge import RecordingJudge
from vision.synthetic.film import Film, Look
from vision.synthetic.player import Manners
from vision.synthetic.table import Table

SMALL = Look(size=(768, 432), fps=30, card_px=105)
TIDY = Manners(reaction_s=0.5, races=0, feints=0, fouls=0, two_cards=0, throws=0)


class Shoot:
    def __init__(self, *, seed, rules=None, manners=TIDY, deals=1, **look):
        self.rules = rules or Rules(cards_each=7)
        self.table = lambda: Table(self.rules, seed=seed, deals=deals, manners=manners)
        self._seed, self.look = seed, replace(SMALL, **look)
        rehearsal = self.table()
        rehearsal.step(math.inf)
        self.truth = rehearsal.events

    def true(self, event, **fields):
        events = [true for true in self.truth if true.event is event]
        return [true for true in events if all(getattr(true, name) == value for name, value in fields.items())]

    def frames(self):
        return iter(Film(self.table(), self.look, seed=self._seed))

    def judged(self, frames=None, judge=None):
        self.judge = judge or RecordingJudge(self.rules)
        return [call for frame in frames or self.frames() for call in self.judge.watch(frame)]

    def mistakes(self, calls):
        return scored(calls, [true for true in self.truth if true.event is not Event.SLAP]).mistakes
