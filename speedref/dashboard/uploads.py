"""Recordings that were sent from a page. Each goes to the disk as it arrives, and is judged in a process of its own."""

import secrets
import shutil
import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Literal, Self

from anyio import to_thread

from referee.rules import Rules
from speedref.matchlog.errors import NotInLog, Refused
from speedref.matchlog.store.database import ROOM_FOR_CALLS, NoRoom, explained
from speedref.protocol.messages import Data
from speedref.settings.sections import LogSettings

FOLDER = "uploads"
"""Where recordings wait, within the data folder."""
MOST_WAITING = 8
"""Recordings that are arriving, waiting or being judged. Each can take gigabytes of the disk."""
MOST_REMEMBERED = 200
"""Recordings that have ended, and whose state can still be asked for."""


class UploadJob(Data):
    """How a recording is to be judged."""

    name: str
    filmed: datetime
    rules: Rules
    deck: str
    fps: float | None
    length_chosen: bool = False
    """The sender said how long the match is, so one won deal may not finish it."""


class UploadState(Data):
    """How far a recording has got."""

    state: Literal["waiting", "judging", "done", "failed"] = "waiting"
    progress: float = 0.0
    """From 0 to 1."""
    matches: tuple[str, ...] = ()
    """The ids of its matches in the log."""
    problem: str | None = None
    """Why it failed, and what to do."""
    remarks: tuple[str, ...] = ()
    """What `speedref judge` would have warned of."""


@dataclass
class _Upload:
    """One recording, and the process that is judging it."""

    told: UploadState
    process: subprocess.Popen[str] | None = None
    cancelled: bool = False


class Uploads:
    """The recordings that have been sent. One is judged at a time, and each is deleted however that ends."""

    def __init__(self, log: LogSettings) -> None:
        self._log = log
        self._folder = log.folder / FOLDER
        self._lock = threading.Lock()
        self._worker = ThreadPoolExecutor(1, "uploads")
        self._by_id: dict[str, _Upload] = {}

    def __enter__(self) -> Self:
        for path in self._folder.glob("*.upload"):  # Left by a power cut, since a data folder has one server.
            with suppress(OSError):
                path.unlink()
        return self

    def __exit__(self, *_: object) -> None:
        for id in list(self._by_id):
            self.cancel(id)
        self._worker.shutdown()

    def state(self, id: str) -> UploadState:
        return self._find(id).told

    async def take(self, body: AsyncIterator[bytes], size: int, job: UploadJob) -> str:
        """Stores a recording, queues it, and returns its id. `size` is what the sender says, or 0."""
        id = secrets.token_hex(8)
        upload = self._reserve(id)
        path = self._path(id)
        try:
            with explained(self._folder):
                self._folder.mkdir(parents=True, exist_ok=True)
                self._check_room(size)
                with path.open("wb") as file:
                    async for piece in body:
                        await to_thread.run_sync(self._write, file, piece)
        except BaseException:
            with self._lock:
                self._by_id.pop(id, None)
            with suppress(OSError):
                path.unlink()
            raise
        self._worker.submit(self._judge, upload, path, job)
        return id

    def _reserve(self, id: str) -> _Upload:
        """Takes a place in the queue before the first byte, so that recordings that arrive together count too."""
        with self._lock:
            ended = [known for known, upload in self._by_id.items() if upload.told.state in ("done", "failed")]
            if len(self._by_id) - len(ended) >= MOST_WAITING:
                raise Refused(
                    f"{MOST_WAITING} recordings are waiting already: send this one when they have been judged"
                )
            for forgotten in ended[:-MOST_REMEMBERED]:
                del self._by_id[forgotten]
            self._by_id[id] = _Upload(UploadState())
            return self._by_id[id]

    def cancel(self, id: str) -> None:
        """Stops a recording from being judged. Matches that have reached the log stay there."""
        with self._lock:
            upload = self._find(id)
            upload.cancelled = True
            if upload.process:
                upload.process.terminate()
            elif upload.told.state == "waiting":
                upload.told = _ended(upload)
                self._path(id).unlink(missing_ok=True)

    def _path(self, id: str) -> Path:
        return self._folder / f"{id}.upload"

    def _find(self, id: str) -> _Upload:
        if id not in self._by_id:
            raise NotInLog("there is no such recording: speedref may have been started again, so send it once more")
        return self._by_id[id]

    def _check_room(self, size: int) -> None:
        if shutil.disk_usage(self._folder).free < size + 2 * ROOM_FOR_CALLS:
            raise NoRoom("the referee's disk has no room for this recording: free some space, or send a shorter one")

    def _write(self, file: IO[bytes], piece: bytes) -> None:
        self._check_room(len(piece))
        file.write(piece)

    def _judge(self, upload: _Upload, video: Path, job: UploadJob) -> None:
        """Judges a recording in a process of its own, which prints its state as lines of JSON."""
        command = [sys.executable, "-P", "-X", "utf8", "-m", "speedref.commands.judging.upload_main", str(video)]
        command += [job.model_dump_json()]
        try:
            with self._lock:
                if upload.cancelled:
                    return
                upload.told = UploadState(state="judging")
                upload.process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", start_new_session=True
                )
            with suppress(BrokenPipeError), upload.process as process:
                # Not as an argument, where other users could read the database's password.
                print(self._log.model_dump_json(), file=process.stdin, flush=True)
                for line in process.stdout or ():
                    upload.told = UploadState.model_validate_json(line)
        finally:
            with suppress(OSError):
                video.unlink()
            with self._lock:
                upload.process = None
                upload.told = _ended(upload)


def _ended(upload: _Upload) -> UploadState:
    """Returns a recording's final state: done if it gave a match, and otherwise failed."""
    told = upload.told
    if told.matches:
        return told.model_copy(update={"state": "done", "progress": 1.0})
    cause = "it was cancelled" if upload.cancelled else told.problem or "judging broke off: see speedref's output"
    return UploadState(state="failed", problem=cause)
