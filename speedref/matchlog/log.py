"""The match log of one data folder."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, select

from referee.deal.ledger import Ledger
from referee.deal.referee import RULES_VERSION
from speedref.matchlog import editing
from speedref.matchlog.database import REPLAY_FOLDER, Database, NoRoom, explained
from speedref.matchlog.record_store import (
    add_entries,
    begin_match,
    begin_record_row,
    find_record_row,
    read_calls,
    read_record,
    record_rows_of,
)
from speedref.matchlog.records import Dropped, Kind, Record, Replay
from speedref.matchlog.replay_store import ReplayStore
from speedref.matchlog.schema import deleted, matches, stored_records
from speedref.matchlog.totals import add_to_totals, tally_entries


class MatchLog:
    """Any number of threads and processes may use one folder at once. Every failure is a `LogError`."""

    def __init__(self, folder: Path | str, *, replay_budget_mb: float = 500) -> None:
        self._database = Database(Path(folder))
        self.replay_store = ReplayStore(self._database.path.with_name(REPLAY_FOLDER), replay_budget_mb * 1e6)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    @property
    def warning(self) -> str | None:
        return self._database.warning

    def reading(self) -> AbstractContextManager[Connection]:
        return self._database.transaction()

    def writing(self) -> AbstractContextManager[Connection]:
        return self._database.transaction(write=True)

    def store(self, item: Record | Dropped | Replay) -> None:
        """It is on the disk when this returns. Storing it again changes nothing."""
        match_id = item.header.id if isinstance(item, Record) else item.match
        with self.writing() as connection:
            if connection.scalar(select(deleted).filter_by(record_id=match_id)) is not None:
                return
            if isinstance(item, Record):
                _store_part(connection, item)
            elif isinstance(item, Replay):
                if not self.replay_store.make_room(connection, item):
                    return
            elif record_row := find_record_row(connection, match_id):
                editing.delete_record_row(connection, self.replay_store, record_row)
            else:
                editing.bar(connection, self.replay_store, match_id)
        if isinstance(item, Replay):
            with explained(self._database.path.with_name(REPLAY_FOLDER)):
                self.replay_store.write(item)

    def record(self, match_id: str) -> Record | None:
        """Its header has the players' names as they are now."""
        with self.reading() as connection:
            record_row = find_record_row(connection, match_id)
            return read_record(connection, record_row) if record_row else None

    def to_carry_on(self, except_for: str | None = None) -> Record | None:
        """The last match that was played at this table, if it is unfinished and today's referee can take it up."""
        played_here = (
            select(matches).join(stored_records).where(matches.c.kind == Kind.TABLE, ~stored_records.c.imported)
        )
        newest = played_here.where(matches.c.id != except_for).order_by(matches.c.number.desc()).limit(1)
        try:
            with self.reading() as connection:
                match = connection.execute(newest).first()
                if match is None or match.winner or len(parts := record_rows_of(connection, match.number)) > 1:
                    return None
                record = read_record(connection, parts[0])
        except NoRoom:
            return None
        whole = record.entries and record.entries[-1].number == len(record.entries) - 1
        return record if whole and record.header.rules_version == RULES_VERSION else None

    def replay(self, match_id: str, call_id: int) -> Replay | None:
        with self.reading() as connection:
            record_row = find_record_row(connection, match_id)
            row = self.replay_store.by_call(
                connection, match_id, Ledger(read_calls(connection, record_row) if record_row else [])
            ).get(call_id)
            return self.replay_store.read(row) if row else None


def _store_part(connection: Connection, part: Record) -> None:
    record_row = find_record_row(connection, part.header.id)
    if record_row is None:
        record_row = begin_record_row(connection, part.header, begin_match(connection, part.header))
        add_to_totals(connection, [record_row.match])
    tally_entries(connection, record_row, add_entries(connection, record_row, part.entries))
