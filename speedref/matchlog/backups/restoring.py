"""Restores a backup in one transaction, and keeps the log as it was as another backup."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, func, select, update

from speedref.matchlog.backups.carrying import carry_lacking, carry_owners, carry_whole
from speedref.matchlog.backups.comparing import RestoreChanges, changes_between, outlines
from speedref.matchlog.backups.copying import (
    ONE_COPY_AT_A_TIME,
    check_room,
    count_matches,
    keep_backup,
    link_or_copy,
    log_file,
)
from speedref.matchlog.backups.kept import BackupKind
from speedref.matchlog.errors import LogError, Refused
from speedref.matchlog.figures.summaries import LogModel
from speedref.matchlog.films.files import Label, copy_film, copy_films, count_films, labelled
from speedref.matchlog.films.film import DealKey
from speedref.matchlog.films.store import ROOM_LEFT_BYTES
from speedref.matchlog.log import MatchLog
from speedref.matchlog.store.changes import last_change
from speedref.matchlog.store.database import FILE_NAME, FILM_FOLDER, REPLAY_FOLDER, SET_ASIDE, copy_database, explained
from speedref.matchlog.store.migrating import copy_tables
from speedref.matchlog.store.schema import changes, deals, stored_records

SCRATCH_FOLDER = "restoring.part"
"""Where a copy of the backup is worked on, in the data folder."""
COPIES_NEEDED = 3
"""The room that a restore needs, in sizes of the backup: its scratch copy, and then the log and its journal."""

AtTable = Callable[[], str | None]
"""Returns the id of the match that the table is playing, if it is playing one."""


class Restored(LogModel):
    """What the log holds after a restore."""

    matches: int
    films: int
    replays: int
    replaced: str | None
    """The name of the backup that holds the log as it was. Null if that had no match."""


class _Contents(NamedTuple):
    """The ids of a log's records, and their deals."""

    records: set[str]
    deals: set[DealKey]


def restore_backup(
    log: MatchLog, backup: Path, *, keep_newer: bool = True, at_table: AtTable = lambda: None
) -> Restored:
    """Restores a folder or a log's file, which is not changed. Others may use the log meanwhile.

    With `keep_newer`, the log only gains what the backup has and it lacks. Otherwise it goes back to the backup. The
    match that is `at_table`, and any being played on screen, are kept whole either way, since more calls may come.
    """
    file = _sound_file(backup)
    with ONE_COPY_AT_A_TIME, explained(log.folder):
        with _scratch_copy(log, file) as saved, log.writing() as present:
            replaced = keep_backup(log, BackupKind.BEFORE_RESTORE) if count_matches(present) else None
            had = _contents(present)
            if _combine(log, present, saved, keep_newer, at_table) is saved:
                _number_changes_after(saved, last_change(present))
                copy_tables(saved, present)
            count, wanted = count_matches(present), log.replay_store.file_names(present)
            has = _contents(present)
            found = _fetch_replays(wanted, log.folder, file.parent)
        if replaced:
            _put_films_away(log, had, has, replaced.file.parent)
        _fetch_films(log, has.deals, file.parent)
        for kept in replaced.file.parent.glob(f"{REPLAY_FOLDER}/*.mp4") if replaced else ():
            if kept.name not in wanted:
                (log.folder / REPLAY_FOLDER / kept.name).unlink(missing_ok=True)
        log.forget_loss()
    films = count_films(log.films.folder)
    return Restored(matches=count, films=films, replays=found, replaced=replaced.name if replaced else None)


def restore_changes(
    log: MatchLog, backup: Path, *, keep_newer: bool = True, at_table: AtTable = lambda: None
) -> RestoreChanges:
    """Returns what `restore_backup` would change. It finds out by doing the same work, and undoing it."""
    file = _sound_file(backup)
    with (
        ONE_COPY_AT_A_TIME,
        explained(log.folder),
        _scratch_copy(log, file) as saved,
        log.writing() as present,
        present.begin_nested() as trial,
    ):
        before = outlines(present)
        after = outlines(_combine(log, present, saved, keep_newer, at_table))
        trial.rollback()
    return changes_between(before, after)


def _sound_file(backup: Path) -> Path:
    try:
        return log_file(backup)
    except LogError as error:
        cause = str(error).replace("restore a backup", "choose another backup")
        raise Refused(f"nothing was restored, because {cause}") from error


@contextmanager
def _scratch_copy(log: MatchLog, file: Path) -> Iterator[Connection]:
    """Opens a copy of the backup, in today's format, to be changed and thrown away."""
    scratch = log.folder / SCRATCH_FOLDER
    check_room(log.folder, COPIES_NEEDED * file.stat().st_size)
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        copy_database(file, scratch / FILE_NAME)
        with MatchLog(scratch) as copy, copy.reading() as connection:  # Nobody else has it, so it may be written.
            yield connection
            connection.rollback()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _combine(log: MatchLog, present: Connection, saved: Connection, keep_newer: bool, at_table: AtTable) -> Connection:
    """Makes one of the two logs into the restored one, and returns it.

    A log that was begun after a loss, or is empty, knows less than its backup. So its matches are added to the backup.
    """
    goes_on = keep_newer and count_matches(present) > 0 and not log.loss
    source, target = (saved, present) if goes_on else (present, saved)
    if keep_newer:
        carry_lacking(source, outlines(source), target, outlines(target))
    if target is saved:
        for id in filter(None, [*log.on_screen(present), at_table()]):
            carry_whole(present, saved, id)
    carry_owners(source, target)
    return target


def _number_changes_after(connection: Connection, last: int) -> None:
    """Renumbers the changes, so that a club is sent all of them again, such as a match that it was told had gone."""
    if (first := connection.scalar(select(func.min(changes.c.number)))) is not None:
        shift = max(last, last_change(connection)) - first + 1
        connection.execute(update(changes).values(number=changes.c.number + shift))


def _contents(connection: Connection) -> _Contents:
    """Returns what the log has that a film can belong to."""
    played = connection.execute(select(stored_records.c.id, deals.c.deal).join(deals))
    return _Contents(set(connection.scalars(select(stored_records.c.id))), {(id, deal) for id, deal in played})


def _put_films_away(log: MatchLog, had: _Contents, has: _Contents, backup: Path) -> None:
    """Moves the films of the records and deals that have gone to the backup that still has their calls."""
    gone = _Contents(had.records - has.records, had.deals - has.deals)

    def has_gone(label: Label) -> bool:
        return label.match in gone.records or label.key in gone.deals

    copy_films(log.films.folder, backup / FILM_FOLDER, has_gone, link_or_copy)
    for _, label in labelled(backup / FILM_FOLDER):
        if label:
            log.films.delete(*label.key)


def _fetch_films(log: MatchLog, wanted: set[DealKey], backup: Path) -> None:
    """Gets those deals' films from the backup, or from beside a log that was set aside, as far as they fit."""
    if not log.films.keeping:
        return
    budget_left = log.films.budget_bytes - sum(film.size for film in log.films.kept())
    room = min(budget_left, shutil.disk_usage(log.folder).free - ROOM_LEFT_BYTES)
    sources = [source / FILM_FOLDER for source in (backup, *log.folder.glob(f"{SET_ASIDE}*"))]
    offered = [(video, label) for source in sources for video, label in labelled(source) if label]
    for video, label in sorted(offered, key=lambda one: (one[1].starred, one[1].number), reverse=True):
        size = video.stat().st_size
        if label.key in wanted and size <= room and not log.films.label(label.key):
            copy_film(video, label, log.films.folder, link_or_copy)
            room -= size


def _fetch_replays(names: Iterable[str], folder: Path, backup: Path) -> int:
    """Gets those files from the backup, or from beside a log that was set aside. Returns how many the folder has."""
    (folder / REPLAY_FOLDER).mkdir(exist_ok=True)
    sources, found = [folder, backup, *folder.glob(f"{SET_ASIDE}*")], 0
    for name in names:
        if held := next(filter(Path.exists, (source / REPLAY_FOLDER / name for source in sources)), None):
            found += 1
            if not (folder / REPLAY_FOLDER / name).exists():
                link_or_copy(held, folder / REPLAY_FOLDER / name)
    return found
