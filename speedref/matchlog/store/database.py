"""The SQLite file: checking it, migrating it, and transactions that outlive a power cut."""

import errno
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from speedref.matchlog.errors import LogError
from speedref.matchlog.store.column_types import as_text
from speedref.matchlog.store.migrating import formats, migrate
from speedref.system.safe_files import numbered, write_whole

FILE_NAME = "matches.sqlite"
"""The log's file in the data folder."""
REPLAY_FOLDER = "replays"
"""The folder beside it that has a file for each stored replay."""
FILM_FOLDER = "films"
"""The folder beside it that has each deal's film."""
BACKUP_FOLDER = "backups"
"""The folder beside it that has a folder for each backup."""
SET_ASIDE = "damaged"
"""The folder that a damaged log is moved to. Later ones are numbered."""
LOSS_FILE = "log-lost.txt"
"""The file that says what became of the log that was here before, until somebody has answered that."""
SMALLEST_BYTES = 512
"""SQLite's smallest page. A shorter file has been cut."""
ROOM_FOR_CALLS = 20_000_000
"""Bytes of the disk that video leaves free. It holds some hundreds of matches."""
BUSY_S = 20.0
"""How long to wait for another writer."""
SYNCING = ("synchronous = FULL", "fullfsync = ON")
"""The pragmas by which a commit is on the disk before it returns. The second is for macOS."""


class NoRoom(LogError):
    """The disk takes no more for now."""


class Damaged(LogError):
    """The file is not a sound log."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a failure of the disk or the file into one line."""
    try:
        yield
    except (DBAPIError, sqlite3.Error, OSError) as wrapped:
        error = wrapped.orig if isinstance(wrapped, DBAPIError) else wrapped
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise Damaged(f"{path} is damaged ({error}): restore a backup") from error
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) or getattr(error, "errno", 0) == errno.ENOSPC:
            raise NoRoom(f"cannot write to {path}, because the disk is full or failing: free some space") from error
        if code == sqlite3.SQLITE_BUSY:
            raise LogError(f"another program is holding {path}: close it, or try again") from error
        if isinstance(error, OSError | sqlite3.OperationalError):
            cause = getattr(error, "strerror", None) or error
            raise LogError(f"cannot use {path} ({cause}): choose a folder that you may write to") from error
        raise


def _is_cut(path: Path) -> bool:
    """Says whether the file is gone or emptied. SQLite would take it for a new one, and delete its journal."""
    return not path.exists() or path.stat().st_size < SMALLEST_BYTES


def sqlite_uri(path: PurePath) -> str:
    """The path as a URI. SQLite refuses one with a host, so the server of a Windows share goes in its path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


@contextmanager
def untouched(path: Path) -> Iterator[sqlite3.Connection]:
    """Opens a log's file to read it, and leaves it and its journal as they were.

    A writer would fold the journal into the file as it closed. A reader would leave an empty one lying about.
    """
    with explained(path):
        if _is_cut(path):
            raise Damaged(f"{path} is damaged (it is empty): restore a backup")
        mode = "ro" if path.with_name(f"{path.name}-wal").exists() else "rw"
        with closing(sqlite3.connect(f"{sqlite_uri(path)}?mode={mode}", timeout=BUSY_S, uri=True)) as connection:
            connection.text_factory = as_text
            yield connection


def format_of(path: Path) -> str:
    """Returns the file's format. It raises unless that is a sound log that this version can open."""
    with untouched(path) as connection:
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        rows = connection.execute("SELECT version_num FROM alembic_version") if "alembic_version" in tables else ()
        found = next((str(format) for (format,) in rows), "")
        if found not in formats() and found.isdecimal():
            raise LogError(f"{path} was written by a newer speedref: upgrade, or choose another folder with --data")
        if found not in formats() or connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise Damaged(f"{path} is damaged: restore a backup")
        return found


def copy_database(path: Path, to: Path) -> None:
    """Copies one moment of a log, even while it is being written. The copy has its name only once it is whole."""
    partial = to.with_name(f"{to.name}.part")
    try:
        with untouched(path) as source, explained(to), closing(sqlite3.connect(partial)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # So that it can be read where nothing can be written.
        partial.replace(to)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def fresh_sqlite(path: Path, format: str) -> Iterator[Connection]:
    """Makes an empty log in that format, to be filled. It has its name only once it is whole."""
    partial = path.with_name(f"{path.name}.part")
    try:
        with explained(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.unlink(missing_ok=True)
            with _migrated(partial, format) as connection:
                yield connection
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


class Turns:
    """Lets one thread write at a time. SQLite's own waiting is by polling, so short writes could keep a call out."""

    def __init__(self, name: object) -> None:
        self._name, self._writing = name, threading.Lock()

    @contextmanager
    def taken(self, write: bool) -> Iterator[None]:
        """Waits for a writer's turn. A reader needs none."""
        if write and not self._writing.acquire(timeout=BUSY_S):
            raise LogError(f"{self._name} is busy: try again")
        try:
            yield
        finally:
            if write:
                self._writing.release()


class Database:
    """A log in a SQLite file.

    If the disk is too full to open it, or it turns out to be damaged, it is opened afresh at the next use.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder.resolve() / FILE_NAME
        self.warning: str | None = None
        self._engine: Engine | None = None
        self._file = 0
        """The inode of the file that is open."""
        self._opening = threading.Lock()
        self._turns = Turns(self.path)
        with suppress(NoRoom):
            self._opened()

    def close(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            engine.dispose()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Connection]:
        """Begins a transaction. A reader sees one moment. A writer's work is on the disk, or undone, when it ends."""
        engine = self._opened()
        try:
            with self._turns.taken(write), explained(self.path), engine.begin() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
        except Damaged:
            self.close()
            raise

    def copy_to(self, path: Path) -> None:
        """Writes the log out as another SQLite file."""
        self._opened()
        copy_database(self.path, path)

    def _opened(self) -> Engine:
        """Returns the engine for the file that is now in the log's place."""
        with self._opening:
            try:
                with explained(self.path):
                    # Another process may have set the file aside.
                    if self._engine is None or _is_cut(self.path) or self.path.stat().st_ino != self._file:
                        engine = self._open()
                        self.close()  # Only now: closing a file that was still in its place would delete its journal.
                        self._engine, self._file, self.warning = engine, self.path.stat().st_ino, None
                    return self._engine
            except LogError as error:
                self.warning = str(error)
                raise

    def _open(self) -> Engine:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self._format() != formats()[0]:
            with FileLock(self.path.with_suffix(".lock")):  # Two commands may start at once.
                self._mend(self._format())
        engine = _engine(self.path)
        event.listen(engine, "connect", _prepare)
        return engine

    def _format(self) -> str | None:
        """Returns the file's format, or None if it is missing or damaged."""
        with suppress(Damaged):
            return format_of(self.path)
        return None

    def _mend(self, found: str | None) -> None:
        """Begins a log in the place of a missing or damaged one, or copies and migrates one in an older format."""
        if found is None:
            _set_aside(self.path)
            with fresh_sqlite(self.path, "head"):
                pass
        elif found != formats()[0]:
            copy_database(self.path, numbered(self.path.with_name(f"matches-format-{found}.sqlite")))
            with _migrated(self.path, "head"):
                pass


def _set_aside(path: Path) -> None:
    """Moves away whatever is left of a log that cannot be opened, and leaves word of it. A first start has none."""
    folder = path.parent
    if path.exists() or path.with_name(f"{FILE_NAME}-wal").exists():
        aside = numbered(folder / SET_ASIDE)
        loss = f"the match log was damaged, so a new one was begun. The old one is kept in {aside}"
        write_whole(folder / LOSS_FILE, loss.encode(errors="replace"))
        aside.mkdir()
        # The file itself goes last, so that a power cut cannot leave its journal beside a new log.
        for name in (REPLAY_FOLDER, FILM_FOLDER, f"{FILE_NAME}-shm", f"{FILE_NAME}-wal", FILE_NAME):
            with suppress(FileNotFoundError):
                (folder / name).rename(aside / name)
    elif any(folder.glob(f"{BACKUP_FOLDER}/*")) and not (folder / LOSS_FILE).exists():
        write_whole(folder / LOSS_FILE, b"the match log was missing, so a new one was begun")


def _prepare(connection: sqlite3.Connection, _: object) -> None:
    """Sets a new connection up so that each commit outlives a power cut."""
    connection.text_factory = as_text  # Or one damaged row would fail every query that meets it.
    for pragma in ("journal_mode = WAL", *SYNCING, "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _engine(path: Path) -> Engine:
    url = URL.create("sqlite", database=str(path))
    return create_engine(url, max_overflow=-1, connect_args={"timeout": BUSY_S, "isolation_level": None})


@contextmanager
def _migrated(path: Path, format: str) -> Iterator[Connection]:
    """Migrates the file, all or nothing, and lets the caller go on in the same transaction.

    Foreign keys stay off, or rebuilding a table would delete the rows that point at it.
    """
    engine = _engine(path)
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            migrate(connection, format)
            yield connection
    finally:
        engine.dispose()
