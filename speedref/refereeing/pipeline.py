"""The one path from a frame to a call. `Pipeline.watch` has every step of it, in order."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from referee.deal.calls import Call
from referee.deal.inputs import Input
from speedref.refereeing.gaps import Gaps
from vision.frame import Frame

if TYPE_CHECKING:  # It brings in the match log, which a recording does not need.
    from speedref.refereeing.corrections import Corrections


class Scorer(Protocol):
    """Gives inputs to a referee: a `MatchSeries` at the live table, and a `RecordingScorer` for a recording."""

    def tell(self, inputs: Sequence[Input], now: float) -> list[Call]:
        """The calls that these inputs, and the passing of time, bring about."""


AScorer = TypeVar("AScorer", bound=Scorer)
AScorer_contra = TypeVar("AScorer_contra", bound=Scorer, contravariant=True)


class Source(Protocol[AScorer_contra]):
    """Turns frames into sightings, with a tracker."""

    def watch(self, frame: Frame, scorer: AScorer_contra, /) -> Sequence[Input]:
        """What the frame shows that is new. The scorer says how the deal stands, such as whether it is over."""


class Pipeline(Generic[AScorer]):
    """Takes frames and gives calls, for a recording, the live table and practice alike.

    `listener` is given the calls whenever the referee has heard or said anything, even if there are none.
    """

    def __init__(
        self, source: Source[AScorer], scorer: AScorer, listener: Callable[[list[Call]], None] | None = None
    ) -> None:
        self._source = source
        self._listener = listener
        self.scorer = scorer
        self.gaps = Gaps()
        self.corrections: Corrections | None = None
        """What the players have said of the match in play."""
        self.diversion: Callable[[Frame, Sequence[Input]], None] | None = None
        """While this is set, it gets the sightings and the referee does not, as during Check my table."""

    def watch(self, frame: Frame) -> list[Call]:
        """The calls that this frame brings about. Frames must come in order."""
        self.gaps.see(frame)
        sightings = self._source.watch(frame, self.scorer)
        self.gaps.hear(sightings)
        if self.diversion:
            self.diversion(frame, sightings)
            sightings = []
        sightings = [self.gaps.over(sighting) for sighting in sightings]
        if self.corrections:
            sightings = [self.corrections.over(sighting) for sighting in sightings]
        return self.tell(sightings, frame.t)

    def tell(self, inputs: Sequence[Input], now: float) -> list[Call]:
        """The last step. Presses and pauses join the sightings here."""
        calls = self.scorer.tell(inputs, now)
        if self._listener and (inputs or calls):
            self._listener(calls)
        return calls
