"""The match log of one data folder."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, select

from referee.deal.ledger import Ledger
from speedref.matchlog.backups.kept import Backup, latest_backup
from speedref.matchlog.edits import housekeeping
from speedref.matchlog.edits.forms import Edit, SetDate, new_edit_id
from speedref.matchlog.edits.match_edits import take_edits
from speedref.matchlog.errors import DamagedMatch, LogError, stored_match
from speedref.matchlog.figures.ratings import rate_some, unrated_from
from speedref.matchlog.figures.totals import add_to_totals, tally_entries
from speedref.matchlog.films.film import Film
from speedref.matchlog.films.store import FilmStore
from speedref.matchlog.records import Dropped, Header, Kind, Record, Replay
from speedref.matchlog.store.changes import log_id, note_change
from speedref.matchlog.store.column_types import NO_DATE
from speedref.matchlog.store.database import BACKUP_FOLDER, LOSS_FILE, REPLAY_FOLDER, Database, NoRoom, explained
from speedref.matchlog.store.location import database_of, is_log_of, note_database
from speedref.matchlog.store.postgres import Postgres
from speedref.matchlog.store.record_rows import (
    RecordRow,
    add_entries,
    begin_match,
    begin_record_row,
    find_record_row,
    is_deleted,
    read_calls,
    read_record,
)
from speedref.matchlog.store.replays import ReplayStore
from speedref.matchlog.store.schema import about, matches, stored_records
from speedref.matchlog.store.seat_names import present_name
from speedref.matchlog.wall_clock import WallClock

MOST_ON_SCREEN = 100
"""Far more matches than can be played on screen at once."""

logger = logging.getLogger(__name__)

_LATEST_HERE = (
    select(matches.c.started)
    .join(stored_records)
    .where(~stored_records.c.imported | (matches.c.kind == Kind.ENTERED), matches.c.started < NO_DATE)
    .order_by(matches.c.started.desc())
    .limit(1)
)
"""The date of the latest match that was played or entered here. A file's dates may be anything."""


@contextmanager
def _unless_damaged(connection: Connection) -> Iterator[None]:
    """Leaves undone what cannot be worked out for a damaged match. The rest of the transaction stands."""
    with suppress(DamagedMatch), connection.begin_nested(), stored_match():
        yield


class MatchLog:
    """The log of one data folder. Any number of threads and processes may use it. Every failure is a `LogError`.

    `database` is the address of a PostgreSQL database. Without it, the log is where the folder last had it. The films
    and replays are in the folder either way.
    """

    def __init__(
        self,
        folder: Path | str,
        *,
        replay_budget_mb: float = 500,
        film_budget_mb: float = 2000,
        database: str = "",
        clock: WallClock | None = None,
    ) -> None:
        self.folder = Path(folder).resolve()
        self.clock = clock or WallClock()
        database = database or database_of(self.folder)
        self.in_folder = not database
        self._offer: tuple[object, str] | None = None
        """The way back from a loss, with the state of the folder that it was worked out for."""
        self._screen_matches: deque[str] = deque(maxlen=MOST_ON_SCREEN)
        self._database = Postgres(database, Path(folder)) if database else Database(Path(folder))
        self.films = FilmStore(self.folder, film_budget_mb * 1e6)
        self.replay_store = ReplayStore(self.folder / REPLAY_FOLDER, replay_budget_mb * 1e6, self.films)
        with suppress(NoRoom), explained(Path(folder)):
            self.folder.mkdir(parents=True, exist_ok=True)
        if database:
            self._note_database(database)
        if self.loss:
            logger.warning("%s", self.warning)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    @property
    def warning(self) -> str | None:
        """What is wrong with the log, and what to do about it."""
        return self._database.warning or self._loss_and_way_back()

    @property
    def loss(self) -> str | None:
        """What became of the log that was here before, until `forget_loss`."""
        with suppress(OSError):
            return (self.folder / LOSS_FILE).read_text("utf-8", "replace")
        return None

    def _note_database(self, address: str) -> None:
        """Lets later commands find the log with no `--database`."""
        with self.reading() as connection:
            log = log_id(connection)
        try:
            if is_log_of(self.folder, address, log):
                note_database(self.folder, address, log)
        except OSError as error:
            logger.warning("%s cannot note where its log is (%s): always give --database", self.folder, error.strerror)

    def _loss_and_way_back(self) -> str | None:
        if (loss := self.loss) is None:
            return None
        state = loss, set(self.folder.glob(f"{BACKUP_FOLDER}/*"))
        if self._offer is None or self._offer[0] != state:  # It is asked for twice a second.
            backup = self.latest_backup()
            way = f"Restore the latest backup ({backup}) on the Backups page, or with `speedref restore`"
            self._offer = state, way if backup else "No backup of it is known: if you have one, use `speedref restore`"
        return f"{loss}. {self._offer[1]}"

    def forget_loss(self) -> None:
        """Stops telling of the log that was lost."""
        with explained(self.folder):
            (self.folder / LOSS_FILE).unlink(missing_ok=True)

    def latest_backup(self) -> Backup | None:
        """Returns the backup to offer. After a loss, it is one of the log that was lost."""
        successor = None
        if self.loss:
            with suppress(LogError), self.reading() as connection:
                successor = connection.scalar(select(about.c.id))
        return latest_backup(self.folder, except_of_log=successor)

    def copy_to(self, path: Path) -> None:
        """Writes the log out as a SQLite file."""
        self._database.copy_to(path)

    def on_screen(self, connection: Connection) -> list[str]:
        """Returns the ids of the unfinished on-screen matches that this process has been storing."""
        unfinished = matches.c.id.in_(list(self._screen_matches)), matches.c.winner.is_(None)
        return list(connection.scalars(select(matches.c.id).where(*unfinished)))

    def reading(self) -> AbstractContextManager[Connection]:
        """Begins a transaction that sees one moment of the log."""
        return self._database.transaction()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Begins a transaction whose work is on the disk, or undone, when it ends. Only then do any files go."""
        with self._database.transaction(write=True) as connection:
            yield connection
            has_discarded = self.replay_store.has_discarded(connection)
        if has_discarded:
            # If this fails, the files go after the next write.
            with suppress(LogError, OSError), self._database.transaction(write=True) as connection:
                self.replay_store.delete_discarded(connection)

    def rated(self) -> AbstractContextManager[Connection]:
        """Begins a transaction for reading, once the ratings are up to date."""
        self.rate()
        return self.reading()

    def rate(self) -> None:
        """Brings the ratings up to date. On a full disk they stay as they are."""
        with self.reading() as connection:
            behind = unrated_from(connection) is not None
        with suppress(NoRoom):
            while behind:
                with self.writing() as connection:
                    behind = rate_some(connection)

    def store(self, item: Record | Dropped) -> None:
        """Puts the item on the disk. Storing it again changes nothing."""
        match_id = item.header.id if isinstance(item, Record) else item.match
        with self.writing() as connection:
            if isinstance(item, Record):
                if not is_deleted(connection, match_id):
                    self._store_part(connection, item)
            elif is_deleted(connection, match_id):  # It was filmed until the table heard of that.
                self.replay_store.remove_all(connection, match_id)
            elif record_row := find_record_row(connection, match_id):
                housekeeping.delete_record_row(connection, self.replay_store, record_row)
            else:
                housekeeping.bar(connection, self.replay_store, match_id)

    def keep_film(self, film: Film) -> None:
        """Puts a finished film on the disk, and lines its replays up for the club."""
        self.films.write(film)
        with self.writing() as connection:
            if is_deleted(connection, film.match):
                self.replay_store.remove_all(connection, film.match)
            elif self.films.label(film.key) and (record_row := find_record_row(connection, film.match)):
                with _unless_damaged(connection):
                    ledger = Ledger(read_calls(connection, record_row, film.deal))
                    filmed = self.replay_store.filmed(film.match, ledger)
                    for id in sorted({filmed[call.id].id for call in ledger.standing() if call.id in filmed}):
                        note_change(connection, film.match, id)

    def mend_dates(self) -> None:
        """Puts right the matches that began before this machine had the time, once it has."""
        if dates := self.clock.misdated():
            with self.writing() as connection:
                for id, started in dates.items():
                    if record_row := find_record_row(connection, id):
                        with _unless_damaged(connection):
                            self._date(connection, record_row, started)
            self.clock.mended()

    def present_name(self, name: str) -> str:
        """Returns the name of the player who used to be called that, or else the name as it is."""
        with suppress(LogError), self.reading() as connection:
            return present_name(connection, name)
        return name

    def record(self, match_id: str) -> Record | None:
        """Returns that record, with the players' names as they are now."""
        with self.reading() as connection:
            record_row = find_record_row(connection, match_id)
            return read_record(connection, record_row) if record_row else None

    def replay(self, match_id: str, call_id: int) -> Replay | None:
        """Returns the replay that shows that call, if there is one."""
        with self.reading() as connection:
            return self.replay_store.find(connection, match_id, call_id)

    def _store_part(self, connection: Connection, part: Record) -> None:
        record_row = find_record_row(connection, part.header.id) or self._begin(connection, part.header)
        if part.header.kind is Kind.SCREEN and part.header.id not in self._screen_matches:
            self._screen_matches.append(part.header.id)
        added = add_entries(connection, record_row, part.entries)
        with _unless_damaged(connection):
            tally_entries(connection, record_row, added)

    def _begin(self, connection: Connection, header: Header) -> RecordRow:
        """Adds a match. If the clock cannot be trusted, it is dated after the last one."""
        last = None if self.clock.sure else connection.scalar(_LATEST_HERE)
        started = self.clock.date(header.id, header.started, None if last == NO_DATE else last)
        record_row = begin_record_row(connection, header, begin_match(connection, header))
        add_to_totals(connection, [record_row.match])
        if started != header.started:
            self._date(connection, record_row, started)
        return record_row

    def _date(self, connection: Connection, record_row: RecordRow, started: datetime) -> None:
        """Gives a match the date that the clock has found for it."""
        change = SetDate.model_construct(kind="date", started=started, by_clock=True)
        take_edits(connection, record_row, [Edit(id=new_edit_id(), made=self.clock.now(), change=change)])
