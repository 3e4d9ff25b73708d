"""The one loop: a frame goes to the tracker, its sightings go to the referee, and calls come out."""

from dataclasses import replace

import models
from referee.calls import Call
from referee.referee import Referee
from referee.rules import Rules
from vision.finder import Finder
from vision.frame import Frame
from vision.lettering import Lettering
from vision.reader import Reader
from vision.tracking.tracker import Tracker


def shipped_networks() -> tuple[Finder, Reader]:
    return Finder(models.FINDER), Reader(models.READER)


class Judge:
    """With `infer_seats`, two players are seated across the line of the piles, whichever seats `rules` names."""

    def __init__(self, rules: Rules, *, lettering: Lettering = Lettering.AUTO, infer_seats: bool = False) -> None:
        self.tracker = Tracker(*shipped_networks(), rules, lettering=lettering, infer_seats=infer_seats)
        self.referee = Referee(rules)

    def watch(self, frame: Frame) -> list[Call]:
        sightings = self.tracker.step(frame, deal_is_won=self.referee.deal_is_won)
        if self.tracker.seats != self.referee.rules.seats:  # Settled once, before the first sighting.
            self.referee = Referee(replace(self.referee.rules, seats=self.tracker.seats))
        calls = self.referee.sees_all(sightings, frame.t) if sightings else []
        return calls + self.referee.waits(frame.t)
