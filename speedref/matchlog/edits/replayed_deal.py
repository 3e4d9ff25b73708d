"""Referees one stored deal again, with its edits as the inputs that the Live page would have made of them."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from referee.deal.calls import LARGEST_ID, Call, Event
from referee.deal.inputs import (
    Abandoned,
    Award,
    Cleared,
    Correction,
    GivenUp,
    Holding,
    Input,
    Landing,
    Origin,
    Recount,
    Rescore,
    Tried,
)
from referee.deal.ledger import Ledger
from referee.deal.referee import Referee
from speedref.matchlog.edits.amendments import Amendment, amended, card_amendment
from speedref.matchlog.edits.forms import AddCard, ChangeCall, Edit, RemoveCall, SetResult
from speedref.matchlog.records import Record

Subject = tuple[str, float]
"""What a call is about. It is the same in the stored calls and in each replay, where the ids differ."""
WIN: Subject = (Event.WIN, 0)
_ID_BYTES = 6
"""Of the hash that makes an id: enough never to meet twice in a deal, and well within `LARGEST_ID`."""


def about_input(id: int) -> Subject:
    """The subject of the call that a landing, a lift or a slap gives."""
    return "input", id


def subject_of(call: Call) -> Subject:
    """What that call is about. A card that an edit added is its own input."""
    if call.event in (Event.PLAY, Event.FLIP, Event.TAKEBACK, Event.SLAP):
        return about_input(call.id if call.input is None else call.input)
    return call.event, call.t if call.event in (Event.STALL, Event.RESHUFFLE) else 0


def last_result(edits: Sequence[Edit]) -> SetResult | None:
    """The result that stands among those edits, if any sets one."""
    return next((edit.change for edit in reversed(edits) if isinstance(edit.change, SetResult)), None)


class ReplayedDeal:
    """The inputs of one deal of a record, and what today's referee makes of them with any edits."""

    def __init__(self, record: Record, ledger: Ledger, number: int) -> None:
        self.rules, self.number = record.header.rules, number
        made = ledger.by_deal.get(number, [])
        self._subjects = {call.id: subject_of(call) for call in made if call.event is not Event.VOID}
        inputs, heard_at = _deal_with(record, {call.input for call in made})
        self._inputs = [item for item in inputs if not isinstance(item, Cleared)]
        self._ending = next((item for item in inputs if isinstance(item, Cleared)), None)
        self.last_moment = max([heard_at, *(item.t for item in inputs)])
        """When the players are taken to have spoken: after all that the table knew of."""
        self._ids = {subject: id for id, subject in self._subjects.items()}
        for subject in (about_input(item.id) for item in self._inputs):
            self._subjects.setdefault(self.id_for(subject), subject)

    @property
    def has_cards(self) -> bool:
        """False for a result that was entered with no camera."""
        return any(isinstance(item, Landing) for item in self._inputs)

    def id_for(self, subject: Subject) -> int:
        """The id of the call about that: its latest at the table, or else a negative one that is always the same."""
        if subject in self._ids:
            return self._ids[subject]
        kind, which = subject
        if kind == "input" and which > LARGEST_ID // 2:
            return int(which)
        return -int.from_bytes(hashlib.sha256(f"{kind} {which}".encode()).digest()[:_ID_BYTES])

    def subject_named(self, change: ChangeCall | RemoveCall) -> Subject:
        """What an edit is about. It follows its call through the camera's later corrections."""
        return self._subjects.get(change.call, about_input(change.call))

    def calls(self, edits: Sequence[Edit]) -> dict[Subject, Call]:
        """The calls that stand with those edits in force, once the cards have been gathered up."""
        referee = Referee(self.rules)
        ids = count(LARGEST_ID + 1)  # Of two inputs at one moment, the higher id is the later.
        added = [_landing(edit.id, edit.change) for edit in edits if isinstance(edit.change, AddCard)]
        now = max([self.last_moment, *(landing.t for landing in added)])
        referee.sees_all([*self._inputs, *added], now)
        told: list[Input] = []
        amendments = self._amendments(edits)
        for item in (*self._inputs, *added):
            own, standing = amendments.get(about_input(item.id)), referee.standing_input(item.id)
            if own and standing and (isinstance(standing, Landing) or None in own):
                told.append(Correction(id=next(ids), t=now, of=item.id, to=amended(standing, own)))
        result = last_result(edits)
        if result and result.winner:
            told.append(Award(id=next(ids), t=now, seat=result.winner, left=result.left or None))
        ending = Abandoned(id=0, t=now) if result and not result.winner else self._ending or Cleared(id=0, t=now)
        ending = replace(ending, id=next(ids), t=max([ending.t, *(landing.t for landing in added)]))
        referee.sees_all([*told, ending], now)
        return {subject_of(call): call for call in referee.ledger.standing(1) if call.event is not Event.MATCH}

    def _amendments(self, edits: Sequence[Edit]) -> dict[Subject, list[Amendment]]:
        amendments: dict[Subject, list[Amendment]] = defaultdict(list)
        for change in (change for edit in edits for change in (edit.change, *edit.consequences)):
            if isinstance(change, RemoveCall):
                amendments[self.subject_named(change)].append(None)
            elif isinstance(change, ChangeCall):
                fields = card_amendment(card=change.card, seat=change.seat, ruling=change.ruling)
                amendments[self.subject_named(change)].append(fields)
        return amendments


def _landing(id: int, added: AddCard) -> Landing:
    fields = card_amendment(card=added.card, seat=added.seat, ruling=added.ruling)
    return replace(Landing(id=id, t=added.t, pile=added.pile, origin=Origin.SPARE), **fields)


def _deal_with(record: Record, ids: set[int | None]) -> tuple[list[Input], float]:
    """The inputs of the deal that holds any of those ids, and the time at which the referee last heard of it.

    Deals are found by their inputs, not counted, since a record may have lost a part.
    """
    deals: list[list[Input]] = [[]]
    heard_at: dict[int, float] = defaultdict(float)
    deal_of: dict[int, int] = {}
    begun = False
    for entry in record.entries:
        for item in entry.inputs:
            if isinstance(item, Rescore | GivenUp | Holding | Tried) or (isinstance(item, Cleared) and not begun):
                continue
            if isinstance(item, Correction):
                place = deal_of.get(item.of)
            elif isinstance(item, Award | Recount) and not begun:
                place = max(len(deals) - 2, 0)
            else:
                place = len(deals) - 1
            if place is not None:
                deals[place].append(item)
                deal_of[item.id], heard_at[place] = place, entry.now
            if isinstance(item, Cleared):
                deals.append([])
            begun = isinstance(item, Landing) or (begun and not isinstance(item, Cleared))
        heard_at[len(deals) - 1] = entry.now
    found = min((deal_of[id] for id in ids if id in deal_of), default=None)
    return ([], 0.0) if found is None else (deals[found], heard_at[found])
