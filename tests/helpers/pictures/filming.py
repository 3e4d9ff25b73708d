"""Short, small synthetic deals, refereed from their pixels through the shipped models."""

import math
import re
from dataclasses import replace
from functools import cached_property

from evaluation.scoring import scored
from referee.deal.calls import Event
from referee.deal.ledger import standing_calls
from referee.rules import Rules
from speedref.refereeing.recording import RecordingPipeline
from speedref.simulator.filming.film import Film
from speedref.simulator.filming.look import Look
from speedref.simulator.players.manners import Manners
from speedref.simulator.players.simulated_table import SimulatedTable
from vision.frame import Frame

SMALL = Look(size=(768, 432), fps=30, card_px=105)
TIDY = Manners(reaction_s=0.5, races=0, feints=0, fouls=0, two_cards=0, throws=0)
NOT_FILMED = {"best_of", "points", "stall_after_s", "finish"}
"""The rules that change nothing which the simulated players do."""


class Shoot:
    cache = None
    """Set for the length of a run of pytest."""

    def __init__(self, *, seed, rules=None, manners=TIDY, deals=1, **look):
        self.rules = rules or Rules(cards_each=7)
        self.table = lambda: SimulatedTable(self.rules, seed=seed, deals=deals, manners=manners)
        self._seed, self.look = seed, replace(SMALL, **look)
        self._game = seed, self.rules.model_dump(exclude=NOT_FILMED), manners, deals

    @cached_property
    def truth(self):
        rehearsal = self.table()
        rehearsal.step(math.inf)
        return rehearsal.events

    def true(self, event, **fields):
        events = [true for true in self.truth if true.event is event]
        return [true for true in events if all(getattr(true, name) == value for name, value in fields.items())]

    def frames(self):
        def film():
            return Film(self.table(), self.look, seed=self._seed)

        if not self.cache:
            return iter(film())
        # A policy is a function, whose address differs from process to process.
        key = re.sub(r" at 0x\w+", "", repr((self._game, self.look)))
        return self.cache.frames(key, self.look, film)

    def judged(self, frames=None, pipeline=None):
        self.pipeline = pipeline or RecordingPipeline(self.rules)
        return [call for frame in frames or self.frames() for call in self.pipeline.watch(frame)]

    def mistakes(self, calls):
        return scored(calls, [true for true in self.truth if true.event is not Event.SLAP]).mistakes


def called(calls, event):
    return [call.finding for call in standing_calls(calls) if call.event is event]


def stills(*scenes):
    """Each scene is a picture and how many seconds it stays."""
    pictures = [picture for picture, seconds in scenes for _ in range(round(20 * seconds))]
    return (Frame(picture, number / 20) for number, picture in enumerate(pictures))
