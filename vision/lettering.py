"""The letters that decks print on their courts."""

from enum import StrEnum

from referee.cards import RANK_NAMES

INDICES = (*RANK_NAMES, "B", "D", "V", "R", "H")
"""Everything that the reader can find in a card's corner. A French ace's 1 reads as A."""


class Lettering(StrEnum):
    AUTO = "auto"
    ENGLISH = "english"
    GERMAN = "german"
    FRENCH = "french"
    DUTCH = "dutch"


COURTS = {Lettering.ENGLISH: "JQK", Lettering.GERMAN: "BDK", Lettering.FRENCH: "VDR", Lettering.DUTCH: "BVH"}
