"""The log's backups: listing, making, fetching and restoring them."""

from collections.abc import Iterator
from typing import Annotated

from anyio import from_thread
from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import FileResponse

from speedref.dashboard.queries import A_FILE_AS_BODY, LogDep
from speedref.dashboard.site import Site, SiteDep
from speedref.matchlog.backups.comparing import RestoreChanges
from speedref.matchlog.backups.copying import delete_backup, keep_backup, keep_upload
from speedref.matchlog.backups.kept import Backup, BackupKind, find_backup, kept_backups
from speedref.matchlog.backups.restoring import Restored, restore_backup, restore_changes
from speedref.protocol.messages import Data, Scoreboard
from speedref.protocol.orders import Order

router = APIRouter(prefix="/api", tags=["backups"])

LOG_WAIT_S = 2.0
"""How long to wait for calls that are still on their way to the disk."""
_SQLITE = "application/vnd.sqlite3"
"""The media type of a backup's file."""


class BackupList(Data):
    """The backups that the data folder has or knows of."""

    backups: list[Backup]
    latest: str | None
    """The name of the one to offer. While a loss is unanswered, it is from before the loss."""
    automatic: bool
    """False with PostgreSQL."""


class RestoreOrder(Order):
    """How to restore."""

    keep_newer: bool = True
    """Only bring back what the log lacks. Otherwise all that was played and changed since the backup is undone."""


class LogLoss(Data):
    """Word of a log that was lost."""

    loss: str | None
    """What became of the log that was here before, until a backup is restored or this is deleted."""


def _named(name: str, log: LogDep) -> Backup:
    return find_backup(log.folder, name)


BackupDep = Annotated[Backup, Depends(_named)]


@router.get("/backups")
def list_backups(log: LogDep) -> BackupList:
    """Lists the backups, newest first."""
    latest = log.latest_backup()
    return BackupList(backups=kept_backups(log.folder), latest=latest.name if latest else None, automatic=log.in_folder)


@router.post("/backups", status_code=201)
def make_backup(site: SiteDep) -> Backup:
    """Backs the log, its starred films and its stored replays up into the data folder, until that is deleted."""
    site.log_writer.flush(LOG_WAIT_S)
    return keep_backup(site.log, BackupKind.BY_HAND)


@router.get("/backups/{name}", response_class=FileResponse, responses={200: {"content": {_SQLITE: {}}}})
def download_backup(backup: BackupDep) -> FileResponse:
    """Gives the backup's log, without any video, as a file that `speedref restore` takes."""
    name = f"speedref-backup-{backup.made.astimezone():%Y%m%d-%H%M%S}.sqlite"
    return FileResponse(backup.file, media_type=_SQLITE, filename=name)


@router.post("/backup-files", status_code=201, openapi_extra=A_FILE_AS_BODY)
def upload_backup(request: Request, log: LogDep) -> Backup:
    """Adds a downloaded backup, sent as the body, to the list. It can then be restored."""
    return keep_upload(log.folder, _pieces_of(request))


def _pieces_of(request: Request) -> Iterator[bytes]:
    """Yields the body as it arrives, to a thread that may block."""
    body = request.stream()

    async def next_piece() -> bytes:
        return await anext(body, b"")

    while piece := from_thread.run(next_piece):
        yield piece


@router.get("/backups/{name}/changes")
def changes(
    backup: BackupDep, site: SiteDep, keep_newer: Annotated[bool, Query(description="As for a restore.")] = True
) -> RestoreChanges:
    """Says what restoring the backup would change. Nothing is changed."""
    site.log_writer.flush(LOG_WAIT_S)
    return restore_changes(site.log, backup.file, keep_newer=keep_newer, at_table=lambda: _match_at_table(site))


@router.post("/backups/{name}/restore")
def restore(backup: BackupDep, site: SiteDep, order: RestoreOrder | None = None) -> Restored:
    """Restores the backup. The log as it was becomes another one, and any match in play goes on."""
    keep_newer = (order or RestoreOrder()).keep_newer
    site.log_writer.flush(LOG_WAIT_S)
    return restore_backup(site.log, backup.file, keep_newer=keep_newer, at_table=lambda: _match_at_table(site))


def _match_at_table(site: Site) -> str | None:
    board = site.hub.latest(Scoreboard)
    return board.match if board else None


@router.delete("/backups/{name}", status_code=204)
def forget_backup(backup: BackupDep, log: LogDep) -> None:
    """Deletes the backup. One that is kept elsewhere is only taken off the list."""
    delete_backup(log.folder, backup)


@router.get("/log-loss")
def log_loss(log: LogDep) -> LogLoss:
    """Whether a damaged log was set aside."""
    return LogLoss(loss=log.loss)


@router.delete("/log-loss", status_code=204)
def accept_loss(log: LogDep) -> None:
    """Goes on with the new log. The damaged one and its backups stay."""
    log.forget_loss()
