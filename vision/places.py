"""Where the piles are in a picture, whatever its size."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PilePlaces:
    """The middles of the piles, and the size of their cards."""

    middles: tuple[tuple[float, float], ...]
    """By pile, as shares of the picture's width and height."""
    card: float
    """The length of a card, as a share of the picture's width."""

    def middle_of(self, pile: int | None) -> tuple[float, float] | None:
        """Returns the middle of that pile, or None if there is no such pile."""
        return self.middles[pile] if pile is not None and pile < len(self.middles) else None
