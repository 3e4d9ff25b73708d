"""One match at the live table. It converts the camera's times to times from the first flip."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from referee.deal.calls import Call, Event, Finding
from referee.deal.inputs import Correction, Input, Landing, Rescore
from referee.deal.score import Standing, result_of
from speedref.matchlog.logged_referee import LoggedReferee

AnInput = TypeVar("AnInput", bound=Input)


def shifted(item: AnInput, by: float) -> AnInput:
    """That input with all its times moved by so many seconds."""
    moved = replace(item, t=item.t + by)
    if isinstance(moved, Landing) and moved.set_off is not None:
        return replace(moved, set_off=moved.set_off + by)
    if isinstance(moved, Correction) and moved.to:
        return replace(moved, to=shifted(moved.to, by))
    return moved


class LiveMatch:
    """A match's referee, which takes and gives inputs in the camera's times."""

    def __init__(self, logged: LoggedReferee, origin: float) -> None:
        self.logged = logged
        self.header = logged.header
        self.referee = logged.referee
        self.origin = origin
        """The time on the camera's clock that the referee counts from."""
        self.ledger = self.referee.ledger

    @property
    def deal(self) -> int:
        """The number of the latest deal that has begun."""
        return self.referee.latest_number

    @property
    def dealt_at(self) -> float:
        """When that deal began, on the camera's clock."""
        dealt = self.referee.latest_deal.findings.get((Event.DEAL, 0))
        return self.origin + (dealt.t if dealt else 0.0)

    @property
    def win(self) -> Finding | None:
        """The win of the latest deal, if it has one."""
        return self.referee.win_of(self.deal)

    @property
    def wins(self) -> list[Finding | None]:
        """The win of each deal that has begun, or None for one that has none."""
        return [self.referee.win_of(number) for number in range(1, self.deal + 1)]

    @property
    def standing(self) -> Standing:
        """The score as the log works it out, in which deals after the deciding one still count."""
        return result_of(self.header.rules, self.wins)

    @property
    def tops(self) -> dict[int, Landing]:
        """The top card of each pile in the deal on the table."""
        lying = (pile.cards[-1].landing for pile in self.referee.deal.piles if pile.cards)
        return {top.pile: shifted(top, self.origin) for top in lying}

    def tell(self, inputs: Sequence[Input], now: float) -> list[Call]:
        """Gives the inputs to the referee, and returns its calls, which stay in its own times."""
        return self.logged.tell([shifted(item, -self.origin) for item in inputs], now - self.origin)

    def standing_input(self, id: int) -> Input | None:
        """Returns that input as its corrections have left it, or None if it is unknown or withdrawn."""
        item = self.referee.standing_input(id)
        return item and shifted(item, self.origin)

    def inputs(self) -> list[Input]:
        """Returns all that the match has been told, so that another match can take it over."""
        told = (item for entry in self.logged.entries for item in entry.inputs)
        return [shifted(item, self.origin) for item in told if not isinstance(item, Rescore)]
