"""How names are written. Two that differ only in letter case or spacing are one player's."""

import unicodedata
from collections.abc import Iterable

from speedref.matchlog.records import LONGEST_NAME

_TURNS_TEXT_ROUND = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
"""These would reorder the words and the scores that follow a name."""


def tidy(text: str, longest: int = LONGEST_NAME) -> str:
    """One line, with single spaces and no control characters. Empty if none of it can be seen.

    >>> tidy("  Player\\tA\\x00 ")
    'Player A'
    """
    kept = (letter for letter in text if unicodedata.bidirectional(letter) not in _TURNS_TEXT_ROUND)
    spaced = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in kept)
    line = " ".join(unicodedata.normalize("NFC", spaced).split())[:longest].rstrip()
    return "" if all(unicodedata.category(letter) in ("Cf", "Zs") for letter in line) else line


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def shares_a_name(names: Iterable[str]) -> bool:
    players = [folded(name) for name in names if tidy(name)]
    return len(set(players)) < len(players)
