"""The backups that a data folder has or knows of. Each is a folder under `backups/`, named for its number and kind."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from pydantic import Field

from speedref.matchlog.errors import LogError, NotInLog
from speedref.matchlog.figures.summaries import LogModel
from speedref.matchlog.films.files import count_films
from speedref.matchlog.store.database import BACKUP_FOLDER, FILE_NAME, FILM_FOLDER, REPLAY_FOLDER, untouched


class BackupKind(StrEnum):
    """How a backup came to be."""

    AUTOMATIC = "automatic"
    BY_HAND = "by-hand"
    BEFORE_RESTORE = "before-restore"
    BEFORE_UPGRADE = "before-upgrade"
    """The file that a migration leaves beside the log."""
    ELSEWHERE = "elsewhere"
    """A link to a folder that `speedref backup` filled."""
    UPLOADED = "uploaded"
    """A file that was downloaded earlier, and sent back from the Backups page."""


_NAME = re.compile(rf"(\d+)-({'|'.join(BackupKind)})")
"""The name of a backup's folder: its number and its kind."""
_NEVER_OFFERED = (BackupKind.BEFORE_RESTORE, BackupKind.UPLOADED)
"""The first is what somebody wanted rid of, and the second may be of any age."""


class Backup(LogModel):
    """One backup, as it is listed."""

    name: str
    kind: BackupKind
    made: datetime
    matches: int | None
    """Null if it cannot be read."""
    replays: int
    """How many it has of its own. Without any, a restore takes those that the data folder still has."""
    films: int
    """Likewise."""
    file: Path
    """Where its log is, on the machine that runs speedref."""
    log: str | None = Field(exclude=True)
    """The id of the log that it is a copy of. The first formats had none."""
    change: int | None = Field(exclude=True)
    """The number of that log's last change."""

    def __str__(self) -> str:
        held = {None: "damaged", 1: "1 match"}.get(self.matches, f"{self.matches} matches")
        return f"{self.made.astimezone():%Y-%m-%d %H:%M}, {held}"


def _numbered(folder: Path) -> list[tuple[int, BackupKind, Path]]:
    """Returns each backup's number, kind and folder, newest first, whatever the clock said."""
    named = ((_NAME.fullmatch(path.name), path) for path in folder.glob(f"{BACKUP_FOLDER}/*"))
    return sorted(((int(name[1]), BackupKind(name[2]), path) for name, path in named if name), reverse=True)


def backup_places(folder: Path, kind: BackupKind) -> list[Path]:
    """Returns the folders of the backups of one kind, newest first."""
    return [place for _, its_kind, place in _numbered(folder) if its_kind is kind]


def next_backup(folder: Path, kind: BackupKind) -> Path:
    """Returns the folder that the next backup is to have."""
    (folder / BACKUP_FOLDER).mkdir(exist_ok=True)
    return folder / BACKUP_FOLDER / f"{max((number for number, *_ in _numbered(folder)), default=0) + 1}-{kind}"


def kept_backups(folder: Path) -> list[Backup]:
    """Returns the backups, newest first. One on a disk that has been taken away is left out."""
    files = [(place.name, kind, place / FILE_NAME) for _, kind, place in _numbered(folder)]
    upgraded = sorted(folder.glob("matches-format-*.sqlite"), key=lambda file: file.stem, reverse=True)
    found = []
    for name, kind, file in files + [(file.stem, BackupKind.BEFORE_UPGRADE, file) for file in upgraded]:
        with suppress(OSError):
            found.append(_described(name, kind, file.resolve()))
    return found


def _described(name: str, kind: BackupKind, file: Path) -> Backup:
    """Reads what a list shows of a backup."""
    made, matches, log, change = datetime.fromtimestamp(file.stat().st_mtime, UTC), None, None, None
    with suppress(LogError), untouched(file) as connection:
        (matches,) = connection.execute("SELECT count(*) FROM matches").fetchone()
        (log,) = connection.execute("SELECT CAST(max(id) AS TEXT) FROM about").fetchone()
        (change,) = connection.execute("SELECT CAST(max(number) AS INTEGER) FROM changes").fetchone()
    replays = 0 if kind is BackupKind.BEFORE_UPGRADE else len(list(file.parent.glob(f"{REPLAY_FOLDER}/*.mp4")))
    films = 0 if kind is BackupKind.BEFORE_UPGRADE else count_films(file.parent / FILM_FOLDER)
    return Backup(
        name=name,
        kind=kind,
        made=made,
        matches=matches,
        replays=replays,
        films=films,
        file=file,
        log=log,
        change=change,
    )


def find_backup(folder: Path, name: str) -> Backup:
    """Returns the backup of that name, or raises `NotInLog`."""
    if found := next((backup for backup in kept_backups(folder) if backup.name == name), None):
        return found
    raise NotInLog("there is no such backup: a newer one may have taken its place")


def latest_backup(folder: Path, except_of_log: str | None = None) -> Backup | None:
    """Returns the backup to offer. That is never an empty one."""
    useful = (one for one in kept_backups(folder) if one.matches and one.kind not in _NEVER_OFFERED)
    return next((one for one in useful if except_of_log is None or one.log != except_of_log), None)
