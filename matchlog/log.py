"""The match log of one data folder."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, select

from matchlog import editing
from matchlog.codec import Record
from matchlog.database import REPLAY_FOLDER, Database, NoRoom, explained
from matchlog.records import Dropped, Kind, Page, Replay
from matchlog.replays import ReplayShelf
from matchlog.sheets import add_entries, begin_match, begin_sheet, find_sheet, read_calls, read_record, sheets_of
from matchlog.tables import deleted, matches, sheets
from matchlog.tally import add_to_totals, tally_entries
from referee.referee import RULES_VERSION


class MatchLog:
    """Any number of threads and processes may use one folder at once. Every failure is a `LogError`."""

    def __init__(self, folder: Path | str, *, replay_budget_mb: float = 500) -> None:
        self._database = Database(Path(folder))
        self.shelf = ReplayShelf(self._database.path.with_name(REPLAY_FOLDER), replay_budget_mb * 1e6)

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

    def store(self, item: Page | Dropped | Replay) -> None:
        """It is on the disk when this returns. Storing it again changes nothing."""
        match_id = item.header.id if isinstance(item, Page) else item.match
        with self.writing() as connection:
            if connection.scalar(select(deleted).filter_by(sheet_id=match_id)) is not None:
                return
            if isinstance(item, Page):
                _store_page(connection, item)
            elif isinstance(item, Replay):
                if not self.shelf.make_room(connection, item):
                    return
            elif sheet := find_sheet(connection, match_id):
                editing.delete_sheet(connection, self.shelf, sheet)
            else:
                editing.bar(connection, self.shelf, match_id)
        if isinstance(item, Replay):
            with explained(self._database.path.with_name(REPLAY_FOLDER)):
                self.shelf.write(item)

    def record(self, match_id: str) -> Record | None:
        """Its header has the players' names as they are now."""
        with self.reading() as connection:
            sheet = find_sheet(connection, match_id)
            return read_record(connection, sheet) if sheet else None

    def to_carry_on(self, except_for: str | None = None) -> Record | None:
        """The last match that was played at this table, if it is unfinished and today's referee can take it up."""
        played_here = select(matches).join(sheets).where(matches.c.kind == Kind.TABLE, ~sheets.c.imported)
        newest = played_here.where(matches.c.id != except_for).order_by(matches.c.number.desc()).limit(1)
        try:
            with self.reading() as connection:
                match = connection.execute(newest).first()
                if match is None or match.winner or len(parts := sheets_of(connection, match.number)) > 1:
                    return None
                record = read_record(connection, parts[0])
        except NoRoom:
            return None
        whole = record.entries and record.entries[-1].number == len(record.entries) - 1
        return record if whole and record.header.rules_version == RULES_VERSION else None

    def replay(self, match_id: str, call_id: int) -> Replay | None:
        with self.reading() as connection:
            sheet = find_sheet(connection, match_id)
            row = self.shelf.by_call(connection, match_id, read_calls(connection, sheet) if sheet else []).get(call_id)
            return self.shelf.read(row) if row else None


def _store_page(connection: Connection, page: Page) -> None:
    sheet = find_sheet(connection, page.header.id)
    if sheet is None:
        sheet = begin_sheet(connection, page.header, begin_match(connection, page.header))
        add_to_totals(connection, [sheet.match])
    tally_entries(connection, sheet, add_entries(connection, sheet, page.entries))
