"""The pipeline for a recording: one tracker and one referee, with no pads, pages or log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from referee.cards import Seat
from referee.deal.calls import Call
from referee.deal.inputs import Input
from referee.deal.referee import Referee
from referee.rules import Rules
from speedref.refereeing.networks import shipped_networks
from speedref.refereeing.pipeline import Pipeline
from vision.detect.lettering import Lettering
from vision.frame import Frame
from vision.observing.observer import Networks
from vision.tracking.slow_motion import FilmClock
from vision.tracking.tracker import Tracker


class RecordingScorer:
    """One referee for all the deals of a recording."""

    def __init__(self, rules: Rules) -> None:
        self.referee = Referee(rules)

    def seat(self, seats: tuple[Seat, ...]) -> None:
        """Takes the seats that the tracker has worked out. It settles them before its first sighting."""
        if seats != self.referee.rules.seats:
            self.referee = Referee(self.referee.rules.changed(seats=seats))

    def tell(self, inputs: Sequence[Input], now: float) -> list[Call]:
        """The calls that these inputs, and the passing of time, bring about."""
        calls = self.referee.sees_all(inputs, now) if inputs else []
        return calls + self.referee.waits(now)


@dataclass(frozen=True)
class RecordingSource:
    """One tracker for the whole of a recording."""

    tracker: Tracker

    def watch(self, frame: Frame, scorer: RecordingScorer) -> list[Input]:
        """What the frame shows that is new."""
        sightings = self.tracker.step(frame, deal_is_won=scorer.referee.deal_is_won)
        scorer.seat(self.tracker.seats)
        return sightings


class RecordingPipeline(Pipeline[RecordingScorer]):
    """Referees a recording, and gives its calls in the frames' own times.

    With `infer_seats`, two players are seated across the line of the piles, whichever seats `rules` names. `slowdown`
    is how many times slower than life the frames' times run, if that is known.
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
        self.networks = networks or shipped_networks()
        self.clock = FilmClock(slowdown)
        self.tracker = Tracker(self.networks, rules, lettering=lettering, infer_seats=infer_seats)
        super().__init__(RecordingSource(self.tracker), RecordingScorer(rules))

    @property
    def referee(self) -> Referee:
        """The referee of all its deals."""
        return self.scorer.referee

    def watch(self, frame: Frame) -> list[Call]:
        """The calls that this frame brings about. Frames must come in order."""
        calls = super().watch(frame.at(self.clock.in_life(frame.t)))
        self.clock.see(self.tracker.seen)
        in_film = self.clock.in_film
        return [replace(call, t=in_film(call.t), decided=in_film(call.decided)) for call in calls]
