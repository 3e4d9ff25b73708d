"""Keeps the cards of one deal that the referee has been told of, as their corrections have left them."""

from collections.abc import Sequence

from referee.deal.inputs import Correction, Input, Landing, Lift


class ToldCards:
    """The landings and lifts that stand."""

    def __init__(self) -> None:
        self._landings: dict[int, Landing] = {}
        self._lifts: dict[int, Lift] = {}
        self._tops: dict[int, Landing] = {}

    @property
    def landings(self) -> list[Landing]:
        """Those of all piles, in the order in which they were first told."""
        return list(self._landings.values())

    @property
    def lifts(self) -> list[Lift]:
        """Those of all piles."""
        return list(self._lifts.values())

    def top(self, pile: int) -> Landing | None:
        """The latest card on that pile which has not been taken off again."""
        return self._tops.get(pile)

    def add(self, inputs: Sequence[Input]) -> None:
        """Takes what the referee is about to be told."""
        for item in inputs:
            if isinstance(item, Correction):
                self._put(item.of, item.to)
            else:
                self._put(item.id, item)
        if inputs:
            self._find_tops()

    def forget(self, pile: int) -> None:
        """Drops that pile's cards here, though they still stand with the referee."""
        for landing in self.landings:
            if landing.pile == pile:
                self._put(landing.id, None)
        self._find_tops()

    def _put(self, id: int, item: Input | None) -> None:
        """Keeps the input under that id, in place of whatever had it."""
        if isinstance(item, Landing):
            self._landings[id] = item
        elif isinstance(item, Lift):
            self._lifts[id] = item
        else:
            self._landings.pop(id, None)
            self._lifts.pop(id, None)

    def _find_tops(self) -> None:
        lifted = {lift.landing for lift in self._lifts.values()}
        lying = [landing for landing in self._landings.values() if landing.id not in lifted]
        self._tops = {landing.pile: landing for landing in sorted(lying, key=lambda landing: landing.t)}
