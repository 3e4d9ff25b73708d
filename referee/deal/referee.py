"""Keeps the inputs, folds them into deals, and announces what has changed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from referee.cards import Seat
from referee.deal.calls import Call, Event, Finding, Key
from referee.deal.counts import Count
from referee.deal.fold import Deal
from referee.deal.inputs import Award, Cleared, Correction, Input, Landing, Slap, Stuck
from referee.deal.score import Standing, standing_after
from referee.rules import Rules

RULES_VERSION = 1
"""Stored with each match. Raise it when the same inputs could give other calls."""
TIMELY_BUZZ_S = 1.0
"""A later buzz would be taken for the next card's."""

Entry = tuple[float, tuple[Input, ...]]
"""When the referee was told something, and what. With no inputs, only time has passed."""


@dataclass
class _Sheet:
    """One deal's inputs, and what has been said about them."""

    number: int
    deal: Deal
    inputs: dict[int, Input] = field(default_factory=dict)
    said: dict[Key, Call] = field(default_factory=dict)
    buzzed: set[Key] = field(default_factory=set)

    @property
    def begun(self) -> bool:
        return any(isinstance(item, Landing) for item in self.inputs.values())

    def standing_inputs(self) -> list[Input]:
        """The inputs with their corrections applied. A correction only ever points back, so go through in reverse."""
        latest: dict[int, Input | None] = {}
        standing = []
        for original in reversed(self.inputs.values()):
            item = latest.get(original.id, original)
            if isinstance(item, Correction):
                latest.setdefault(item.of, item.to)
            elif item is not None:
                standing.append(item if item.id == original.id else replace(item, id=original.id))
        return standing


class Referee:
    """`now` is the capture time of the latest frame or press, and never goes back."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.record: list[Entry] = []
        """Enough for `replay` to give the same calls."""
        self._sheets = [self._sheet(1)]
        self._calls_made = 0

    @property
    def deal(self) -> Deal:
        """The one on the table. After a clearing, that is the empty one to come."""
        return self._sheets[-1].deal

    @property
    def deal_number(self) -> int:
        return self._sheets[-1].number

    @property
    def deal_has_begun(self) -> bool:
        return self._sheets[-1].begun

    @property
    def counts(self) -> dict[Seat, Count]:
        return self.deal.counts

    @property
    def deal_is_won(self) -> bool:
        return self.deal.win is not None

    @property
    def standing(self) -> Standing:
        begun = [sheet for sheet in self._sheets if sheet.begun]
        return self._standings()[max(len(begun), 1) - 1]

    def standing_input(self, id: int) -> Input | None:
        """That input as its corrections have left it, or None if it is unknown or withdrawn."""
        sheets = (sheet for sheet in self._sheets if id in sheet.inputs)
        return next((item for sheet in sheets for item in sheet.standing_inputs() if item.id == id), None)

    def sees(self, item: Input, now: float) -> list[Call]:
        return self.sees_all([item], now)

    def sees_all(self, items: Sequence[Input], now: float) -> list[Call]:
        """Inputs from one frame are weighed together, so that none is ruled on without the others."""
        self._check(items)
        self.record.append((now, tuple(items)))
        changed = self._sheets[-1].number
        for item in items:
            sheet = self._sheet_for(item)
            changed = min(changed, sheet.number)
            if isinstance(item, Cleared):
                if not sheet.begun:
                    continue
                self._sheets.append(self._sheet(sheet.number + 1))
            sheet.inputs[item.id] = item
        return self._refold(changed, now)

    def waits(self, now: float) -> list[Call]:
        """Time passing can call a stall or a win."""
        return self.sees_all([], now) if now >= self.deal.next_change else []

    def _sheet(self, number: int) -> _Sheet:
        return _Sheet(number, Deal(self.rules, [], 0.0))

    def _sheet_for(self, item: Input) -> _Sheet:
        if isinstance(item, Correction):
            return next(sheet for sheet in reversed(self._sheets) if item.of in sheet.inputs)
        between_deals = len(self._sheets) > 1 and not self._sheets[-1].begun
        return self._sheets[-2 if isinstance(item, Award) and between_deals else -1]

    def _check(self, items: Sequence[Input]) -> None:
        """Before any of them is kept, so that a refusal changes nothing."""
        for position, item in enumerate(items):
            known = [{earlier.id: earlier for earlier in items[:position]}, *(sheet.inputs for sheet in self._sheets)]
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
            if isinstance(meant, Landing | Slap | Stuck | Award) and meant.seat not in (None, *self.rules.seats):
                raise ValueError(f"input {item.id} names {meant.seat}, where nobody sits")

    def _standings(self) -> list[Standing]:
        standings: list[Standing] = []
        for sheet in self._sheets:
            standings.append(standing_after(self.rules, standings[-1] if standings else None, sheet.deal.win))
        return standings

    def _refold(self, changed: int, now: float) -> list[Call]:
        """From the deal of that number on."""
        for sheet in self._sheets[changed - 1 :]:
            sheet.deal = Deal(self.rules, sheet.standing_inputs(), now)
        calls = []
        # Another winner of this deal can change who won the match in a later one.
        for sheet, standing in list(zip(self._sheets, self._standings(), strict=True))[changed - 1 :]:
            findings = dict(sheet.deal.findings)
            if standing.winner and sheet.deal.win:
                won = Finding(Event.MATCH, sheet.deal.win.t, seat=standing.winner, score=standing.score)
                findings[Event.MATCH, 0] = won
            calls += self._announce(sheet, findings, now)
        return calls

    def _announce(self, sheet: _Sheet, findings: dict[Key, Finding], now: float) -> list[Call]:
        calls = []
        for key in [key for key in sheet.said if key not in findings]:
            gone = sheet.said.pop(key)
            calls.append(self._call(sheet, key, Finding(Event.VOID, gone.finding.t), now, gone, buzz=False))
        for key, finding in findings.items():
            earlier = sheet.said.get(key)
            if earlier is None or (finding != earlier.finding and finding.event is not Event.DEAL):
                rejects = finding.ruling is not None and finding.ruling.rejects
                buzz = rejects and key not in sheet.buzzed and now - finding.t <= TIMELY_BUZZ_S
                sheet.said[key] = self._call(sheet, key, finding, now, earlier, buzz=buzz)
                calls.append(sheet.said[key])
                if buzz:
                    sheet.buzzed.add(key)
        return calls

    def _call(self, sheet: _Sheet, key: Key, finding: Finding, now: float, earlier: Call | None, *, buzz: bool) -> Call:
        self._calls_made += 1
        return Call(
            id=self._calls_made,
            deal=sheet.number,
            decided=max(now, finding.t),
            finding=finding,
            replaces=earlier.id if earlier else None,
            buzz=buzz,
            input=key[1] if key[0] in (Event.PLAY, Event.TAKEBACK, Event.SLAP) else None,
        )


def replay(rules: Rules, record: Iterable[Entry]) -> list[Call]:
    referee = Referee(rules)
    return [call for now, items in record for call in referee.sees_all(items, now)]


def standing_calls(calls: Iterable[Call]) -> list[Call]:
    """What is left once every correction has been applied, in the order in which things happened."""
    standing: dict[int, Call] = {}
    for call in calls:
        if call.replaces is not None:
            del standing[call.replaces]
        if call.finding.event is not Event.VOID:
            standing[call.id] = call
    return sorted(standing.values(), key=lambda call: (call.deal, call.finding.event is not Event.DEAL, call.finding.t))
