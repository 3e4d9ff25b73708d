"""The one loop: a frame becomes sightings, the sightings go to a referee, and calls come out."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import models
from referee.deal.calls import Call
from referee.deal.inputs import Input
from referee.deal.referee import Referee
from referee.rules import Rules
from speedref.gaps import Gaps
from vision.detect.finder import Finder
from vision.detect.hand_finder import HandFinder
from vision.detect.lettering import Lettering
from vision.detect.mirror import MirrorReader
from vision.detect.reader import Reader
from vision.frame import Frame
from vision.tracking.observer import Networks
from vision.tracking.slow_motion import FilmClock
from vision.tracking.tracker import Tracker


def card_networks() -> tuple[Finder, Reader]:
    return Finder(models.FINDER), Reader(models.READER)


def shipped_networks(*, mirrored: bool | None = None, two_cores: bool = False) -> Networks:
    """For one camera or recording. The calls are the same on one core and on two."""
    helper = ThreadPoolExecutor(1, "hands") if two_cores and (os.cpu_count() or 1) > 1 else None
    return Networks(Finder(models.FINDER), MirrorReader(models.READER, mirrored), HandFinder(models.HANDS), helper)


class Pipeline:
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


class RecordingPipeline(Pipeline):
    """With a tracker and a referee of its own, and no pads or pages.

    With `infer_seats`, two players are seated across the line of the piles, whichever seats `rules` names. `slowdown`
    is how many times slower than life the frames' times run, if that is known. Calls are in the frames' own times.
    """

    def __init__(
        self,
        rules: Rules,
        *,
        lettering: Lettering = Lettering.AUTO,
        infer_seats: bool = False,
        networks: Networks | None = None,
        slowdown: float | None = None,
    ) -> None:
        super().__init__(self._sightings, self._calls)
        self.networks, self.clock = networks or shipped_networks(), FilmClock(slowdown)
        self.tracker = Tracker(self.networks, rules, lettering=lettering, infer_seats=infer_seats)
        self.referee = Referee(rules)

    def watch(self, frame: Frame) -> list[Call]:
        calls = super().watch(Frame(frame.image, self.clock.in_life(frame.t)))
        self.clock.see(self.tracker.follower.visits.to, frame.t)
        in_film = self.clock.in_film
        return [replace(call, t=in_film(call.t), decided=in_film(call.decided)) for call in calls]

    def _sightings(self, frame: Frame) -> list[Input]:
        return self.tracker.step(frame, deal_is_won=self.referee.deal_is_won)

    def _calls(self, sightings: Sequence[Input], now: float) -> list[Call]:
        if self.tracker.seats != self.referee.rules.seats:  # Settled before the first sighting.
            self.referee = Referee(self.referee.rules.changed(seats=self.tracker.seats))
        return (self.referee.sees_all(sightings, now) if sightings else []) + self.referee.waits(now)
