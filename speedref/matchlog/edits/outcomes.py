"""Keeps what each edited deal came to, and gives a deal's calls as they stand.

A deal has at most one outcome for each version of the rules. Today's is worked out again whenever the edits change.
Those of earlier versions stay, so that undoing a later edit brings back just what was there.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from sqlalchemy import Connection, bindparam, delete, insert, select

from referee.deal.calls import Call
from referee.deal.ledger import Ledger
from referee.deal.referee import RULES_VERSION
from speedref.matchlog.edits.differences import outcome_of
from speedref.matchlog.edits.forms import OUTCOME, Outcome, in_force
from speedref.matchlog.edits.rows import read_edits
from speedref.matchlog.errors import stored_match
from speedref.matchlog.records import Record
from speedref.matchlog.store.record_rows import RecordRow, read_calls, read_record
from speedref.matchlog.store.schema import outcomes

_OUTCOMES = select(outcomes.c.json).where(outcomes.c.record == bindparam("record")).order_by("deal", "rules_version")


@stored_match()
def read_outcomes(connection: Connection, record_row: RecordRow) -> list[Outcome]:
    """A record's outcomes, by deal, and the earliest rules first."""
    return [OUTCOME.read(text) for text in connection.scalars(_OUTCOMES, {"record": record_row.number})]


class EditedRecord:
    """One record's edits and outcomes, as they are in the log when this is made."""

    def __init__(self, connection: Connection, record_row: RecordRow) -> None:
        self._connection, self._row = connection, record_row
        self.edits = read_edits(connection, record_row)
        self._outcomes = read_outcomes(connection, record_row) if self.edits else []

    def calls(self, deal: int, ledger: Ledger | None = None) -> list[Call]:
        """The calls that stand in a deal, in the order in which things happened. A `ledger` saves a reading."""
        ledger = ledger or self._ledger(deal)
        outcome = self._outcome(deal, ledger)
        return list(outcome.calls) if outcome else ledger.standing(deal)

    def settle(self, deal: int) -> list[Call]:
        """Stores what a deal's edits come to now, and returns its calls."""
        ledger = self._ledger(deal)
        outcome = self._outcome(deal, ledger)
        todays = next((one for one in self._of(deal) if one.rules_version == RULES_VERSION), None)
        if todays and todays is not outcome:
            self._forget(todays)
        if outcome and outcome not in self._outcomes:
            self._store(outcome)
        return list(outcome.calls) if outcome else ledger.standing(deal)

    def take(self, given: Iterable[Outcome]) -> bool:
        """Stores those of another log's outcomes that this one needs, and says whether there were any."""
        taken = False
        for outcome in given:
            if outcome not in self._outcomes and self._needs(outcome):
                self._forget(outcome)
                self._store(outcome)
                taken = True
        return taken

    def _needs(self, given: Outcome) -> bool:
        """Whether a given outcome should be stored.

        It should if it is the first word on the deal as it is now, or an earlier referee's, which cannot be worked out
        again.
        """
        edits, ledger, own = in_force(self.edits, given.deal), self._ledger(given.deal), self._of(given.deal)
        if given.rules_version < RULES_VERSION and all(one.rules_version != given.rules_version for one in own):
            return True
        answered = any(one.is_of(edits, ledger) for one in own if one.rules_version <= given.rules_version)
        return bool(edits) and given.is_of(edits, ledger) and not answered

    @stored_match()
    def _outcome(self, deal: int, ledger: Ledger) -> Outcome | None:
        """What the edits in force come to, or None if there is none, or no call for them to change."""
        edits = in_force(self.edits, deal)
        if not (edits and ledger.standing(deal)):
            return None
        stored = next((outcome for outcome in self._of(deal) if outcome.is_of(edits, ledger)), None)
        return stored or outcome_of(self._record, ledger, deal, edits, self._of(deal))

    @cached_property
    def _record(self) -> Record:
        return read_record(self._connection, self._row)

    def _of(self, deal: int) -> Sequence[Outcome]:
        return [outcome for outcome in self._outcomes if outcome.deal == deal]

    def _ledger(self, deal: int) -> Ledger:
        return Ledger(read_calls(self._connection, self._row, deal))

    def _key(self, outcome: Outcome) -> dict[str, int]:
        return {"record": self._row.number, "deal": outcome.deal, "rules_version": outcome.rules_version}

    def _forget(self, outcome: Outcome) -> None:
        self._connection.execute(delete(outcomes).filter_by(**self._key(outcome)))

    def _store(self, outcome: Outcome) -> None:
        self._connection.execute(insert(outcomes), self._key(outcome) | {"json": OUTCOME.text(outcome)})
