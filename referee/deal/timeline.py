"""One deal's inputs in the order in which they happened, and the deal that comes of them.

When an input comes late or is corrected, the deal goes back to a checkpoint from before it, and takes the rest again.
"""

import math
from bisect import bisect_left, insort
from collections import defaultdict, deque
from dataclasses import replace

from referee.deal.deal import Deal
from referee.deal.flips import LOOK_AHEAD_S, flips_among
from referee.deal.inputs import Correction, Input, Landing
from referee.rules import Rules

CHECKPOINTS = 64
"""A change to an input that has more than this many after it folds the deal from its start."""


def _order(item: Input) -> tuple[float, int]:
    return item.t, item.id


class Timeline:
    """Keeps a deal up to date with its inputs, however late they come or often they are corrected."""

    def __init__(self, rules: Rules) -> None:
        self.deal = Deal(rules)
        self.begun = False
        """It has been told of a card, even if that was withdrawn."""
        self.next_change = math.inf
        """The next time at which a finding may change with no input."""
        self.told: dict[int, Input] = {}
        self.standing: dict[int, Input | None] = {}
        """Each input as its corrections have left it."""
        self._places: dict[int, int] = {}
        self._corrections: defaultdict[int, list[int]] = defaultdict(list)
        self._ordered: list[Input] = []
        self._landings: list[Landing] = []
        self._changed_at = math.inf
        self._start = 0, self.deal.checkpoint()
        self._checkpoints = deque([self._start], maxlen=CHECKPOINTS)

    def add(self, item: Input) -> None:
        """Takes an input, which counts from the next `fold`."""
        self.told[item.id], self._places[item.id] = item, len(self._places)
        self.begun |= isinstance(item, Landing)
        self._settle(item.id)

    def fold(self, now: float) -> None:
        """Takes again the inputs from the earliest change on, and lets time pass until `now`."""
        since, self._changed_at = self._changed_at - LOOK_AHEAD_S, math.inf
        self._find_flips(since)
        unchanged = bisect_left(self._ordered, since, key=lambda item: item.t)
        while self._checkpoints and self._checkpoints[-1][0] > unchanged:
            self._checkpoints.pop()
        taken, checkpoint = self._checkpoints[-1] if self._checkpoints else self._start
        self.deal.go_back(checkpoint)
        for number, item in enumerate(self._ordered[taken:], taken + 1):
            self.deal.take(item)
            self._checkpoints.append((number, self.deal.checkpoint()))
        self.deal.wait(now)
        self.next_change = self.deal.next_change

    def _settle(self, id: int) -> None:
        """Works out what stands in place of that input. The latest correction wins, and may itself be corrected."""
        corrections = (self.standing[one] for one in sorted(self._corrections[id], key=self._places.__getitem__))
        versions = [self.told[id], *(one.to for one in corrections if isinstance(one, Correction) and one.of == id)]
        old, new = self.standing.get(id), versions[-1] and replace(versions[-1], id=id)
        self.standing[id] = new
        for item in filter(None, (old, new)):
            if not isinstance(item, Correction):
                self._move(item, out=item is old)
            elif self._places.get(item.of, math.inf) < self._places[id]:
                self._corrections[item.of].append(id)
                self._settle(item.of)

    def _move(self, item: Input, *, out: bool) -> None:
        self._changed_at = min(self._changed_at, item.t)
        self.deal.flips.discard(item.id)
        for items in (self._ordered, self._landings) if isinstance(item, Landing) else (self._ordered,):
            if out:
                del items[bisect_left(items, _order(item), key=_order)]
            else:
                insort(items, item, key=_order)  # type: ignore[misc]

    def _find_flips(self, since: float) -> None:
        """Whether a card is a flip depends on the cards of its burst, and on the one before them."""
        first, burst = (bisect_left(self._landings, t, key=lambda one: one.t) for t in (since, since - LOOK_AHEAD_S))
        flips = flips_among(self._landings[max(burst - 1, 0) :], self.deal.rules)
        for landing in self._landings[first:]:
            (self.deal.flips.add if landing.id in flips else self.deal.flips.discard)(landing.id)
