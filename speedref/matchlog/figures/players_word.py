"""What the players have said of a stored record, as against the camera: their corrections and their edits."""

from collections.abc import Sequence
from dataclasses import replace

from referee.deal.calls import Call
from referee.deal.inputs import Award, Correction, Input, Landing, Recount
from speedref.matchlog.calls_to_check import CallToCheck, calls_to_check
from speedref.matchlog.edits.amendments import card_amendment
from speedref.matchlog.edits.forms import ChangeCall, Edit, in_force
from speedref.matchlog.records import Record


class PlayersWord:
    """Tells the players' corrections from the camera's, and finds the calls that they have yet to settle."""

    def __init__(self, record: Record, edits: Sequence[Edit]) -> None:
        told_by_players = (entry for entry in record.entries if any(map(_is_from_players, entry.inputs)))
        self.prompted = {call.id for entry in told_by_players for call in entry.calls}
        """The ids of the calls that were made in answer to the players at the table."""
        self._landings = _standing_landings(record)
        self._changes = [edit.change for edit in in_force(edits) if isinstance(edit.change, ChangeCall)]

    def to_check(self, standing: Sequence[Call], made: Sequence[Call]) -> list[CallToCheck]:
        """Returns one deal's calls to check. `made` are all its calls at the table, any of which an edit may name."""
        input_of = {call.id: call.input for call in (*made, *standing) if call.input is not None}
        landings = {id: self._landings[id] for id in input_of.values() if id in self._landings}
        for change in self._changes:
            if (id := input_of.get(change.call)) is not None and id in landings:
                landings[id] = replace(landings[id], **card_amendment(seat=change.seat))
        return calls_to_check(standing, landings.get)


def _is_from_players(item: Input) -> bool:
    """Whether an input is the players' word. In older records, only a named seat or a ruling shows that."""
    if isinstance(item, Correction):
        landing = item.to if isinstance(item.to, Landing) else None
        return item.by_players or bool(landing and (landing.seat_named or landing.overruled))
    return isinstance(item, Award | Recount)


def _standing_landings(record: Record) -> dict[int, Landing]:
    """Returns a record's landings by their ids, as its corrections have left them."""
    told: dict[int, Input | None] = {}
    for item in (item for entry in record.entries for item in entry.inputs):
        if isinstance(item, Correction):
            told[item.of] = item.to
        else:
            told[item.id] = item
    return {id: item for id, item in told.items() if isinstance(item, Landing)}
