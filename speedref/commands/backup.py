"""`speedref backup`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument

from speedref.commands.flags import Data, SettingsFile
from speedref.settings import load_settings


def backup(
    to: Annotated[
        Path | None, Argument(metavar="[FOLDER]", help="New or empty.", show_default="speedref-backup-DATE-TIME")
    ] = None,
    data: Data = None,
    settings_file: SettingsFile = None,
) -> None:
    """Copy the match log and its replays, even while the table is running."""
    from speedref.matchlog.backups import back_up  # Here, so that the other commands start without SQLAlchemy.

    to = to or Path(f"speedref-backup-{datetime.now():%Y%m%d-%H%M%S}")
    matches, replays = back_up(load_settings(settings_file, log={"data": data}).log.folder, to)
    print(f"Copied to {to} (matches: {matches}, replays: {replays}). To open the copy, give that folder as --data.")
