"""`speedref backup`, `speedref restore` and `speedref move-log`.

Each command imports what it needs of the log, so that the other commands start without SQLAlchemy.
"""

import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

from speedref.commands.flags import Data, DatabaseUrl, SettingsFile
from speedref.matchlog.errors import LogError
from speedref.matchlog.store.folder_lock import FolderInUse, folder_lock
from speedref.settings.loading import load_settings
from speedref.settings.sections import LogSettings, SettingsError

if TYPE_CHECKING:
    from speedref.matchlog.backups.comparing import RestoreChanges
    from speedref.matchlog.backups.restoring import Restored

ANSWER_WITHIN_S = 30
"""How long a running speedref may take to list its backups. A restore takes as long as it needs."""

GoAhead = Callable[[str, "RestoreChanges"], bool]
"""A function that is told which backup would change what, and says whether to restore it."""

KeepNewer = Annotated[
    bool,
    Option(
        "--keep-newer/--discard-newer",
        help="Only bring back what the log lacks, or also undo all that was played and changed since.",
    ),
]


def backup(
    to: Annotated[
        Path | None, Argument(metavar="[FOLDER]", help="New or empty.", show_default="speedref-backup-DATE-TIME")
    ] = None,
    data: Data = None,
    database: DatabaseUrl = None,
    settings_file: SettingsFile = None,
) -> None:
    """Copy the match log with its films and replays, even while the table is running."""
    from speedref.matchlog.backups.copying import back_up, list_elsewhere

    to = to or Path(f"speedref-backup-{datetime.now():%Y%m%d-%H%M%S}")
    log = load_settings(settings_file, log={"data": data, "database": database}).log
    matches, films, replays = back_up(log.folder, to, log.database)
    list_elsewhere(log.folder, to)
    counts = f"matches: {matches}, films: {films}, replays: {replays}"
    print(f"Copied to {to} ({counts}). To open the copy, give that folder as --data.")


def restore(
    source: Annotated[
        str | None,
        Argument(metavar="[BACKUP]", help="A folder, a file or a name from --list.", show_default="the latest"),
    ] = None,
    only_list: Annotated[bool, Option("--list", help="Only list the backups that the data folder knows of.")] = False,
    keep_newer: KeepNewer = True,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would change.")] = False,
    data: Data = None,
    database: DatabaseUrl = None,
    settings_file: SettingsFile = None,
) -> None:
    """Bring back what a backup has and the match log lacks. The table may be running."""
    from speedref.matchlog.backups.kept import kept_backups

    def go_ahead(name: str, changes: "RestoreChanges") -> bool:
        print(_described(name, changes), flush=True)
        must_ask = bool(changes.lost or changes.changed) and not keep_newer and sys.stdin.isatty()
        return not dry_run and (not must_ask or confirm("Go on?"))

    log = load_settings(settings_file, log={"data": data, "database": database}).log
    known = kept_backups(log.folder)
    if only_list:
        print("\n".join(f"{one.name}: {one}" for one in known) or f"{log.folder} knows of no backup.")
        return
    if not (source or known):
        raise LogError(f"{log.folder} knows of no backup: name the folder of one, or give the right --data")
    files = {one.name: one.file for one in known}
    try:
        source, done = _restore_here(log, source, files, keep_newer, go_ahead)
    except FolderInUse as in_use:
        source, done = _restore_at(in_use, log.folder, source, files, keep_newer, go_ahead)
    if done is None:
        print("Nothing was restored.")
        return
    print(f"Restored {source} (matches: {done.matches}, films: {done.films}, replays: {done.replays}).")
    if keep_newer:
        print("All that was played or changed since then has stayed. To undo that too, add --discard-newer.")
    if done.replaced:
        print(f"The log as it was is kept: `speedref restore --discard-newer {done.replaced}` brings it back.")


def _described(name: str, changes: "RestoreChanges") -> str:
    """Returns what a restore will change, with a line for each match."""
    counts = f"matches that go: {changes.lost}, that change: {changes.changed}, that come back: {changes.added}"
    lines = [f"Restoring {name} ({counts})."]
    for match in changes.matches:
        if match.after is None:
            change = f"goes: {match.before}"
        elif match.before is None:
            change = f"comes back: {match.after}"
        else:
            change = f"changes from {match.before} to {match.after}"
        lines.append(f"  {match.started.astimezone():%Y-%m-%d %H:%M} {change}")
    if unlisted := changes.lost + changes.changed + changes.added - len(changes.matches):
        lines.append(f"  and {unlisted} more")
    return "\n".join(lines)


def _offered(latest: str | None) -> str:
    """Returns the latest backup's name, or raises `LogError` if there is none."""
    if latest is None:
        raise LogError("there is no backup to offer: choose one from `speedref restore --list`, or name its folder")
    return latest


def _restore_here(
    log: LogSettings, source: str | None, files: dict[str, Path], keep_newer: bool, go_ahead: GoAhead
) -> tuple[str, "Restored | None"]:
    """Restores in this process, or raises `FolderInUse`. Returns the backup's name, and the result if it went ahead."""
    from speedref.matchlog.backups.restoring import restore_backup, restore_changes

    with folder_lock(log.folder), log.opened() as matches:
        source = source or _offered(latest.name if (latest := matches.latest_backup()) else None)
        file = files.get(source, Path(source))
        if go_ahead(source, restore_changes(matches, file, keep_newer=keep_newer)):
            return source, restore_backup(matches, file, keep_newer=keep_newer)
    return source, None


def _restore_at(
    in_use: FolderInUse, folder: Path, source: str | None, files: dict[str, Path], keep_newer: bool, go_ahead: GoAhead
) -> tuple[str, "Restored | None"]:
    """Has the speedref that is running restore, since it knows which matches are being played."""
    import httpx

    from speedref.matchlog.backups.comparing import RestoreChanges
    from speedref.matchlog.backups.copying import back_up
    from speedref.matchlog.backups.kept import BackupKind, next_backup
    from speedref.matchlog.backups.restoring import Restored

    def content(answer: httpx.Response) -> bytes:
        if not answer.is_success:
            raise LogError(answer.json()["detail"])
        return answer.content

    order = {"keep_newer": keep_newer}
    try:
        with httpx.Client(base_url=f"{in_use.url}/api", timeout=None, trust_env=False) as server:
            its = server.get("/backups", timeout=ANSWER_WITHIN_S).raise_for_status().json()
            name = source = source or _offered(its["latest"])
            if name not in {one["name"] for one in its["backups"]}:  # It gets a copy, since a service sees few folders.
                back_up(files.get(source, Path(source)), copy := next_backup(folder, BackupKind.BY_HAND))
                name = copy.name
            changes = content(server.get(f"/backups/{name}/changes", params=order))
            if go_ahead(source, RestoreChanges.model_validate_json(changes)):
                done = content(server.post(f"/backups/{name}/restore", json=order))
                return source, Restored.model_validate_json(done)
            if name != source:
                server.delete(f"/backups/{name}")
            return source, None
    except (httpx.HTTPError, ValueError, LookupError):
        raise in_use from None


def move_log(database: DatabaseUrl = None, data: Data = None, settings_file: SettingsFile = None) -> None:
    """Move the match log from SQLite into an empty PostgreSQL database. Stop speedref first."""
    from speedref.matchlog.backups.copying import move_to_postgres

    log = load_settings(settings_file, log={"data": data, "database": database}).log
    if not log.database:
        raise SettingsError("there is nowhere to move the log to: give --database postgresql://USER:PASSWORD@HOST/NAME")
    print(f"Moved {move_to_postgres(log.folder, log.database)} matches. From now on, every command that is given")
    print(f"{log.folder} uses that database. The films stay there, and so does the SQLite file, as a backup.")
