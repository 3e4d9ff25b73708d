"""Copies a log: with its films and replays to a folder that works as a data folder, or into PostgreSQL."""

import shutil
import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, func, select

from speedref.matchlog.backups.kept import Backup, BackupKind, backup_places, find_backup, next_backup
from speedref.matchlog.errors import LogError, Refused
from speedref.matchlog.films.files import copy_films, count_films
from speedref.matchlog.log import MatchLog
from speedref.matchlog.store.changes import log_id
from speedref.matchlog.store.database import (
    BACKUP_FOLDER,
    FILE_NAME,
    FILM_FOLDER,
    REPLAY_FOLDER,
    ROOM_FOR_CALLS,
    Damaged,
    Database,
    NoRoom,
    copy_database,
    explained,
    format_of,
    untouched,
)
from speedref.matchlog.store.folder_lock import folder_lock
from speedref.matchlog.store.location import database_of, note_database
from speedref.matchlog.store.migrating import copy_tables
from speedref.matchlog.store.postgres import Postgres
from speedref.matchlog.store.schema import changes, matches
from speedref.system.safe_files import write_whole

MOST_LINKS = 5
"""How many backups that are kept elsewhere stay on the list."""
ONE_COPY_AT_A_TIME = threading.RLock()
"""Held while a backup is made, restored or deleted, since they share their scratch folders and their numbers."""


def log_file(place: Path) -> Path:
    """Returns the sound log that is that file, or is in that folder."""
    if database_of(place):
        raise LogError(f"the log of {place} has moved to PostgreSQL: make a backup of it, and name that")
    with explained(place):
        path = place.resolve() / FILE_NAME if place.is_dir() else place.resolve()
        if not path.is_file():
            raise LogError(f"there is no match log in {place}: check that name, and any --data")
    format_of(path)
    return path


def move_to_postgres(folder: Path, address: str) -> int:
    """Moves the folder's log, all or nothing, and returns how many matches it has.

    The SQLite file stays, but the folder no longer opens it.
    """
    if database_of(folder):
        raise LogError(f"a database already holds a match log for {folder}: to move that, back it up and restore it")
    log_file(folder)
    with folder_lock(folder), closing(Postgres(address, folder)) as postgres, closing(Database(folder)) as sqlite:
        with postgres.transaction(write=True) as target, sqlite.transaction() as source:
            if target.scalar(select(changes).limit(1)) is not None:
                raise LogError(f"{postgres.name} already holds a match log: name an empty one")
            copy_tables(source, target)
            target.exec_driver_sql("ANALYZE")
            moved, log = count_matches(target), log_id(target)
        with explained(folder):
            note_database(folder, address, log)
    return moved


def count_matches(connection: Connection) -> int:
    """Returns how many matches the log has."""
    return connection.execute(select(func.count()).select_from(matches)).scalar_one()


def back_up(folder: Path, to: Path, database: str = "") -> tuple[int, int, int]:
    """Copies the folder's log, films and replays, even during play. Returns how many matches, films and replays."""
    database = database or database_of(folder)
    source = None if database else log_file(folder)
    with explained(to):
        if to.exists() and (not to.is_dir() or any(to.iterdir())):
            raise LogError(f"{to} already holds something: name a new or empty folder")
    if source:
        replays = _fill(to, partial(copy_database, source), _replays_in(source.parent), shutil.copyfile)
    else:
        with closing(Postgres(database, folder)) as postgres:
            replays = _fill(to, postgres.copy_to, _replays_in(folder), shutil.copyfile)
    with explained(to):
        copy_films(
            (source.parent if source else folder) / FILM_FOLDER, to / FILM_FOLDER, lambda _: True, shutil.copyfile
        )
    with untouched(to.resolve() / FILE_NAME) as connection:
        (count,) = connection.execute("SELECT count(*) FROM matches").fetchone()
    return count, count_films(to / FILM_FOLDER), replays


def list_elsewhere(folder: Path, backup: Path) -> None:
    """Lets the data folder offer a backup that is kept elsewhere, if the system can make a link."""
    with suppress(OSError):
        next_backup(folder, BackupKind.ELSEWHERE).symlink_to(backup.resolve(), target_is_directory=True)
        for link in backup_places(folder, BackupKind.ELSEWHERE)[MOST_LINKS:]:
            link.unlink()


def keep_backup(log: MatchLog, kind: BackupKind) -> Backup:
    """Makes a backup in the data folder. Video would outlast its budget there, so an automatic one has none.

    One that is made by hand has the stored replays and the starred films.
    """
    draft = log.folder / BACKUP_FOLDER / "unfinished.part"
    with ONE_COPY_AT_A_TIME, explained(draft.parent):
        shutil.rmtree(draft, ignore_errors=True)
        check_room(log.folder, (log.folder / FILE_NAME).stat().st_size if log.in_folder else 0)
        try:
            _fill(draft, log.copy_to, [] if kind is BackupKind.AUTOMATIC else _replays_in(log.folder), link_or_copy)
            if kind is BackupKind.BY_HAND:
                copy_films(log.films.folder, draft / FILM_FOLDER, lambda label: label.starred, link_or_copy)
            if kind is not BackupKind.BEFORE_RESTORE:  # That one is kept as it is, since a restore is the cure.
                format_of(draft / FILE_NAME)
            return find_backup(log.folder, draft.rename(next_backup(log.folder, kind)).name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def keep_upload(folder: Path, pieces: Iterable[bytes]) -> Backup:
    """Adds a log's file, which arrives in pieces, to the data folder's backups. Refuses any other file."""
    with explained(folder), TemporaryDirectory(prefix="upload-", suffix=".part", dir=folder) as scratch:
        (draft := Path(scratch, "backup")).mkdir()
        with (draft / FILE_NAME).open("wb") as file:
            for piece in pieces:
                check_room(folder, len(piece))
                file.write(piece)
        try:
            format_of(draft / FILE_NAME)
        except LogError as error:
            fault = "is no backup, or is damaged" if isinstance(error, Damaged) else "is from a newer speedref"
            raise Refused(f"that file {fault}: choose one that was saved with Download here") from error
        with ONE_COPY_AT_A_TIME:
            return find_backup(folder, draft.rename(next_backup(folder, BackupKind.UPLOADED)).name)


def delete_backup(folder: Path, backup: Backup) -> None:
    """Deletes a backup. One that is kept elsewhere loses only its link."""
    place = folder / BACKUP_FOLDER / backup.name
    with ONE_COPY_AT_A_TIME, explained(place):
        if backup.kind is BackupKind.BEFORE_UPGRADE:
            (folder / f"{backup.name}.sqlite").unlink()
        elif place.is_symlink():
            place.unlink()
        else:
            shutil.rmtree(place)


def check_room(folder: Path, size: int) -> None:
    """Raises `NoRoom` unless that many more bytes would leave room for calls and replays."""
    if shutil.disk_usage(folder).free < size + 2 * ROOM_FOR_CALLS:
        raise NoRoom(f"the disk of {folder} has no room for a copy of the log: free some space")


def link_or_copy(video: Path, to: Path) -> None:
    """Gives a film or a replay a second name. Its file never changes, so two folders on one disk can share it."""
    try:
        to.hardlink_to(video)
    except OSError:
        write_whole(to, video.read_bytes())


def _replays_in(folder: Path) -> list[Path]:
    """Returns the replays' files. They are listed before the log is copied, so that each has its row in the copy."""
    return list((folder / REPLAY_FOLDER).glob("*.mp4"))


def _fill(
    to: Path, copy_log: Callable[[Path], None], replays: list[Path], fetch: Callable[[Path, Path], object]
) -> int:
    """Fills a backup's folder, and returns how many of the replays were still there."""
    with explained(to):
        to.mkdir(parents=True, exist_ok=True)
        copy_log(to.resolve() / FILE_NAME)
        (to / REPLAY_FOLDER).mkdir()
        for replay in replays:
            with suppress(FileNotFoundError):
                fetch(replay, to / REPLAY_FOLDER / replay.name)
        return len(_replays_in(to))
