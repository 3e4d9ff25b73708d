"""Keeps the live table in step with an edit to the match that it is playing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection

from referee.cards import Seat
from speedref.dashboard.messages import Scoreboard
from speedref.dashboard.orders import NameSeats, NewMatch, Refused
from speedref.dashboard.site import Site
from speedref.matchlog.record_store import find_record_row
from speedref.matchlog.seat_names import names_at


@contextmanager
def edit_of(site: Site) -> Iterator[Connection]:
    """The table takes over new names. If its match is deleted, it starts another, or no more would be logged."""
    with site.log.writing() as connection:
        board = site.hub.latest(Scoreboard)
        before = _names(connection, board)
        yield connection
        after = _names(connection, board)
    if site.table and board and after != before:
        with suppress(Refused):  # The edit is made, whatever the table says.
            site.table.ask(NewMatch(board.setup) if after is None else NameSeats(after))


def _names(connection: Connection, board: Scoreboard | None) -> dict[Seat, str] | None:
    record_row = find_record_row(connection, board.match) if board and board.match else None
    return names_at(connection, record_row.match) if record_row else None
