"""The runs and the plays that a player let go by, each as a position to learn from.

A chance counts only if the player had time to take it, was free to, and did not go for it. That is often known only
from what came next, so a deal is looked at once it is over.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import takewhile
from random import Random
from typing import Self

from referee.cards import ACE, KING, Card
from referee.deal.pile import RACE_WINDOW_S
from referee.opponent.planner import longest_run
from referee.opponent.positions import Laid, SeenDeal, view_of
from referee.opponent.screen_deal import TAKE_BACK_S
from referee.play.game import Move

IN_SIGHT_S = 1.0
"""How long a card must fit, while the player is free, to count as a play missed. Any less was a race lost."""
LATE_TRY_S = 2.0
"""How long after losing its place a card may still be the player's try for it.

It outlasts the 1.8 s for which the computer plays on when a page has lost its connection.
"""
SHORTEST_RUN = 3
"""The fewest cards in a missed run. Anything shorter is not worth a word."""


class Missed(StrEnum):
    """What a player let go by."""

    RUN = "run"
    """Their hand held a run. They led a card that cut it short, or the computer took the pile before they began."""
    PLAY = "play"
    """A card fitted, and the computer took the pile."""


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """A position, and the better way to play it."""

    call: int
    """The id of the call whose card ended the chance."""
    missed: Missed
    t: float
    hand: tuple[Card, ...]
    tops: tuple[Card, ...]
    line: tuple[Move, ...]
    """The longest run, or the one card that was not played."""
    led: tuple[Move, ...] = ()
    """The card that the player led, if any, and the most that the hand could follow it with."""
    open_s: float | None = None
    """If they led none, how long a card fitted while they were free."""

    def disguised(self, rng: Random) -> Self:
        """Returns the same puzzle with other ranks and in another order, so that its answer cannot be recited.

        The ace joins the king, so the ranks are a ring, and turning it changes nothing about what fits.
        """
        steps = rng.randrange(1, KING)
        piles = rng.sample(range(len(self.tops)), len(self.tops))

        def turned(card: Card) -> Card:
            return Card((card.rank - ACE + steps) % KING + ACE, card.suit)

        def moved(line: tuple[Move, ...]) -> tuple[Move, ...]:
            return tuple(Move(turned(move.card), piles.index(move.pile)) for move in line)

        return replace(
            self,
            hand=tuple(map(turned, rng.sample(self.hand, len(self.hand)))),
            tops=tuple(turned(self.tops[pile]) for pile in piles),
            line=moved(self.line),
            led=moved(self.led),
        )


def lessons_of(deal: SeenDeal) -> list[Lesson]:
    """Returns what the player missed in a finished deal, in order."""
    lessons = []
    for place, laid in enumerate(deal.laid):
        before, after = deal.laid[:place], deal.laid[place + 1 :]
        if laid.stays and laid.own:
            lessons.append(_missed_run(laid, before, after))
        elif laid.stays and deal.has_hands:
            lessons.append(_missed_play(laid, before, after, deal))
    return [lesson for lesson in lessons if lesson]


def _missed_run(lead: Laid, before: Sequence[Laid], after: Sequence[Laid]) -> Lesson | None:
    """Returns the lesson of a card of the player's, if a longer run was open to them than the one that it began."""
    view = view_of(lead.hand, lead.tops)
    if lead.move not in view.moves:
        return None
    led = (lead.move, *longest_run(view.after(lead.move)))
    # The cards that they drew may have made it a longer run than the hand showed.
    followed_by = takewhile(lambda laid: laid.own, (laid for laid in after if laid.stays))
    played = max(len(led), 1 + len(list(followed_by)))
    possible = len(longest_run(view_of(_usable_hand(lead, before), _usable_tops(lead, before, after))))
    if possible < SHORTEST_RUN or possible <= played:
        return None
    line = longest_run(view)
    return Lesson(call=lead.call, missed=Missed.RUN, t=lead.t, hand=lead.hand, tops=lead.tops, line=line, led=led)


def _usable_hand(lead: Laid, before: Sequence[Laid]) -> list[Card]:
    """Returns the hand, without a card that was drawn too late to be seen, or that had just been tried."""
    in_the_last_moment = [laid for laid in before if lead.t - laid.t < RACE_WINDOW_S and laid.own]
    tried = {laid.move.card for laid in before if lead.t - laid.t < LATE_TRY_S and laid.own and not laid.stays}
    return [card for card in lead.hand if card not in tried and all(card in laid.hand for laid in in_the_last_moment)]


def _usable_tops(lead: Laid, before: Sequence[Laid], after: Sequence[Laid]) -> list[Card]:
    """Returns the tops, without one that came too late to be seen, or that the computer's card was on its way to."""
    just_landed = [laid for laid in before if lead.t - laid.t < RACE_WINDOW_S]
    in_the_air = [laid for laid in after if laid.set_off <= lead.t]
    changing = {laid.move.pile for laid in (*just_landed, *in_the_air) if laid.stays and not laid.own}
    return [top for pile, top in enumerate(lead.tops) if pile not in changing]


def _missed_play(cover: Laid, before: Sequence[Laid], after: Sequence[Laid], deal: SeenDeal) -> Lesson | None:
    """Returns the lesson of a card of the computer's, if it took a place that the player had let go by.

    It is a missed run if a whole run went with that place.
    """
    pile = cover.move.pile
    view = view_of(cover.hand, cover.tops)
    on_that_pile = [move for move in view.moves if move.pile == pile]
    new_tops = [cover.move.card if number == pile else top for number, top in enumerate(cover.tops)]
    new_view = view_of(cover.hand, new_tops)
    still_fitting = {move.card for move in new_view.moves}
    lost = [move for move in on_that_pile if move.card not in still_fitting]
    if not lost:
        return None
    opened = max(laid.t for laid in before if laid.stays and laid.move.pile == pile)
    open_s = cover.t - max(opened, _free_from(cover.t, before, deal.pauses))
    sent_back = [(laid.t, laid.move.card) for laid in deal.laid if laid.own and not laid.stays]
    not_taken = [(one.t, one.card) for one in deal.tries]
    tried = {card for t, card in (*sent_back, *not_taken) if opened <= t <= cover.t + LATE_TRY_S}
    went_for_it = any(move.card in tried for move in on_that_pile)
    was_playing_another = any(laid.own and laid.t - cover.t <= RACE_WINDOW_S for laid in after)
    # No try is heard once the deal is paused or over.
    ended = after[-1].t if after else cover.t
    went_unheard = any(cover.t <= stop <= cover.t + LATE_TRY_S for stop in (*deal.pauses, ended))
    if open_s < IN_SIGHT_S or went_for_it or was_playing_another or went_unheard:
        return None
    run = longest_run(view)
    both_piles_in_sight = all(cover.t - laid.t >= IN_SIGHT_S for laid in before if laid.stays)
    run_is_lost = both_piles_in_sight and len(run) >= SHORTEST_RUN and len(longest_run(new_view)) < len(run)
    missed, line = (Missed.RUN, run) if run_is_lost else (Missed.PLAY, (lost[0],))
    return Lesson(call=cover.call, missed=missed, t=cover.t, hand=cover.hand, tops=cover.tops, line=line, open_s=open_s)


def _free_from(now: float, before: Sequence[Laid], pauses: Sequence[float]) -> float:
    """Returns since when the player has had nothing else to do: no card to play or to take back, and no pause."""
    busy_until = [laid.t if laid.stays else laid.t + TAKE_BACK_S for laid in before if laid.own]
    return max([*busy_until, *(pause for pause in pauses if pause <= now)], default=0.0)
