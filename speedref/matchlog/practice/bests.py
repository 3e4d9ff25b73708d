"""A player's personal bests, against the computer and in drills."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Row, select

from referee.opponent.computer import Level
from speedref.matchlog.edits.housekeeping import find_player
from speedref.matchlog.figures.summaries import LogModel
from speedref.matchlog.practice.deals import FINISHED_DEALS, of_person
from speedref.matchlog.records import Kind
from speedref.matchlog.store.drill_tries import DRILL_TRY, DrillTry
from speedref.matchlog.store.schema import drill_tries, matches, seats, stored_records

DRILL_LENGTH = 5
"""The positions in a drill: under a minute's work. It is always the same, so that drills can be compared."""
FEWEST_REACTIONS = 3
"""A deal's mean reaction is a best only if so many were timed. One lucky card is no record."""


class DrillScore(LogModel):
    """How one drill went."""

    found: int
    """The positions whose whole run was played."""
    cards_a_minute: float
    """The cards of those runs, over the time spent on all the positions."""
    quickest_s: float | None
    """The least time for a run that was found."""


class DrillBests(DrillScore):
    """The best of each figure over a player's drills."""

    drills: int
    streak: int
    """The most runs found in a row, carrying on from one drill to the next."""


class DealBests(LogModel):
    """A player's record over some finished deals against the computer."""

    deals: int
    won: int
    quickest_win_s: float | None
    cards_a_minute: float | None
    """The most in one deal."""
    reaction_s: float | None
    """The lowest mean of one deal."""
    longest_run: int


class LevelBests(DealBests):
    """The same, at one level and in one kind of game."""

    kind: Kind
    level: Level


class Practice(LogModel):
    """All that a player has done against the computer and in drills."""

    overall: DealBests
    levels: list[LevelBests]
    """Those at which a deal has been finished: on screen first, and the weakest first."""
    drills: DrillBests | None
    """Null before their first drill."""


def practice_of(connection: Connection, player: int) -> Practice:
    """Returns a player's practice, from the figures that are kept for each deal."""
    find_player(connection, player)
    rows = connection.execute(FINISHED_DEALS.where(of_person(player))).all()
    levels = [
        LevelBests(kind=kind, level=level, **dict(_deal_bests(at_level)))
        for kind in (Kind.SCREEN, Kind.PROJECTED)
        for level in Level
        if (at_level := [row for row in rows if row.kind == kind and row.level == level])
    ]
    drills = drill_bests(drills_of(connection, player).values())
    return Practice(overall=_deal_bests(rows), levels=levels, drills=drills)


def _deal_bests(rows: Sequence[Row[Any]]) -> DealBests:
    """Returns the bests among rows of `FINISHED_DEALS`."""
    wins_s = [row.playing_ms / 1000 for row in rows if row.deals_won]
    paces = [_a_minute(row.cards, row.playing_ms / 1000) for row in rows if row.playing_ms]
    timed = [row for row in rows if row.reactions >= FEWEST_REACTIONS]
    reactions_s = [round(row.reaction_ms / row.reactions / 1000, 3) for row in timed]
    return DealBests(
        deals=len(rows),
        won=len(wins_s),
        quickest_win_s=min(wins_s, default=None),
        cards_a_minute=max(paces, default=None),
        reaction_s=min(reactions_s, default=None),
        longest_run=max((row.longest_run for row in rows), default=0),
    )


def drills_of(connection: Connection, player: int | None) -> dict[str, list[DrillTry]]:
    """Returns the tries of each of a person's drills, by its id, oldest first. A damaged try is left out."""
    theirs = seats.join(matches).join(stored_records).join(drill_tries)
    tries = []
    for text in connection.scalars(select(drill_tries.c.json).select_from(theirs).where(of_person(player))):
        with suppress(ValueError):
            tries.append(DRILL_TRY.read(text))
    drills = defaultdict(list)
    for one in sorted(tries, key=lambda one: (one.made, one.drill, one.place)):
        drills[one.drill].append(one)
    return dict(drills)


def drill_score(tries: Sequence[DrillTry]) -> DrillScore:
    """Returns the figures of one drill."""
    found = [one for one in tries if one.found]
    return DrillScore(
        found=len(found),
        cards_a_minute=_a_minute(sum(one.cards for one in found), sum(one.seconds for one in tries)),
        quickest_s=min((one.seconds for one in found), default=None),
    )


def drill_bests(drills: Collection[Sequence[DrillTry]]) -> DrillBests | None:
    """Returns the bests of some drills, given oldest first, or None if none of them is whole.

    A drill that has lost a position with a deleted match no longer counts, or losing a slow one would set a record.
    """
    whole = [tries for tries in drills if len(tries) == DRILL_LENGTH]
    if not whole:
        return None
    scores = [drill_score(tries) for tries in whole]
    outcomes = [one.found for tries in whole for one in tries]
    return DrillBests(
        drills=len(whole),
        found=max(score.found for score in scores),
        cards_a_minute=max(score.cards_a_minute for score in scores),
        quickest_s=min((score.quickest_s for score in scores if score.quickest_s), default=None),
        streak=max((len(list(in_a_row)) for found, in_a_row in groupby(outcomes) if found), default=0),
    )


def _a_minute(cards: int, seconds: float) -> float:
    return round(cards * 60 / seconds, 1)
