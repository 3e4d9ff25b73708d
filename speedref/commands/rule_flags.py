"""Turns the rules as they are typed on the command line into `Rules`."""

from collections.abc import Sequence

from referee.cards import Seat
from referee.rules import USUAL_SEATS, BestOf, RulesError, ToPoints


def seat_named(name: str, flag: str) -> Seat:
    try:
        return Seat(name.strip().lower())
    except ValueError:
        raise RulesError(f"{flag} has {name.strip()!r}, which is no seat: choose from {', '.join(Seat)}") from None


def seats_from(players: int | None, names: str | None) -> tuple[Seat, ...]:
    if players is not None and not 2 <= players <= len(USUAL_SEATS):
        raise RulesError(f"--players {players} is not a game of Speed: choose 2, 3 or 4")
    if names is None:
        return USUAL_SEATS[: players or 2]
    seats = tuple(seat_named(name, "--seats") for name in names.split(","))
    if players not in (None, len(seats)):
        raise RulesError(f"--seats names {len(seats)} but --players is {players}: make them agree")
    return seats


def handicaps_from(entries: Sequence[str]) -> dict[Seat, int]:
    """
    >>> handicaps_from(["South = 15"])
    {<Seat.SOUTH: 'south'>: 15}
    """
    handicaps = {}
    for entry in entries:
        name, _, cards = entry.partition("=")
        if not cards.strip().isdecimal():
            raise RulesError(f"--handicap {entry!r} gives no number of cards: write it as in south=15")
        handicaps[seat_named(name, "--handicap")] = int(cards)
    return handicaps


def match_from(best_of: int | None, points: int | None) -> BestOf | ToPoints:
    if best_of is not None and points is not None:
        raise RulesError("--best-of and --points are two kinds of match: give one of them")
    if points is not None:
        return ToPoints(points)
    return BestOf() if best_of is None else BestOf(best_of)
