"""The projected game on the lit synthetic table, through the live table, with no threads and no waiting."""

from dataclasses import replace

from evaluation.projected_game import ProjectedRun
from referee.deal.calls import Event
from referee.opponent.computer import Level
from speedref.protocol.match_setup import Setup
from speedref.protocol.messages import CallMade
from speedref.protocol.scene import Scene
from speedref.settings.sections import PracticeSettings
from speedref.simulator.projected_table import MANNERS

WATCHES = replace(MANNERS, policy=lambda view, rng: None)
"""A person who never sees a card to play."""


class PracticeRun(ProjectedRun):
    def __init__(self, *, seed=1, setup=None, settings=None, **others):
        settings = settings or PracticeSettings(level=Level.HARD)
        super().__init__(setup or Setup(cards_each=6), settings, seed=seed, **others)

    @property
    def scene(self):
        return self.input_source.scene

    @property
    def scenes(self):
        return [message for message in self.messages if isinstance(message, Scene)]

    @property
    def phases(self):
        return {scene.phase for scene in self.scenes}

    @property
    def match(self):
        return self.table.series.match

    @property
    def calls(self):
        """Every call that was made, including those that were corrected later."""
        return [message.call for message in self.messages if isinstance(message, CallMade)]

    def standing(self, event, **fields):
        findings = (
            [call.finding for call in self.match.ledger.standing(self.match.deal) if call.event is event]
            if self.match
            else []
        )
        return [one for one in findings if all(getattr(one, name) == value for name, value in fields.items())]

    def until(self, happened, within_s=60):
        deadline = self.t + within_s
        while not happened():
            assert self.t < deadline, f"still at {self.scene.phase}: {self.scene.prompt}"
            self.step()

    def until_phase(self, phase, within_s=60):
        self.until(lambda: self.scene.phase is phase, within_s)

    def until_flipped(self):
        self.until(lambda: self.standing(Event.FLIP))

    def wait(self, seconds):
        end = self.t + seconds
        self.until(lambda: self.t >= end, seconds + 1)
