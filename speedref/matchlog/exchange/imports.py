"""Reads an exported file into the log, and no match twice.

The whole file is checked first. Then each match is written by itself, so that the table's calls never wait for long.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from pydantic import Field
from sqlalchemy import Connection, update

from referee.cards import Seat
from speedref.matchlog.edits.housekeeping import merge_matches, name_seats, title_match, unbar
from speedref.matchlog.edits.match_edits import take_edits
from speedref.matchlog.errors import DamagedMatch, Refused, stored_match
from speedref.matchlog.exchange.export_file import UNDATED, read_export
from speedref.matchlog.exchange.exports import ExportedMatch
from speedref.matchlog.exchange.json_errors import reading
from speedref.matchlog.figures.summaries import LogModel
from speedref.matchlog.figures.totals import add_to_totals, tally_entries
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Header, Record
from speedref.matchlog.spelling import folded, tidy
from speedref.matchlog.store.changes import note_change
from speedref.matchlog.store.drill_tries import add_drill_tries
from speedref.matchlog.store.record_rows import (
    RecordRow,
    add_entries,
    begin_match,
    begin_record_row,
    find_match,
    find_record_row,
    read_record,
)
from speedref.matchlog.store.schema import stored_records
from speedref.matchlog.store.seat_names import names_at

MOST_NOTES = 10
"""In one answer. A page shows them all, and any further ones are counted."""
_ONE_AT_A_TIME = threading.Lock()
"""A parsed export takes about ten times its size in memory."""


class Imported(LogModel):
    """How many of a file's matches were new, had something new, or were here already."""

    added: int = 0
    extended: int = 0
    """The log had only the start of these, or lacked some of their edits or drills, a merge, a name or their title."""
    known: int = 0
    notes: list[str] = Field(default_factory=list, exclude_if=lambda notes: not notes)
    """Whatever could not be taken just as the file has it. Left out if there is none."""


def import_matches(log: MatchLog, data: bytes) -> Imported:
    """Adds the matches of a JSON export to the log. If any of the file is wrong, none is added."""
    with _ONE_AT_A_TIME:
        file = read_export(data)
        _check_agreement(log, file.matches)
        counts = Counter[str]()
        notes = ["Some matches were damaged when this file was exported, so it lacks them."] * file.lacks_some
        dated = _dated(file.matches, log.clock.now())
        for place, (given, match) in enumerate(zip(file.matches, dated, strict=True), 1):
            with log.writing() as connection:
                outcome = add_match(connection, match)
                merged, kept_apart = _merge_parts(connection, match)
                labelled, left_out = _take_labels(connection, match)
            counts["extended" if (merged or labelled) and outcome == "known" else outcome] += 1
            if outcome == "added" and any(record.header.started == UNDATED for record in given.records):
                date = match.records[-1].header.started
                notes.append(f"Match {place} has no date that can be read, so it was put at {date:%Y-%m-%d}.")
            if kept_apart:
                notes.append(f"Match {place} stays in parts here, because {kept_apart}.")
            if left_out:
                notes.append(f"Match {place} keeps the players that it has here, and not {' and '.join(left_out)}.")
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES:] = [f"There are {len(notes) - MOST_NOTES} more notes like these."]
        return Imported(**counts, notes=notes)


def _check_agreement(log: MatchLog, matches: Sequence[ExportedMatch]) -> None:
    """Refuses a file that contradicts itself or the log."""
    seen: dict[str, dict[object, object]] = defaultdict(dict)
    for place, match in enumerate(matches, 1):
        with reading(f"match {place} in that file"):
            for record in match.records:
                parts = [("header", _unlabelled(record.header)), *((entry.number, entry) for entry in record.entries)]
                if any(seen[record.header.id].setdefault(key, part) != part for key, part in parts):
                    raise ValueError("it has the id of an earlier match, but differs from it")
        with log.reading() as connection:
            for record in match.records:
                _known_record_row(connection, record)


def _dated(matches: Sequence[ExportedMatch], today: datetime) -> Iterator[ExportedMatch]:
    """The matches, where a record with no date has that of the one before it, or else the file's first."""
    dates = (record.header.started for match in matches for record in match.records)
    date = next((date for date in dates if date != UNDATED), today)
    for match in matches:
        records = []
        for record in match.records:
            date = date if record.header.started == UNDATED else record.header.started
            records.append(Record(replace(record.header, started=date), record.entries))
        yield replace(match, records=tuple(records))


def _merge_parts(connection: Connection, match: ExportedMatch) -> tuple[bool, str | None]:
    """Merges the parts that the log had as separate matches. Says whether it did, and why it could not."""
    merged, refusal = False, None
    first, *later = (record.header.id for record in match.records)
    for id in later:
        if find_match(connection, id).number != find_match(connection, first).number:
            try:
                with connection.begin_nested():
                    merge_matches(connection, first, id)
                merged = True
            except Refused as error:
                refusal = str(error)
    return merged, refusal


def _take_labels(connection: Connection, match: ExportedMatch) -> tuple[bool, list[str]]:
    """Fills in the title and the names that the log lacks. Says whether it did, and which names it left out."""
    taken, left_out = False, dict[Seat, str]()
    for header in (record.header for record in match.records):
        stored = find_match(connection, header.id)
        if tidy(match.title or "") and not stored.title:
            title_match(connection, header.id, match.title or "")
            taken = True
        here = names_at(connection, stored.number)
        for seat, name in header.names.items():
            if tidy(name) and seat not in here:
                with suppress(Refused):  # They have another seat, or it is the computer's.
                    name_seats(connection, header.id, {seat: name}, current=True)
                    taken, here[seat] = True, name
            if tidy(name) and folded(name) != folded(here.get(seat, "")):
                left_out[seat] = tidy(name)
    return taken, list(left_out.values())


def add_match(connection: Connection, match: ExportedMatch, *, delivered: bool = False) -> str:
    """Stores whatever the log lacks of a match, and returns the field of `Imported` that it counts under.

    A known match keeps its names and title.
    """
    begun, grown = False, False
    record_row: RecordRow | None = None
    for record in match.records:
        if known := _known_record_row(connection, record):
            record_row = known
        elif record_row:
            record_row = begin_record_row(connection, record.header, record_row.match, imported=True)
            note_change(connection, record_row.id)
        else:
            record_row = begin_record_row(
                connection, record.header, begin_match(connection, record.header), imported=True
            )
            add_to_totals(connection, [record_row.match])
            note_change(connection, record_row.id)
            begun = True
            if match.title:
                title_match(connection, record_row.id, match.title)
        unbar(connection, record_row.id)
        if added := add_entries(connection, record_row, record.entries):
            tally_entries(connection, record_row, added)
            # The table must never carry on from inputs that came out of a file.
            connection.execute(update(stored_records).filter_by(number=record_row.number), {"imported": True})
            grown = True
        edits, outcomes = match.edits.get(record_row.id, ()), match.outcomes.get(record_row.id, ())
        grown |= take_edits(connection, record_row, edits, outcomes, delivered=delivered)
        grown |= add_drill_tries(connection, record_row, match.drill_tries.get(record_row.id, ()))
    return "added" if begun else "extended" if grown else "known"


def _known_record_row(connection: Connection, record: Record) -> RecordRow | None:
    """The log's row for that record, if it has one. Refuses a record that contradicts it."""
    record_row = find_record_row(connection, record.header.id)
    try:
        with stored_match():
            if not (record_row and _contradicts(read_record(connection, record_row), record)):
                return record_row
        fault = "differs from the one in the log"
    except DamagedMatch:
        fault = "is damaged in the log"
    raise Refused(f"match {record.header.id} {fault}: delete that one first to replace it")


def _unlabelled(header: Header) -> Header:
    """The header without what may differ between two copies of one match."""
    return replace(header, names={}, started=UNDATED)


def _contradicts(one: Record, other: Record) -> bool:
    entries = {entry.number: entry for entry in one.entries}
    same_start = _unlabelled(one.header) == _unlabelled(other.header)
    return not same_start or any(entries.get(entry.number, entry) != entry for entry in other.entries)
