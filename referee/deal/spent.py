"""What one card on a pile means for the counts: whose it was, and whether it has left that hand for good."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.cards import KING, Card, Seat
from referee.deal.calls import Reason, Ruling
from referee.deal.inputs import Landing
from referee.deal.pile import TWO_VISITS_S, Verdict

STAYS_COVERED = 0.94
"""The probability that a card which was not good stays once it is played over. Its owner may dig it out unseen."""
UNSURE_STAYS = 0.8
"""The probability that an unsure card on top of its pile will not go back."""
LONE_FLIP_IS_PLAY = 0.3
"""The probability that a flip which fits and has no twin was a play that came in over the spare pile."""
RUN_OF_TWO = 0.15
"""The probability that a foul two steps from its pile, if nobody takes it back, hid the first card of a run."""
MISSED_BETWEEN = 0.7
"""The probability of an unseen card under one that is two steps from a pile which the camera had lost sight of."""
MISSED_OTHERWISE = 0.2
"""The same where no single card would explain it."""


@dataclass(frozen=True)
class Spent:
    """A play, or with no `verdict` a flip that may have been a play."""

    landing: Landing
    verdict: Verdict | None
    on: Card | None
    covered: bool = False
    """A card that will stay has been laid on it."""
    clash: float = 0.0
    """The probability that its seat is wrong, given that the same seat seemed to lay another card at the same time."""

    @property
    def must_go_back(self) -> bool:
        """Whether it was rejected, or would have been if the deal had not seemed over."""
        return self.verdict is not None and self.verdict.is_misfit

    @property
    def gone(self) -> float:
        """The probability that it has left its player's hand for good."""
        if self.verdict is None:
            return LONE_FLIP_IS_PLAY
        if self.verdict.ruling is Ruling.LEGAL:
            return 1.0
        if self.covered:
            return STAYS_COVERED
        return 0.0 if self.must_go_back else UNSURE_STAYS

    @property
    def counted(self) -> bool:
        """Whether the card is likelier to have gone than not."""
        return self.gone > 1 / 2

    @property
    def own_card_under(self) -> float:
        """The probability that its player laid another card with it, which the camera did not see."""
        return RUN_OF_TWO if self.covered and self._two_steps and self.verdict == Verdict(Ruling.ILLEGAL) else 0.0

    @property
    def any_card_under(self) -> float:
        """The probability that somebody's card landed unseen before it."""
        unseen = self.landing.doubt is not None or self.landing.hidden_s >= TWO_VISITS_S
        if not (unseen and self.verdict and self.verdict.ruling is Ruling.UNSURE):
            return 0.0
        if self.verdict.reason is Reason.PLAY_MAY_BE_OVER:
            return 0.0
        return MISSED_BETWEEN if self._two_steps else MISSED_OTHERWISE

    @property
    def seat_is_certain(self) -> bool:
        """Whether its seat is known, and not the camera's choice."""
        return self.landing.known or self.landing.virtual or self.landing.seat_named

    def seat_probabilities(self, seats: Sequence[Seat]) -> dict[Seat, float]:
        """The probability that each seat played it. A named seat always stands above what the camera gave others."""
        named, seen = self.landing.seat, self.landing.seat_probabilities or {}
        weights = {seat: seen.get(seat, 0.0) for seat in seats}
        if named and (self.seat_is_certain or not weights[named] or weights[named] < max(weights.values())):
            weights = {seat: float(seat is named) for seat in seats}
        total = sum(weights.values())
        shares = {seat: weight / total if total else 1 / len(seats) for seat, weight in weights.items()}
        if named is None or self.seat_is_certain or not self.clash:
            return shares
        to_each_rival = shares[named] * self.clash / (len(seats) - 1)
        return {
            seat: share * (1 - self.clash) if seat is named else share + to_each_rival for seat, share in shares.items()
        }

    @property
    def _two_steps(self) -> bool:
        """Whether one card between this one and its pile would make both of them fit."""
        card, on = self.landing.card, self.on
        return card is not None and on is not None and (card.rank - on.rank) % KING in (0, 2, KING - 2)
