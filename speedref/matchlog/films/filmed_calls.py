"""Finds the deal and the call that a request for a film or a picture means."""

from dataclasses import replace

from sqlalchemy import Connection

from referee.deal.calls import Call, Reason
from referee.deal.ledger import Ledger
from speedref.matchlog.edits.match_edits import deals_of
from speedref.matchlog.edits.outcomes import EditedRecord
from speedref.matchlog.errors import NotInLog
from speedref.matchlog.films.film import DealKey
from speedref.matchlog.store.record_rows import RecordRow, find_match, read_calls, record_rows_of


def find_deal(connection: Connection, match_id: str, number: int) -> DealKey:
    """Returns the deal with that number, counted from 1 through the whole match. Raises `NotInLog`."""
    deals = deals_of(connection, find_match(connection, match_id).number)
    if not 1 <= number <= len(deals):
        raise NotInLog(f"there is no such deal: this match has {len(deals)}")
    record_row, number_in_record = deals[number - 1]
    return record_row.id, number_in_record


def find_call(connection: Connection, match_id: str, call_id: int) -> tuple[DealKey, Call]:
    """Returns a call as it was filmed, and its deal. It may have been replaced since, or added by an edit.

    Each part of a merged match numbers its own calls. The id of a later part means that part alone, and the match's
    own id means the first part that has such a call. Raises `NotInLog`.
    """
    match = find_match(connection, match_id)
    for part in sorted(record_rows_of(connection, match.number), key=lambda part: part.id != match_id):
        if match_id in (part.id, match.id) and (call := _call_in(connection, part, call_id)):
            return (part.id, call.deal), call
    raise NotInLog("that call is not in the log")


def _call_in(connection: Connection, part: RecordRow, call_id: int) -> Call | None:
    """Returns that call of one record. No edit moves a card, so only one that was added is sought among the edits."""
    ledger = Ledger(read_calls(connection, part))
    if call := ledger.made.get(call_id):
        return as_filmed(call, ledger)
    record = EditedRecord(connection, part)
    edited = (call for deal in sorted(ledger.by_deal) if record.edits for call in record.calls(deal, ledger))
    return next((call for call in edited if call.id == call_id), None)


def before_overruling(call: Call, ledger: Ledger) -> Call:
    """Returns the call as it was before the players overruled it."""
    while call.reason is Reason.OVERRULED and call.replaces in ledger.made:
        call = ledger.made[call.replaces]
    return call


def as_filmed(call: Call, ledger: Ledger) -> Call:
    """Returns the call with the time that the camera saw. Turning a race round swaps the two times."""
    return replace(call, t=before_overruling(call, ledger).t)
