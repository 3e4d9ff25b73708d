"""A person's finished deals against the computer."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, select, tuple_

from referee.opponent.positions import SeenDeal
from speedref.matchlog.figures.summaries import Performance
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Kind, Record
from speedref.matchlog.store.record_rows import find_match
from speedref.matchlog.store.schema import deals, figures, matches, seats, stored_records

FINISHED_DEALS = (
    select(stored_records.c.id, matches.c.kind, matches.c.level, figures)
    .select_from(matches.join(stored_records).join(deals).join(seats, seats.c.match == matches.c.number))
    .join(figures, (figures.c.record == deals.c.record) & (figures.c.deal == deals.c.deal))
    .where(seats.c.practice, deals.c.win.is_not(None))
    .where(figures.c.seat == seats.c.seat, seats.c.seat != matches.c.computer)
)
"""The person's figures in each practice deal that somebody won, with the id of its record."""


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


def of_person(player: int | None) -> ColumnElement[bool]:
    """Returns the condition that a seat is this player's against the computer. None stands for all who gave no name."""
    return and_(seats.c.player == player, seats.c.practice, seats.c.seat != matches.c.computer)


def seen_deal(record: Record) -> SeenDeal | None:
    """Returns an on-screen deal as its player saw it. In any other kind of match, nobody's hand is known."""
    header = record.header
    if header.kind is not Kind.SCREEN:
        return None
    person = next(seat for seat in header.rules.seats if seat is not header.computer)
    logged = [item for entry in record.entries for part in (entry.inputs, entry.calls) for item in part]
    return SeenDeal.of(logged, person, header.rules.dealt_to(person))


def recent_deals(
    log: MatchLog, level: str, *, kind: Kind | None = None, like: str | None = None, limit: int = 20
) -> list[PracticeDeal]:
    """Returns the latest finished deals at a level, oldest first.

    With `like`, the id of a match, they are only those of its player, or of nobody named, up to that match.
    """
    query = (
        FINISHED_DEALS.where(matches.c.level == level)
        .order_by(matches.c.started.desc(), matches.c.number.desc(), stored_records.c.place.desc(), deals.c.deal.desc())
        .limit(limit)
    )
    if kind:
        query = query.where(matches.c.kind == kind)
    with log.reading() as connection:
        if like is not None:
            match = find_match(connection, like)
            person = select(seats.c.player).where(seats.c.match == match.number, seats.c.seat != match.computer)
            up_to_it = tuple_(matches.c.started, matches.c.number) <= (match.started, match.number)
            query = query.where(of_person(connection.scalar(person)), up_to_it)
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
