"""Finds the replay of a call. It is cut from its deal's film, unless it is stored.

A club stores the replays that its tables send, and earlier releases stored all of theirs. Each has a row, and a file
beside the log, so that checking the log at start-up never has to read video.

A file is written before its row is committed, and removed only once its row's removal is. So a change that fails loses
no replay. A row with no file counts as no replay.
"""

import json
import shutil
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, delete, func, insert, select

from referee.deal.calls import Call
from referee.deal.ledger import Ledger
from speedref.matchlog.films.files import name_of_record
from speedref.matchlog.films.moments import cut_replay, moment_of, shared
from speedref.matchlog.films.store import FilmStore
from speedref.matchlog.records import Moment, Replay
from speedref.matchlog.store.changes import forget_change, note_change
from speedref.matchlog.store.column_types import upsert
from speedref.matchlog.store.database import ROOM_FOR_CALLS, NoRoom, explained
from speedref.matchlog.store.record_rows import find_record_row, read_calls
from speedref.matchlog.store.schema import changes, discarded_replays, replays
from speedref.system.safe_files import write_whole

ITS_FILMS = 0
"""Stands for all of a record's films, where the call of a discarded file is given."""
_ANY_DISCARDED = select(discarded_replays).limit(1)
_TIMES = TypeAdapter(tuple[float, ...])
_FOCUS = TypeAdapter(tuple[float, float, float, float])


class ReplayStore:
    """The replays of one log. The stored ones are kept within a budget."""

    def __init__(self, folder: Path, budget_bytes: float, films: FilmStore) -> None:
        self.films = films
        self._folder = folder
        self._budget = budget_bytes

    def add(self, connection: Connection, replay: Replay) -> None:
        """Stores a replay, unless it is here already or no video is kept, and drops the oldest that no longer fit."""
        listed = connection.scalar(select(replays).filter_by(record_id=replay.match, call=replay.call)) is not None
        is_stored = listed and self._path(replay.match, replay.call).exists()
        if is_stored or len(replay.video) > self._budget or not self.films.keeping:
            return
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
        with explained(self._folder):
            self._folder.mkdir(exist_ok=True)
            write_whole(self._path(replay.match, replay.call), replay.video)

    def remove_all(self, connection: Connection, record_id: str) -> None:
        """Removes a record's replays and films."""
        for row in connection.execute(select(replays).filter_by(record_id=record_id)).all():
            self._remove(connection, row)
        for call in connection.scalars(select(changes.c.call).filter_by(record_id=record_id)).all():
            if call:
                forget_change(connection, record_id, call)
        self._discard_file(connection, record_id, ITS_FILMS)

    def remove_stored(self, connection: Connection) -> None:
        """Removes every stored replay."""
        for row in connection.execute(select(replays)).all():
            self._remove(connection, row)

    def has_discarded(self, connection: Connection) -> bool:
        """Says whether any file is waiting to go."""
        return connection.execute(_ANY_DISCARDED).first() is not None

    def delete_discarded(self, connection: Connection) -> None:
        """Deletes the files that earlier transactions gave up, except those that have come back."""
        for record_id, call in connection.execute(select(discarded_replays)).all():
            if call == ITS_FILMS:
                if find_record_row(connection, record_id) is None:
                    self.films.delete(record_id)
            elif connection.scalar(select(replays).filter_by(record_id=record_id, call=call)) is None:
                for suffix in (".mp4", ".part"):
                    self._path(record_id, call).with_suffix(suffix).unlink(missing_ok=True)
        connection.execute(delete(discarded_replays))

    def file_names(self, connection: Connection) -> set[str]:
        """Returns the names that the listed replays' files have."""
        return {self._path(row.record_id, row.call).name for row in connection.execute(select(replays))}

    def find(self, connection: Connection, record_id: str, call_id: int) -> Replay | None:
        """Returns the replay that shows that call, if there is one."""
        own = connection.execute(select(replays).filter_by(record_id=record_id, call=call_id)).first()
        if own and (replay := self._read(own)):
            return replay
        record_row = find_record_row(connection, record_id)
        ledger = Ledger(read_calls(connection, record_row) if record_row else ())
        if row := self._stored(connection, record_id, ledger).get(call_id):
            return self._read(row)
        call = self.filmed(record_id, ledger).get(call_id)
        film = self.films.find((record_id, call.deal)) if call else None
        return cut_replay(film, call) if film and call else None

    def moments(self, connection: Connection, record_id: str, ledger: Ledger) -> dict[int, Moment | None]:
        """Returns what kind of replay each of a record's calls has, by its id."""
        filmed = {id: moment_of(call) for id, call in self.filmed(record_id, ledger).items()}
        return filmed | {id: Moment(row.moment) for id, row in self._stored(connection, record_id, ledger).items()}

    def filmed(self, record_id: str, ledger: Ledger) -> dict[int, Call]:
        """Returns, for each call whose replay can be cut from a film, the call that the replay is of."""
        own: dict[int, Call] = {}
        for deal, calls in ledger.by_deal.items():
            if extent := self.films.extent((record_id, deal)):
                own |= {call.id: call for call in calls if moment_of(call) and extent.shows(call.t)}
        return shared(own, ledger) if own else {}

    def _stored(self, connection: Connection, record_id: str, ledger: Ledger) -> dict[int, Row[Any]]:
        """Returns the row of the stored replay that shows each of a record's calls."""
        rows = connection.execute(select(replays).filter_by(record_id=record_id))
        sound = (row for row in rows if row.moment in tuple(Moment) and self._path(record_id, row.call).exists())
        return shared({row.call: row for row in sound}, ledger)

    def _read(self, row: Row[Any]) -> Replay | None:
        """Returns the replay of that row, or None if its file is gone or the row is damaged."""
        try:
            video, moment = self._path(row.record_id, row.call).read_bytes(), Moment(row.moment)
            times, focus = _TIMES.validate_json(row.times), _FOCUS.validate_json(row.focus)
        except (FileNotFoundError, ValueError):
            return None
        return Replay(match=row.record_id, call=row.call, moment=moment, times=times, focus=focus, video=video)

    def _remove(self, connection: Connection, row: Row[Any]) -> None:
        connection.execute(delete(replays).filter_by(number=row.number))
        self._discard_file(connection, row.record_id, row.call)
        forget_change(connection, row.record_id, row.call)

    def _discard_file(self, connection: Connection, record_id: str, call: int) -> None:
        """Notes that a replay's file is to go, if the transaction is committed."""
        discarding = upsert(connection, discarded_replays).on_conflict_do_nothing()
        connection.execute(discarding, {"record_id": record_id, "call": call})

    def _path(self, record_id: str, call: int) -> Path:
        return self._folder / f"{name_of_record(record_id)}-{call}.mp4"
