"""Finds the deal and the call that a request for a film or a picture means."""

from sqlalchemy import Connection

from referee.deal.calls import Call
from referee.deal.ledger import Ledger
from speedref.matchlog.edits.match_edits import deals_of
from speedref.matchlog.edits.outcomes import EditedRecord
from speedref.matchlog.errors import NotInLog
from speedref.matchlog.films.film import DealKey
from speedref.matchlog.store.record_rows import find_match, read_calls, record_rows_of


def find_deal(connection: Connection, match_id: str, number: int) -> DealKey:
    """Returns the deal with that number, counted from 1 through the whole match. Raises `NotInLog`."""
    deals = deals_of(connection, find_match(connection, match_id).number)
    if not 1 <= number <= len(deals):
        raise NotInLog(f"there is no such deal: this match has {len(deals)}")
    record_row, number_in_record = deals[number - 1]
    return record_row.id, number_in_record


def find_call(connection: Connection, match_id: str, call_id: int) -> tuple[DealKey, Call]:
    """Returns a call and its deal. It may have been replaced since, or added by an edit. Raises `NotInLog`.

    Each part of a merged match numbers its own calls, so the part with that very id is tried first.
    """
    parts = record_rows_of(connection, find_match(connection, match_id).number)
    for part in sorted(parts, key=lambda part: part.id != match_id):
        ledger = Ledger(read_calls(connection, part))
        record = EditedRecord(connection, part)
        edited = (call for deal in sorted(ledger.by_deal) if record.edits for call in record.calls(deal, ledger))
        if call := next((call for call in edited if call.id == call_id), ledger.made.get(call_id)):
            return (part.id, call.deal), call
    raise NotInLog("that call is not in the log")
