"""Replays: a row each, and a file beside the log, so that checking the log at start-up never has to read video.

A row is written before its file, and a file is removed only once its row's removal is committed. So a power cut can
leave a row with no file, which counts as no replay, and a change that fails loses none.
"""

import json
import shutil
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, delete, func, insert, select

from referee.deal.ledger import Ledger
from referee.deal.races import is_race, rival_of
from speedref.matchlog.records import Moment, Replay
from speedref.matchlog.store.changes import forget_change, note_change
from speedref.matchlog.store.column_types import upsert
from speedref.matchlog.store.database import NoRoom
from speedref.matchlog.store.schema import discarded_replays, replays
from speedref.system.safe_files import write_whole

ROOM_FOR_CALLS = 20_000_000
"""Bytes of the disk that replays leave free. It holds some hundreds of matches."""
_ANY_DISCARDED = select(discarded_replays).limit(1)
_TIMES = TypeAdapter(tuple[float, ...])
_FOCUS = TypeAdapter(tuple[float, float, float, float])


class ReplayStore:
    """The replays of one log, kept within a budget."""

    def __init__(self, folder: Path, budget_bytes: float) -> None:
        self._folder = folder
        self._budget = budget_bytes

    def make_room(self, connection: Connection, replay: Replay) -> bool:
        """Adds a replay's row, and drops the oldest that no longer fit. Says whether its file is to be written."""
        listed = connection.scalar(select(replays).filter_by(record_id=replay.match, call=replay.call)) is not None
        if len(replay.video) > self._budget or (listed and self._path(replay.match, replay.call).exists()):
            return False
        if shutil.disk_usage(self._folder.parent).free < len(replay.video) + ROOM_FOR_CALLS:
            raise NoRoom(f"the disk of {self._folder.parent} is nearly full, so replays are not kept: free some space")
        connection.execute(delete(replays).filter_by(record_id=replay.match, call=replay.call))
        excess = int(connection.scalar(select(func.sum(replays.c.size))) or 0) + len(replay.video) - self._budget
        while excess > 0:
            oldest = connection.execute(select(replays).order_by(replays.c.number).limit(1)).one()
            self._remove(connection, oldest)
            excess -= oldest.size
        row = {"record_id": replay.match, "call": replay.call, "moment": replay.moment, "size": len(replay.video)}
        numbers = {name: json.dumps(getattr(replay, name), default=float) for name in ("times", "focus")}
        connection.execute(insert(replays), row | numbers)
        note_change(connection, replay.match, replay.call)
        return True

    def write(self, replay: Replay) -> None:
        """Writes the file of a replay that has its row."""
        self._folder.mkdir(exist_ok=True)
        write_whole(self._path(replay.match, replay.call), replay.video)

    def remove_all(self, connection: Connection, record_id: str) -> None:
        """Removes a record's replays."""
        for row in connection.execute(select(replays).filter_by(record_id=record_id)).all():
            self._remove(connection, row)

    def discard_file(self, connection: Connection, record_id: str, call: int) -> None:
        """Notes that a replay's file is to go, if the transaction is committed."""
        discarding = upsert(connection, discarded_replays).on_conflict_do_nothing()
        connection.execute(discarding, {"record_id": record_id, "call": call})

    def has_discarded(self, connection: Connection) -> bool:
        """Says whether any file is waiting to go."""
        return connection.execute(_ANY_DISCARDED).first() is not None

    def delete_discarded(self, connection: Connection) -> None:
        """Deletes the files that earlier transactions gave up, except those of replays that have come back."""
        for record_id, call in connection.execute(select(discarded_replays)).all():
            if connection.scalar(select(replays).filter_by(record_id=record_id, call=call)) is None:
                for suffix in (".mp4", ".part"):
                    self._path(record_id, call).with_suffix(suffix).unlink(missing_ok=True)
        connection.execute(delete(discarded_replays))

    def file_names(self, connection: Connection) -> set[str]:
        """Returns the names that the listed replays' files have."""
        return {self._path(row.record_id, row.call).name for row in connection.execute(select(replays))}

    def by_call(self, connection: Connection, record_id: str, ledger: Ledger) -> dict[int, Row[Any]]:
        """Returns the row of the replay that shows each of a record's calls.

        A call with no replay of its own has that of the call which it replaces, or of the card which it raced.
        """
        rows = connection.execute(select(replays).filter_by(record_id=record_id))
        found = {
            row.call: row for row in rows if row.moment in tuple(Moment) and self._path(record_id, row.call).exists()
        }
        for call in ledger.made.values():
            if call.replaces in found:
                found.setdefault(call.id, found[call.replaces])
        stood = ledger.standing()
        for call in stood:
            if is_race(call) and (rival := rival_of(call, stood)) and rival.id in found:
                found.setdefault(call.id, found[rival.id])
        return found

    def moments(self, connection: Connection, record_id: str, ledger: Ledger) -> dict[int, Moment]:
        """Returns what kind of replay each standing call has, if it has one."""
        found = self.by_call(connection, record_id, ledger)
        return {call.id: Moment(found[call.id].moment) for call in ledger.standing() if call.id in found}

    def read(self, row: Row[Any]) -> Replay | None:
        """Returns the replay of that row, or None if its file is gone or the row is damaged."""
        try:
            video, moment = self._path(row.record_id, row.call).read_bytes(), Moment(row.moment)
            times, focus = _TIMES.validate_json(row.times), _FOCUS.validate_json(row.focus)
        except (FileNotFoundError, ValueError):
            return None
        return Replay(match=row.record_id, call=row.call, moment=moment, times=times, focus=focus, video=video)

    def _remove(self, connection: Connection, row: Row[Any]) -> None:
        connection.execute(delete(replays).filter_by(number=row.number))
        self.discard_file(connection, row.record_id, row.call)
        forget_change(connection, row.record_id, row.call)

    def _path(self, record_id: str, call: int) -> Path:
        """Returns a replay's file. The id is hashed, so that none can name a file elsewhere."""
        return self._folder / f"{sha256(record_id.encode()).hexdigest()[:32]}-{call}.mp4"
