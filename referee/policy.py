"""How a player chooses a card."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

from referee.cards import DECK
from referee.game import Move, View

Policy = Callable[[View, Random], Move | None]
"""Gives None when the player sees nothing to play."""


def any_card(view: View, rng: Random) -> Move | None:
    moves = view.moves
    return rng.choice(moves) if moves else None


def keeps_runs(view: View, rng: Random) -> Move | None:
    """Prefers a card that another in the hand can follow."""
    openers = [move for move in view.moves if any(view.rules.fits(card, move.card) for card in view.hand)]
    return rng.choice(openers) if openers else any_card(view, rng)


def plans_ahead(view: View, rng: Random) -> Move | None:
    """Starts the longest run across all the piles, and of those the one that leaves a rival least to play on."""
    runs = list(_runs(view))
    if not runs:
        return None
    rng.shuffle(runs)
    longest = max(len(run) for run, _ in runs)
    unseen = [card for card in DECK if card not in view.hand + view.tops]

    def openings(after: View) -> int:
        return sum(any(view.rules.fits(card, top) for top in after.tops) for card in unseen)

    best, _ = min(((run, after) for run, after in runs if len(run) == longest), key=lambda end: openings(end[1]))
    return best[0]


def longest_run(view: View) -> tuple[Move, ...]:
    """The most cards that this hand could play one after another, if nobody else played."""
    return max((run for run, _ in _runs(view)), key=len, default=())


def _runs(view: View) -> Iterator[tuple[tuple[Move, ...], View]]:
    """Every way to play on until nothing fits, and the table that it leaves."""
    for move in view.moves:
        hand, tops = list(view.hand), list(view.tops)
        hand.remove(move.card)
        tops[move.pile] = move.card
        after = replace(view, hand=tuple(hand), tops=tuple(tops))
        for rest, end in list(_runs(after)) or [((), after)]:
            yield (move, *rest), end
