"""The one loop: a frame becomes sightings, the sightings go to a referee, and calls come out."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import models
from referee.calls import Call
from referee.inputs import Input
from referee.referee import Referee
from referee.rules import Rules
from speedref.gaps import Gaps
from vision.finder import Finder
from vision.frame import Frame
from vision.hands import HandFinder
from vision.lettering import Lettering
from vision.reader import Reader
from vision.tracking.observer import Networks
from vision.tracking.tracker import Tracker


def card_networks() -> tuple[Finder, Reader]:
    return Finder(models.FINDER), Reader(models.READER)


def shipped_networks() -> Networks:
    return Networks(*card_networks(), HandFinder(models.HANDS))


class Judge:
    """Takes frames and gives calls, for a recording, the live table and practice alike.

    `see` turns a frame into inputs. `tell` hands them, with the frame's time, to whatever keeps the score.
    """

    def __init__(
        self, see: Callable[[Frame], Sequence[Input]], tell: Callable[[Sequence[Input], float], list[Call]]
    ) -> None:
        self._see, self._tell = see, tell
        self.gaps = Gaps()

    def watch(self, frame: Frame) -> list[Call]:
        self.gaps.see(frame)
        return self._tell([self.gaps.over(item) for item in self._see(frame)], frame.t)


class RecordingJudge(Judge):
    """With a tracker and a referee of its own, and no pads or pages.

    With `infer_seats`, two players are seated across the line of the piles, whichever seats `rules` names.
    """

    def __init__(self, rules: Rules, *, lettering: Lettering = Lettering.AUTO, infer_seats: bool = False) -> None:
        super().__init__(self._sightings, self._calls)
        self.tracker = Tracker(shipped_networks(), rules, lettering=lettering, infer_seats=infer_seats)
        self.referee = Referee(rules)

    def _sightings(self, frame: Frame) -> list[Input]:
        return self.tracker.step(frame, deal_is_won=self.referee.deal_is_won)

    def _calls(self, sightings: Sequence[Input], now: float) -> list[Call]:
        if self.tracker.seats != self.referee.rules.seats:  # Settled before the first sighting.
            self.referee = Referee(replace(self.referee.rules, seats=self.tracker.seats))
        return (self.referee.sees_all(sightings, now) if sightings else []) + self.referee.waits(now)
