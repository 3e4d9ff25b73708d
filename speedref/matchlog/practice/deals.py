"""How the person did in their latest deals against the computer."""

from dataclasses import dataclass

from sqlalchemy import select, tuple_

from speedref.matchlog.figures.summaries import Performance
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Kind
from speedref.matchlog.store.record_rows import find_match
from speedref.matchlog.store.schema import deals, figures, matches, seats, stored_records


@dataclass(frozen=True, kw_only=True)
class PracticeDeal:
    """How the person did in one deal."""

    match: str
    deal: int
    won: bool
    reaction_s: float | None
    """The mean of `Figures.reactions`."""
    fouls: int
    cards_a_minute: float | None


def recent_deals(
    log: MatchLog, level: str, *, kind: Kind | None = None, like: str | None = None, limit: int = 20
) -> list[PracticeDeal]:
    """The latest finished deals at a level, oldest first.

    With `like`, the id of a match, they are only those of its player, or of nobody named, up to that match.
    """
    query = (
        select(stored_records.c.id, figures)
        .select_from(matches.join(stored_records).join(deals).join(seats, seats.c.match == matches.c.number))
        .join(figures, (figures.c.record == deals.c.record) & (figures.c.deal == deals.c.deal))
        .where(matches.c.level == level, seats.c.practice, deals.c.win.is_not(None))
        .where(figures.c.seat == seats.c.seat, seats.c.seat != matches.c.computer)
        .order_by(matches.c.started.desc(), matches.c.number.desc(), stored_records.c.place.desc(), deals.c.deal.desc())
        .limit(limit)
    )
    if kind:
        query = query.where(matches.c.kind == kind)
    with log.reading() as connection:
        if like is not None:
            match = find_match(connection, like)
            person = select(seats.c.player).where(seats.c.match == match.number, seats.c.seat != match.computer)
            same_person = seats.c.player.is_not_distinct_from(connection.scalar(person))
            query = query.where(
                same_person, tuple_(matches.c.started, matches.c.number) <= (match.started, match.number)
            )
        found = [(row, Performance.of(row._mapping)) for row in connection.execute(query)]
    return [
        PracticeDeal(
            match=row.id,
            deal=row.deal,
            won=bool(own.deals_won),
            reaction_s=own.reaction_s,
            fouls=own.fouls,
            cards_a_minute=own.cards_a_minute,
        )
        for row, own in reversed(found)
    ]
