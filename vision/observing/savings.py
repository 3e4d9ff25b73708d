"""How much of the networks' work is spared in looks that seem to hold nothing new."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Savings:
    """The limits within which a network is not run."""

    far_arms_s: float
    """Hands that are far from the piles are found only this often."""
    unseen_hand_s: float
    """Near movement, the finder looks at a pile this often, in case the hand that brings a card was missed."""
    out_of_sight: float
    """With more than this share of a pile under an arm, the finder is taken to see no card on it."""
    whole_window_from: float
    """From this share of a pile under an arm, the finder gets all of its surroundings while a card may be coming."""
    kept_s: float
    """A sure reading stands for this long while its card looks the same. A thumbnail can miss a small change."""


FOR_TWO = Savings(far_arms_s=0.12, unseen_hand_s=0.15, out_of_sight=0.85, whole_window_from=0.15, kept_s=0.3)
"""With two players, a hand is seldom hidden by another before it reaches a pile."""
FOR_A_CROWD = Savings(far_arms_s=0.0, unseen_hand_s=0.0, out_of_sight=math.inf, whole_window_from=0.0, kept_s=0.0)
"""With three or four, arms hide each other and the cards, and each look that is spared costs plays."""


def savings_for(piles: int) -> Savings:
    """Returns what can be spared at a table with so many piles. Only a crowd has more than two."""
    return FOR_A_CROWD if piles > 2 else FOR_TWO
