"""Copies a log and its replays to a folder that works as a data folder, while the table plays on."""

import shutil
from contextlib import suppress
from pathlib import Path

from speedref.matchlog.database import FILE_NAME, REPLAY_FOLDER, copy_database, explained, format_of, untouched
from speedref.matchlog.errors import LogError


def back_up(folder: Path, to: Path) -> tuple[int, int]:
    """Returns how many matches and replays the copy has. The log itself is only read."""
    source, copy = folder.resolve() / FILE_NAME, to.resolve() / FILE_NAME
    with explained(source):
        if not source.is_file() or format_of(source) is None:
            raise LogError(f"there is no match log in {folder}: name its folder with --data")
    with explained(to):
        if to.exists() and (not to.is_dir() or any(to.iterdir())):
            raise LogError(f"{to} already holds something: name a new or empty folder")
        # Listed before the log is copied and fetched after, so that each one in the copy has its row there.
        replays = list((folder / REPLAY_FOLDER).glob("*.mp4"))
        to.mkdir(parents=True, exist_ok=True)
        copy_database(source, copy)
        (to / REPLAY_FOLDER).mkdir()
        copied = 0
        for replay in replays:
            with suppress(FileNotFoundError):
                shutil.copyfile(replay, to / REPLAY_FOLDER / replay.name)
                copied += 1
    with untouched(copy) as connection:
        return connection.execute("SELECT count(*) FROM matches").fetchone()[0], copied
