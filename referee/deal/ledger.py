"""The calls that were made, and which of them still stand."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from referee.deal.calls import Call, Event


class Ledger:
    """Calls in the order of making, each standing until another replaces it.

    A call that corrects one which it lacks, as in a log that has lost a part, simply stands.
    """

    def __init__(self, calls: Iterable[Call] = ()) -> None:
        self.made: dict[int, Call] = {}
        """By id, including those that were replaced."""
        self.by_deal: defaultdict[int, list[Call]] = defaultdict(list)
        """The same, in the order in which they were made."""
        self._standing: dict[int, Call] = {}
        self._replaced_by: dict[int, Call] = {}
        for call in calls:
            self.add(call)

    def add(self, call: Call) -> None:
        """Takes the next call, which may replace or withdraw an earlier one."""
        self.made[call.id] = call
        self.by_deal[call.deal].append(call)
        if call.replaces in self._standing:
            del self._standing[call.replaces]
            self._replaced_by[call.replaces] = call
        if call.event is not Event.VOID:
            self._standing[call.id] = call

    def stands(self, call: Call) -> bool:
        """Whether that call has been neither replaced nor withdrawn."""
        return self._standing.get(call.id) is call

    def standing(self, deal: int | None = None) -> list[Call]:
        """The calls that stand, of one deal or of all, in the order in which things happened."""
        calls = self._standing.values() if deal is None else filter(self.stands, self.by_deal.get(deal, ()))
        return sorted(calls, key=lambda call: (call.deal, call.event is not Event.DEAL, call.t))

    def newest_standing(self, count: int) -> list[Call]:
        """Returns up to so many of the calls that stand, the newest first."""
        return list(islice(reversed(self._standing.values()), count))

    def corrected(self, id: int) -> Call | None:
        """That call, or the last of its corrections."""
        while id in self._replaced_by:
            id = self._replaced_by[id].id
        return self.made.get(id)


def standing_calls(calls: Iterable[Call]) -> list[Call]:
    """Returns those of the calls that have been neither replaced nor withdrawn."""
    return Ledger(calls).standing()
