"""Which card a story expects next, by the rules, the deck and the habits of players."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from referee.cards import JOKER, KING, SUITS, Card
from referee.deal.pile import RACE_WINDOW_S
from referee.rules import JOKERS_A_DECK, Jokers, Rules
from vision.geometry import Floats
from vision.tracking.play.habits import Habits
from vision.tracking.play.name_votes import RANKS, RECENT
from vision.tracking.play.shares import Shares, same_seat
from vision.tracking.play.spots import NEVER_SURE
from vision.tracking.play.spotter import Act
from vision.tracking.play.stories import RANK_OF_NAME, Kind, Laid

STRAY_JOKERS = 0.1
"""How many are expected in a deck that should have none."""
_NAMES_OF_RANK = RANK_OF_NAME.T / len(SUITS)
"""(ranks, names): a rank's probability, shared out among its suits."""


class Expectations:
    """`alone` is for one player, who flips nothing and plays on cards that the camera cannot see."""

    def __init__(self, rules: Rules, habits: Habits, *, alone: bool = False) -> None:
        self._habits, self.alone = habits, alone
        good, bad = habits.after_good, habits.after_bad
        self._after = np.ones((len(Act), len(Kind), 1)) if alone else np.array([good, bad, bad]).T[..., None]
        self.follow(rules)

    def follow(self, rules: Rules) -> None:
        """Takes these house rules. A stray joker counts as wild here, since it is never ruled against."""
        cards, wild = [*(Card(rank + 1, SUITS[0]) for rank in range(KING)), JOKER], rules.changed(jokers=Jokers.WILD)
        fits = np.array([[wild.fits(card, on) for card in cards] for on in cards], float)
        copies = np.array([len(SUITS)] * KING + [JOKERS_A_DECK if rules.jokers is Jokers.WILD else STRAY_JOKERS])
        steps = abs(np.arange(KING)[:, None] - np.arange(KING))
        steps = np.minimum(steps, KING - steps)
        fouls = np.zeros((RANKS, RANKS))
        fouls[:KING, :KING] = np.take(self._habits.foul_steps, steps) / np.where(steps == 0, 1, 2)
        self._any = copies / copies.sum()
        self._good = _by_rows(fits * copies)
        """(ranks, ranks): on each rank, the probability of each as the next good card."""
        self._foul = _by_rows(fouls * (1 - fits))
        self._decks = rules.decks

    def after(self, act: Act, top: Laid) -> Floats:
        """Returns what is expected of a top card, given the next act: one that is taken back was likely bad."""
        return np.asarray(top.expected * self._after[act])

    def of_flip(self, stack: Sequence[Laid]) -> Floats:
        """Returns (kinds, names) for a spare card. A reshuffle can bring back any card but the top one."""
        ranks = np.zeros((len(Kind), RANKS))
        ranks[Kind.GOOD] = self._any
        return self._in_deck(ranks, stack[-1:])

    def of_play(self, stack: Sequence[Laid], seats: Shares, t: float, missed: float) -> Floats:
        """Returns (kinds, names) for a card from a hand. `missed` is the probability of an unspotted card before it."""
        ranks = np.zeros((len(Kind), RANKS))
        if self.alone or not stack:
            ranks[Kind.FOUL if self.alone else Kind.GOOD] = self._any
            return self._in_deck(ranks, stack)
        top, missed = stack[-1], min(max(missed, NEVER_SURE), 1 / 2)
        # On a card that must go back, one that fits either it or the last good card is good.
        good = ((top.ranks + _last_good(stack)) / 2).dot(self._good)
        late = self._chance_of_race(top, seats, t)
        foul = self._habits.foul
        ranks[Kind.GOOD] = (1 - late) * (1 - foul) * good + missed * good.dot(self._good)
        ranks[Kind.FOUL] = (1 - late) * foul * top.ranks.dot(self._foul)
        if late and len(stack) > 1:
            ranks[Kind.LATE] = late * self._raced_for(stack).dot(self._good)
        return self._in_deck(ranks, stack)

    def _chance_of_race(self, top: Laid, seats: Shares, t: float) -> float:
        """Returns the probability that a card at that time was meant for the place that the top one took."""
        half = int(max(t - top.t, 0) / (RACE_WINDOW_S / 2))
        if top.flip or half >= len(self._habits.late):
            return 0.0
        return self._habits.late[half] * (1 - same_seat(seats, top.seats))

    @staticmethod
    def _raced_for(stack: Sequence[Laid]) -> Floats:
        """Returns the ranks of the card under the winner of a race, which is deeper if the top card lost it too."""
        lost = stack[-1].kinds[Kind.LATE] if len(stack) > 2 else 0.0
        return np.asarray((1 - lost) * _last_good(stack[:-1]) + lost * stack[-3:][0].ranks)

    def _in_deck(self, ranks: Floats, lying: Sequence[Laid]) -> Floats:
        """Returns (kinds, ranks) shared out among the suits, less the cards that are known to be lying here."""
        names: Floats = ranks.dot(_NAMES_OF_RANK)
        for card in lying[-3:]:
            names *= _left_by(card, self._decks)
        return names


@lru_cache(RECENT)
def _left_by(card: Laid, decks: int) -> Floats:
    """Returns the share of each name's copies that is still to come, given that this card is lying on the pile."""
    return 1 - card.belief * ((1 - NEVER_SURE) / decks)


def _last_good(stack: Sequence[Laid]) -> Floats:
    """Returns the probability of each rank for the uppermost card that need not go back."""
    good = stack[-1].kinds[Kind.GOOD] if len(stack) > 1 else 1.0
    return np.asarray(good * stack[-1].ranks + (1 - good) * stack[-2:][0].ranks)


def _by_rows(weights: Floats) -> Floats:
    """Returns each row as shares of its sum. A row of zeros stays so."""
    sums = weights.sum(axis=1, keepdims=True)
    return np.asarray(weights / np.where(sums > 0, sums, 1))
