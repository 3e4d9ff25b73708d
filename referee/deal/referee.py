"""Takes inputs, gives each to its deal, and announces whatever has changed."""

from collections.abc import Iterable, Sequence

from referee.cards import Seat
from referee.deal.calls import Call, Event, Finding
from referee.deal.counts import Count
from referee.deal.deal import Deal
from referee.deal.findings import Key
from referee.deal.inputs import (
    Award,
    Cleared,
    Correction,
    GivenUp,
    Holding,
    Input,
    Landing,
    Recount,
    Rescore,
    Slap,
    Stuck,
    Tried,
)
from referee.deal.ledger import Ledger
from referee.deal.score import Standing, standing_after
from referee.deal.timeline import Timeline
from referee.rules import Rules

RULES_VERSION = 2
"""Stored with each match. Raise it when the same inputs could give other calls."""
TIMELY_BUZZ_S = 1.0
"""A later buzz would be taken for the next card's."""

InputBatch = tuple[float, tuple[Input, ...]]
"""When the referee was told something, and what. With no inputs, only time has passed."""


class Referee:
    """Referees deal after deal, and keeps the score.

    `now` is always the capture time of the latest frame or press, and never goes back.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.record: list[InputBatch] = []
        """Enough for `replay` to give the same calls."""
        self.ledger = Ledger()
        self.rescored: dict[int, Finding | None] = {}
        self._deals = [Timeline(rules)]
        self._said: dict[tuple[int, Key], Call] = {}
        """By deal and finding, the call that stands."""
        self._first_said: dict[tuple[int, Key], int] = {}
        self._buzzed: set[tuple[int, Key]] = set()

    @property
    def deal(self) -> Deal:
        """The deal on the table. After a clearing, that is the empty one to come."""
        return self._deals[-1].deal

    @property
    def deal_number(self) -> int:
        """The number of the deal on the table, from 1."""
        return len(self._deals)

    @property
    def deal_has_begun(self) -> bool:
        """Whether the deal on the table has had a card."""
        return self._deals[-1].begun

    @property
    def latest_number(self) -> int:
        """The number of the latest deal that has begun."""
        return max(self.deal_number - (not self.deal_has_begun), 1)

    @property
    def latest_deal(self) -> Deal:
        """The latest deal that has begun."""
        return self._deals[self.latest_number - 1].deal

    @property
    def counts(self) -> dict[Seat, Count]:
        """The cards that each seat has left in the deal on the table."""
        return self.deal.counts

    @property
    def deal_is_won(self) -> bool:
        """Whether the deal on the table is over, even if the players must still say who won."""
        return self.deal.win is not None

    @property
    def standing(self) -> Standing:
        """How the match stands after the latest deal."""
        return self._standings()[self.latest_number - 1]

    def win_of(self, number: int) -> Finding | None:
        """The win that counts for that deal, which an edit in the log may have changed."""
        return self.rescored.get(number, self._deals[number - 1].deal.win)

    def standing_input(self, id: int) -> Input | None:
        """That input as its corrections have left it, or None if it is unknown or withdrawn."""
        item = next((deal.standing[id] for deal in self._deals if id in deal.told), None)
        return None if isinstance(item, Correction) else item

    def sees(self, item: Input, now: float) -> list[Call]:
        """The calls that one input brings."""
        return self.sees_all([item], now)

    def sees_all(self, items: Sequence[Input], now: float) -> list[Call]:
        """The calls that these inputs bring. They are weighed together, so none is ruled on without the others."""
        self._check(items)
        self.record.append((now, tuple(items)))
        changed = self.deal_number
        for item in items:
            if isinstance(item, Rescore):
                self.rescored, changed = item.wins, 1
                continue
            if isinstance(item, GivenUp | Holding | Tried):
                continue
            number = self._deal_of(item)
            changed = min(changed, number)
            if isinstance(item, Cleared):
                if not self.deal_has_begun:
                    continue
                self._deals.append(Timeline(self.rules))
            self._deals[number - 1].add(item)
        for deal in self._deals[changed - 1 :]:
            deal.fold(now)
        # Another winner of one deal can change who won the match in a later one.
        standings = enumerate(self._standings()[changed - 1 :], changed)
        return [call for number, standing in standings for call in self._announce(number, standing, now)]

    def waits(self, now: float) -> list[Call]:
        """The calls that time alone brings: a stall, a question or a win."""
        return self.sees_all([], now) if now >= self._deals[-1].next_change else []

    def deal_holding(self, id: int) -> int:
        """The number of the deal that was told that input."""
        return next(number for number, deal in enumerate(self._deals, 1) if id in deal.told)

    def _deal_of(self, item: Input) -> int:
        if isinstance(item, Correction):
            return self.deal_holding(item.of)
        return self.latest_number if isinstance(item, Award | Recount) else self.deal_number

    def _check(self, items: Sequence[Input]) -> None:
        """Refuses impossible inputs before any is kept, so that a refusal changes nothing."""
        for position, item in enumerate(items):
            known = [{earlier.id: earlier for earlier in items[:position]}, *(deal.told for deal in self._deals)]
            if any(item.id in inputs for inputs in known):
                raise ValueError(f"input {item.id} was given twice: each needs an id of its own")
            if isinstance(item, Correction):
                target = next((inputs[item.of] for inputs in known if item.of in inputs), None)
                if target is None:
                    raise ValueError(f"correction {item.id} points at input {item.of}, which the referee does not have")
                if isinstance(target, Cleared) or isinstance(item.to, Cleared):
                    raise ValueError(f"correction {item.id} would move the end of a deal, which cannot be corrected")
            meant = item.to if isinstance(item, Correction) else item
            if isinstance(meant, Landing) and not 0 <= meant.pile < self.rules.piles:
                raise ValueError(f"input {item.id} names pile {meant.pile}, but there are {self.rules.piles}, from 0")
            if isinstance(meant, Landing | Slap | Stuck | Award | Recount) and meant.seat not in (
                None,
                *self.rules.seats,
            ):
                raise ValueError(f"input {item.id} names {meant.seat}, where nobody sits")

    def _standings(self) -> list[Standing]:
        standings: list[Standing] = []
        for number in range(1, self.deal_number + 1):
            standings.append(standing_after(self.rules, standings[-1] if standings else None, self.win_of(number)))
        return standings

    def _announce(self, number: int, standing: Standing, now: float) -> list[Call]:
        """Calls for the findings that have changed, withdrawals first."""
        deal, champion, win = self._deals[number - 1].deal, standing.winner, self.win_of(number)
        won = Finding(Event.MATCH, win.t, seat=champion, score=standing.score) if champion and win else None
        changes = deal.findings.take_changes() | {(Event.MATCH, 0): won}
        gone = [key for key, finding in changes.items() if finding is None and (number, key) in self._said]
        gone.sort(key=lambda key: self._first_said[number, key])
        calls = [self._call(number, key, Finding(Event.VOID, self._said[number, key].t), now) for key in gone]
        for key, finding in changes.items():
            earlier = self._said.get((number, key))
            if finding and (earlier is None or (finding != earlier.finding and finding.event is not Event.DEAL)):
                calls.append(self._call(number, key, finding, now))
        return calls

    def _call(self, number: int, key: Key, finding: Finding, now: float) -> Call:
        about = number, key
        earlier, rejects = self._said.pop(about, None), finding.ruling is not None and finding.ruling.rejects
        call = Call(
            **vars(finding),
            id=len(self.ledger.made) + 1,
            deal=number,
            decided=max(now, finding.t),
            replaces=earlier.id if earlier else None,
            buzz=rejects and about not in self._buzzed and now - finding.t <= TIMELY_BUZZ_S,
            input=key[1] if key[0] in (Event.PLAY, Event.TAKEBACK, Event.SLAP) else None,
            seat_probability=self._seat_probability(number, key, finding),
        )
        if call.event is not Event.VOID:
            self._said[about] = call
        if earlier is None:
            self._first_said[about] = call.id
        if call.buzz:
            self._buzzed.add(about)
        self.ledger.add(call)
        return call

    def _seat_probability(self, number: int, key: Key, finding: Finding) -> float | None:
        """What the camera gave the seat of a play, if it gave probabilities."""
        landing = self._deals[number - 1].standing.get(key[1]) if finding.event is Event.PLAY else None
        if isinstance(landing, Landing) and landing.seat_probabilities and finding.seat:
            return landing.seat_probabilities.get(finding.seat, 0.0)
        return None


def replay(rules: Rules, record: Iterable[InputBatch]) -> list[Call]:
    """The calls that a referee makes when it is told that record again."""
    referee = Referee(rules)
    return [call for now, items in record for call in referee.sees_all(items, now)]
