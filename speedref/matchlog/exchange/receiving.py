"""How a club takes in a table's delivery.

A table's own matches become as the table has them, but where both sides have changed one thing, the club's word stands.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection, select

from referee.cards import Seat
from speedref.matchlog.edits import housekeeping
from speedref.matchlog.edits.match_edits import withdraw_edits
from speedref.matchlog.edits.regrouping import regroup
from speedref.matchlog.errors import Refused
from speedref.matchlog.exchange.deliveries import Credentials, Delivery
from speedref.matchlog.exchange.digests import note_sent_digests
from speedref.matchlog.exchange.export_file import checked_match
from speedref.matchlog.exchange.exports import MATCH, ExportedMatch
from speedref.matchlog.exchange.imports import add_match
from speedref.matchlog.exchange.json_errors import reading
from speedref.matchlog.exchange.owners import Labels, last_sent, may_change, note_owner
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Replay
from speedref.matchlog.spelling import folded
from speedref.matchlog.store.column_types import upsert
from speedref.matchlog.store.database import NoRoom
from speedref.matchlog.store.record_rows import RecordRow, find_match, find_record_row, is_deleted, record_rows_of
from speedref.matchlog.store.schema import edits, senders, stored_records
from speedref.matchlog.store.seat_names import names_at, present_names


def received_from(connection: Connection, table: Credentials) -> int:
    """Returns the number of the last change that the club has from that table's present log."""
    return connection.scalar(select(senders.c.received).filter_by(id=table.sender, log=table.log)) or 0


def take_delivery(log: MatchLog, delivery: Delivery) -> tuple[int, str | None]:
    """Returns the last number that the club now has from that table, and why it left the change out, if it did."""
    table, refusal = delivery.table, None
    with log.writing() as connection:
        if (last := received_from(connection, table)) != delivery.after:
            return last, None
        try:
            with connection.begin_nested():
                _take(connection, log, delivery)
        except Refused as error:  # It must not hold up the matches behind it.
            refusal = str(error)
        count = {"log": table.log, "received": delivery.number}
        counting = upsert(connection, senders).values(id=table.sender, **count)
        connection.execute(counting.on_conflict_do_update(index_elements=["id"], set_=count))
        note_sent_digests(connection, table.sender, delivery.digests)
    return delivery.number, refusal


def _take(connection: Connection, log: MatchLog, delivery: Delivery) -> None:
    if delivery.match:
        with reading(f"match {delivery.record}"):
            match = checked_match(MATCH.checked(json.loads(delivery.match)))
        _take_match(connection, log, delivery, match)
    elif is_deleted(connection, delivery.record) or not may_change(connection, delivery.table, delivery.record):
        return
    elif delivery.replay:
        _take_replay(connection, log, Replay(match=delivery.record, **dict(delivery.replay)))
    elif delivery.deleted:
        record_row = find_record_row(connection, delivery.record)
        if record_row is None:
            log.replay_store.remove_all(connection, delivery.record)
        elif not _club_has_changed(connection, record_row):
            _remove(connection, log, record_row)


def _take_replay(connection: Connection, log: MatchLog, replay: Replay) -> None:
    try:
        log.replay_store.add(connection, replay)  # Before the count moves on, so that a kill here has it sent again.
    except NoRoom as error:  # The last of the disk is for matches.
        raise Refused(str(error)) from None


def _remove(connection: Connection, log: MatchLog, record_row: RecordRow) -> None:
    """Deletes a record for its table, which may bring it back."""
    housekeeping.delete_record_row(connection, log.replay_store, record_row)
    housekeeping.unbar(connection, record_row.id)


def _take_match(connection: Connection, log: MatchLog, delivery: Delivery, match: ExportedMatch) -> None:
    """Takes those of the match's records that are the table's own, and that the club has not deleted."""
    table = delivery.table
    own = {
        id: record
        for record in match.records
        if not is_deleted(connection, id := record.header.id)
        and may_change(connection, table, id, made_there=id in delivery.made_here)
    }
    if not own:
        return
    now = Labels(title=match.title or "", names=match.records[0].header.names, parts=tuple(own))
    before = {}
    for id, record in own.items():
        is_new = _take_record(connection, log, replace(match, records=(record,)))
        before[id] = now if is_new else last_sent(connection, id) or Labels()
    if _may_regroup(connection, before):
        regroup(connection, now.parts)
    for parts in dict.fromkeys(_parts_with(connection, id) for id in own):  # Just one, unless the club's word stood.
        if all(may_change(connection, table, id, made_there=id in own) for id in parts):
            _relabel(connection, parts[0], next(before[id] for id in parts if id in own), now)
    note_owner(connection, table, now.parts, now)


def _take_record(connection: Connection, log: MatchLog, part: ExportedMatch) -> bool:
    """Stores a match's one record with the table's edits and no earlier ones, and says whether it was begun afresh.

    Calls that only the club has stay, since the table may have lost them. Calls that contradict the table's go.
    """
    id = part.records[0].header.id
    if known := find_record_row(connection, id):
        try:
            with connection.begin_nested():
                withdraw_edits(connection, known, part.edits.get(id, ()))
                add_match(connection, part, delivered=True)
            return False
        except Refused:
            if _club_has_changed(connection, known):
                raise
            _remove(connection, log, known)
    add_match(connection, part, delivered=True)
    return True


def _parts_with(connection: Connection, id: str) -> tuple[str, ...]:
    """Returns the ids of the records in that record's match, in order."""
    return tuple(part.id for part in record_rows_of(connection, find_match(connection, id).number))


def _may_regroup(connection: Connection, before: Mapping[str, Labels]) -> bool:
    """Says whether making just those records one match would undo no merge, and lose no label, of the club's."""
    ids = list(before)
    merged_by_table = {*ids, *(part for labels in before.values() for part in labels.parts)}
    kept = _labels_here(connection, ids[0])
    for id in ids:
        here = _labels_here(connection, id)
        if not merged_by_table.issuperset(here.parts):
            return False
        if not (_reads_as(connection, before[id], here) or _reads_as(connection, kept, here)):
            return False
    return True


def _labels_here(connection: Connection, id: str) -> Labels:
    match = find_match(connection, id)
    return Labels(title=match.title or "", names=names_at(connection, match.number), parts=_parts_with(connection, id))


def _unchanged_seats(connection: Connection, sent: Labels, here: Labels) -> Sequence[Seat]:
    """Returns the seats that still have the player who was sent, whatever the club now calls them."""
    players = present_names(connection, sent.names)
    return [seat for seat in Seat if folded(players.get(seat, "")) == folded(here.names.get(seat, ""))]


def _reads_as(connection: Connection, sent: Labels, here: Labels) -> bool:
    """Says whether the match here has that title and those players."""
    return sent.title == here.title and len(_unchanged_seats(connection, sent, here)) == len(Seat)


def _relabel(connection: Connection, id: str, was: Labels, now: Labels) -> None:
    """Takes each of the table's changes, unless the club has changed that same title or seat."""
    here = _labels_here(connection, id)
    if now.title != was.title == here.title:
        housekeeping.title_match(connection, id, now.title)
    players = present_names(connection, now.names)
    seats = [seat for seat in _unchanged_seats(connection, was, here) if now.names.get(seat) != was.names.get(seat)]
    if seats:
        with suppress(Refused):  # The club has given that name to another seat.
            housekeeping.name_seats(connection, id, {seat: players.get(seat, "") for seat in seats}, current=True)


def _club_has_changed(connection: Connection, record_row: RecordRow) -> bool:
    """Says whether the club has renamed, merged or edited the record's match. One that no table sent is its own."""
    was, here = last_sent(connection, record_row.id), _labels_here(connection, record_row.id)
    if was is None or not _reads_as(connection, was, here) or not {record_row.id, *was.parts}.issuperset(here.parts):
        return True
    own = select(edits.c.id).join(stored_records).where(stored_records.c.match == record_row.match, ~edits.c.delivered)
    return connection.scalar(own) is not None
