"""Carries matches from one log to another, row by row, so that neither loses anything."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, Table, delete, insert, select, update

from speedref.matchlog.backups.comparing import Outline, differing
from speedref.matchlog.edits.housekeeping import name_seats, title_match, unbar
from speedref.matchlog.edits.match_edits import date_match
from speedref.matchlog.edits.regrouping import regroup
from speedref.matchlog.errors import NotInLog, Refused, stored_match
from speedref.matchlog.exchange.digests import ask_again
from speedref.matchlog.exchange.exports import ExportedMatch
from speedref.matchlog.exchange.imports import add_match
from speedref.matchlog.exchange.owners import keep_for_club
from speedref.matchlog.figures.history import summaries
from speedref.matchlog.figures.totals import add_to_totals, retallied, score_match
from speedref.matchlog.store import schema
from speedref.matchlog.store.changes import note_change
from speedref.matchlog.store.column_types import upsert
from speedref.matchlog.store.drill_tries import add_drill_tries, read_drill_tries
from speedref.matchlog.store.migrating import ROWS_AT_A_TIME
from speedref.matchlog.store.record_rows import (
    RecordRow,
    begin_match,
    begin_record_row,
    find_match,
    find_record_row,
    read_header,
    read_record,
    read_rules,
    record_rows_of,
)
from speedref.matchlog.store.seat_names import names_at, player_called, present_name

_TOLD_TABLES = (schema.entries, schema.inputs, schema.calls, schema.edits, schema.drill_tries)
"""The tables that a record's others are worked out from."""


def carry_lacking(
    source: Connection, theirs: Mapping[str, Outline], target: Connection, ours: Mapping[str, Outline]
) -> None:
    """Gives the target what it lacks: matches, the rest of a match, deleted players, and a damaged match made whole.

    Its own edits, names and merges stay. `theirs` and `ours` outline the source and the target.
    """
    sound = [id for id in differing(theirs, ours) if not _is_damaged(source, id)]
    sound_records = {record for id in sound for record in theirs[id].records}
    for id in differing(ours, theirs):
        if sound_records.issuperset(ours[id].records or [id]) and _is_damaged(target, id):
            with retallied(target, ours[id].number):
                target.execute(delete(schema.matches).filter_by(number=ours[id].number))
    names = source.scalars(select(schema.players.c.name)).all()
    deleted_players = {name for name in names if player_called(target, present_name(target, name)) is None}
    for id in sound:
        with _if_it_fits(target):
            _carry_match(source, target, id, overwrites=False)
        with _if_it_fits(target):
            seated = names_at(target, find_match(target, id).number)
            named = names_at(source, theirs[id].number).items()
            if lost := {seat: name for seat, name in named if name in deleted_players and seat not in seated}:
                name_seats(target, id, lost, current=True)


def carry_whole(source: Connection, target: Connection, id: str) -> None:
    """Makes one match in the target just as it is in the source, with its title and names."""
    with _if_it_fits(target):
        match = find_match(source, id)
        _carry_match(source, target, id, overwrites=True)
        regroup(target, [part.id for part in record_rows_of(source, match.number)])
        title_match(target, id, match.title or "")
        names = dict.fromkeys(read_rules(match).seats, "") | names_at(source, match.number)
        name_seats(target, id, names, current=True)


def carry_owners(source: Connection, target: Connection) -> None:
    """Keeps a club's knowledge of whose each match is, or another table could be the first to send one again."""
    owners = source.execute(select(schema.owners).execution_options(yield_per=ROWS_AT_A_TIME))
    for some in owners.partitions():
        rows = [_fields(schema.owners, row) for row in some]
        target.execute(upsert(target, schema.owners).on_conflict_do_nothing(), rows)
    made_here = select(schema.stored_records.c.id).where(~schema.stored_records.c.imported)
    for id in set(source.scalars(made_here)).difference(target.scalars(made_here)):
        keep_for_club(target, id)


@contextmanager
def _if_it_fits(target: Connection) -> Iterator[None]:
    """Undoes the work on a match that is damaged, or whose calls contradict the target's, and lets the rest go on."""
    with suppress(NotInLog, Refused), target.begin_nested(), stored_match():
        yield


def _is_damaged(connection: Connection, id: str) -> bool:
    try:
        return summaries(connection, [find_match(connection, id)])[0].damaged
    except NotInLog:
        return True


def _carry_match(source: Connection, target: Connection, id: str, *, overwrites: bool) -> None:
    """Carries each of its records. One that the target lacks joins the others there, or begins the match."""
    match = find_match(source, id)
    parts = record_rows_of(source, match.number)
    home = next((known.match for part in parts if (known := find_record_row(target, part.id))), None)
    for part in parts:
        if known := find_record_row(target, part.id):
            _extend_record(source, part, target, known, overwrites=overwrites)
            continue
        header = replace(read_header(part), names=names_at(source, match.number))
        if home is None:
            home = begin_match(target, header)
            add_to_totals(target, [home])
            target.execute(update(schema.matches).filter_by(number=home).values(title=match.title))
        _copy_rows(source, part, target, begin_record_row(target, header, home, imported=part.imported))
        for owner in source.execute(select(schema.owners).filter_by(record_id=part.id)):
            target.execute(update(schema.owners).filter_by(record_id=part.id).values(labels=owner.labels))
        unbar(target, part.id)


def _extend_record(
    source: Connection, part: RecordRow, target: Connection, known: RecordRow, *, overwrites: bool
) -> None:
    """Takes the source's record if the target's is only its start. If both have gone on, it leaves out the edits."""
    theirs, ours = _told(source, part), _told(target, known)
    if overwrites or ours < theirs:
        _copy_rows(source, part, target, known)
    elif not theirs <= ours:
        add_match(target, ExportedMatch(records=(read_record(source, part),)))
        add_drill_tries(target, known, read_drill_tries(source, part))
        target.execute(update(schema.stored_records).filter_by(number=known.number).values(imported=known.imported))


def _told(connection: Connection, record_row: RecordRow) -> set[tuple[object, ...]]:
    """Returns the rows of a record's inputs, calls, edits and drills, without the number that it has in this log."""
    return {
        (table.name, *(value for key, value in _fields(table, row).items() if key != "record"))
        for table in _TOLD_TABLES
        for row in connection.execute(select(table).filter_by(record=record_row.number))
    }


def _copy_rows(source: Connection, part: RecordRow, target: Connection, copy: RecordRow) -> None:
    """Puts a record's rows in the place of its copy's, and lists its replays."""
    with retallied(target, copy.match):
        for table in schema.RECORD_TABLES:
            target.execute(delete(table).filter_by(record=copy.number))
            rows = source.execute(select(table).filter_by(record=part.number))
            if copied := [_fields(table, row) | {"record": copy.number} for row in rows]:
                target.execute(insert(table), copied)
        date_match(target, copy.match)
        score_match(target, copy.match)
    for row in source.execute(select(schema.replays).filter_by(record_id=part.id)):
        unnumbered = {key: value for key, value in _fields(schema.replays, row).items() if key != "number"}
        target.execute(upsert(target, schema.replays).on_conflict_do_nothing(), unnumbered)
        note_change(target, part.id, row.call)
    ask_again(target, part.id)  # At a club, the table may have changed it since.


def _fields(table: Table, row: Row[Any]) -> dict[str, Any]:
    """Returns a whole row by the names that an insert takes."""
    return dict(zip(table.c.keys(), row, strict=True))
