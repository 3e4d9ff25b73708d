"""The players' corrections on the Live page. They still apply if the tracker corrects the same card later."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from referee.cards import Card, Seat
from referee.deal.calls import Event, Ruling
from referee.deal.inputs import Award, Cleared, Correction, Input, Landing, Recount
from referee.deal.races import rival_of
from speedref.matchlog.edits.amendments import Amendment, amended, card_amendment, check_cards_left, wrongly_sent_back
from speedref.protocol.orders import AwardDeal, Correct, CorrectCount, Refused
from speedref.refereeing.live_match import LiveMatch

IN_ORDER_S = 0.001
"""How far apart two cards that landed together are put, once the players have said which was first."""

_Edit = dict[int, Amendment]
"""What one correction changes, by the id of each input. None withdraws that input."""


class Corrections:
    """The corrections of one match, as inputs for its referee. The latest can be undone."""

    def __init__(self, match: LiveMatch, ids: Iterator[int]) -> None:
        self.match = match
        self._ids = ids
        self._edits: list[_Edit] = []
        self._as_seen: dict[int, Input | None] = {}
        """Each edited input as it would be without the players."""

    @property
    def can_undo(self) -> bool:
        """Whether any correction stands."""
        return bool(self._edits)

    def over(self, item: Input) -> Input:
        """Returns the input. If it is the tracker's correction of a card, the players' changes are applied to it."""
        if not isinstance(item, Correction) or item.of not in self._as_seen:
            return item
        self._as_seen[item.of] = item.to
        return replace(item, to=self._edited(item.of) or self._kept(item.of))

    def correct(self, order: Correct, now: float) -> list[Input]:
        """Returns the inputs that carry out the players' correction, and keeps it for Undo."""
        item = self.match.standing_input(order.input)
        if item is None or isinstance(item, Cleared):
            raise Refused("that call no longer stands in this match")
        self._check_unedited(self.match.referee.deal_holding(item.id))
        edit: _Edit = {item.id: None} if order.withdraw else self._edit(order, item) | self._consequences(order)
        for id in edit:
            self._as_seen.setdefault(id, self.match.standing_input(id))
        self._edits.append(edit)
        return self._corrections(edit, now)

    def award(self, order: AwardDeal, now: float) -> list[Input]:
        """The input for naming the winner of the latest deal."""
        self._check_unedited(self.match.deal)
        left = {self._seated(seat): cards for seat, cards in order.left.items()}
        check_cards_left(self.match.header.rules, self._seated(order.seat), left)
        return self._added(Award(id=next(self._ids), t=now, seat=order.seat, left=left or None))

    def undo(self, now: float) -> list[Input]:
        """Returns the inputs that take the latest correction back."""
        if not self._edits:
            raise Refused("there is nothing to undo")
        self._check_unedited(self.match.referee.deal_holding(next(iter(self._edits[-1]))))
        return self._corrections(self._edits.pop(), now)

    def recount(self, order: CorrectCount, now: float) -> list[Input]:
        """The input for a plus or a minus on a seat's count."""
        referee = self.match.referee
        seat = self._seated(order.seat)
        win = self.match.win
        self._check_unedited(self.match.deal)
        if not (win or referee.deal_has_begun):
            raise Refused("that deal ended with no winner, so it has no counts")
        left = referee.latest_deal.counts[seat].best + order.by
        if left < 0:
            raise Refused(f"{seat} cannot have fewer than no cards")
        rival_winner = win.seat if win and win.seat is not seat else None
        check_cards_left(referee.rules, rival_winner, {seat: left})
        return self._added(Recount(id=next(self._ids), t=now, seat=seat, left=left))

    def _added(self, item: Input) -> list[Input]:
        """Notes an input of the players' own, so that it can be undone."""
        self._as_seen[item.id] = None
        self._edits.append({item.id: {}})
        return [item]

    def _check_unedited(self, deal: int) -> None:
        """Refuses to correct a deal that was edited in the log, since those edits would hide the correction."""
        if deal in self.match.referee.rescored:
            raise Refused("that deal has been edited in the history: change it there, on the match's page")

    def _edit(self, order: Correct, item: Input) -> _Edit:
        """Returns what an order changes about a card, or raises `Refused`."""
        if not isinstance(item, Landing):
            raise Refused("that call is not about a card on a pile, so it can only be withdrawn")
        if not (order.card or order.seat or order.ruling or order.flip or order.first):
            raise Refused("that changes nothing: give a card, a seat, a ruling, first, flip or withdraw")
        seat = order.seat and self._seated(order.seat)
        changes = card_amendment(card=_card(order), seat=seat, ruling=order.ruling, flip=order.flip)
        return self._put_first(item, changes) if order.first else {item.id: changes}

    def _put_first(self, item: Landing, changes: dict[str, Any]) -> _Edit:
        """Returns the changes by which a card wins its race, with the other `changes` to that card."""
        calls = self.match.ledger.standing()
        beaten = next((rival_of(call, calls) for call in calls if call.input == item.id), None)
        rival = self.match.standing_input(beaten.input) if beaten and beaten.input else None
        if beaten is None or rival is None:
            raise Refused("no other card was in a race with that one")
        first, second = sorted((item.t, rival.t))
        # Both are ruled by the players' word, or the camera's doubts would leave the loser unsure.
        late = None if beaten.event is Event.FLIP else Ruling.TOO_LATE
        return {
            item.id: {"tied": False, "overruled": Ruling.LEGAL} | changes | {"t": first},
            rival.id: {"tied": False, "overruled": late, "let_go": True, "t": max(second, first + IN_ORDER_S)},
        }

    def _consequences(self, order: Correct) -> _Edit:
        """Returns what else changes if the order shows that a card was wrongly sent back.

        Nothing does while its deal goes on, since the card can still be played again.
        """
        referee = self.match.referee
        deal = referee.deal_holding(order.input)
        if order.first or order.flip or (deal == referee.deal_number and not referee.deal_is_won):
            return {}
        calls = self.match.ledger.standing(deal)
        play = next((call for call in calls if call.input == order.input), None)
        sent_back = play and wrongly_sent_back(referee.rules, calls, play, card=_card(order), ruling=order.ruling)
        if not sent_back or sent_back.take_back.input is None:
            return {}
        edit: _Edit = {sent_back.take_back.input: None}
        if (following := sent_back.next_play) and following.input is not None:
            edit[following.input] = card_amendment(ruling=following.ruling)
        return edit

    def _seated(self, seat: Seat) -> Seat:
        """Returns the seat, or raises `Refused` if nobody sits there."""
        if seat not in self.match.header.rules.seats:
            raise Refused(f"nobody sits {seat}")
        return seat

    def _corrections(self, edit: _Edit, now: float) -> list[Input]:
        """Returns the inputs that tell the referee how each input of an edit now stands."""
        return [Correction(id=next(self._ids), t=now, of=id, to=self._edited(id), by_players=True) for id in edit]

    def _edited(self, id: int) -> Input | None:
        """Returns that input with all the players' changes, or None if it is withdrawn."""
        return amended(self._as_seen[id], (edit[id] for edit in self._edits if id in edit))

    def _kept(self, id: int) -> Input | None:
        """Returns that input as it stands, if the players have corrected it.

        A card that they have spoken of was there, even if the tracker now thinks that it only hovered.
        """
        return self.match.standing_input(id) if any(id in edit for edit in self._edits) else None


def _card(order: Correct) -> Card | None:
    """Returns the card that an order names, if any."""
    return Card.parse(order.card) if order.card else None
