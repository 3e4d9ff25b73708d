"""Makes a drill from the runs that a player has missed lately, and keeps how it went."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import cycle, islice
from random import Random
from uuid import uuid4

from pydantic import ConfigDict
from sqlalchemy import Connection, select

from referee.cards import Card
from referee.deal.calls import Id
from referee.opponent.lessons import Lesson, Missed, lessons_of
from referee.play.game import Move
from speedref.matchlog.edits.housekeeping import find_player
from speedref.matchlog.errors import DamagedMatch, NotInLog, Refused
from speedref.matchlog.figures.summaries import LogModel
from speedref.matchlog.practice.bests import DRILL_LENGTH, DrillBests, DrillScore, drill_bests, drill_score, drills_of
from speedref.matchlog.practice.deals import of_person, seen_deal
from speedref.matchlog.records import Kind
from speedref.matchlog.store.drill_tries import DrillTry, TrySeconds, add_drill_tries, read_drill_tries
from speedref.matchlog.store.forms import Text
from speedref.matchlog.store.record_rows import RecordRow, find_record_row, read_record
from speedref.matchlog.store.schema import deals, matches, seats, stored_records
from speedref.matchlog.store.seat_names import player_called, present_name

RECENT_DEALS = 20
"""The deals that a drill draws on: a few evenings, so that it is of the player's present faults."""


class DrillPosition(LogModel):
    """One position of a drill."""

    match: str
    """The id under which its deal was played."""
    lesson: int
    """The `call` of its lesson."""
    hand: tuple[Card, ...]
    tops: tuple[Card, ...]
    line: tuple[Move, ...]
    """The longest run. Any other of its length does as well."""


class Drill(LogModel):
    """A few positions to play against the clock."""

    id: str
    name: str
    """The player's present name."""
    runs: int
    """How many missed runs there were to choose from."""
    positions: list[DrillPosition]
    """Empty if there were none."""
    bests: DrillBests | None
    """Null before the player's first drill."""


class PlayedPosition(LogModel):
    """How one position of a drill went."""

    model_config = ConfigDict(extra="forbid")

    match: Text
    lesson: Id
    seconds: TrySeconds
    found: bool
    """Whether the whole run was played."""


class DrillResult(LogModel):
    """What a drill came to."""

    score: DrillScore
    bests: DrillBests
    """With this drill."""
    earlier_bests: DrillBests | None
    """Without it. Null if it was the first."""


@dataclass(frozen=True)
class _MissedRun:
    """A missed run, and its latest try in a drill."""

    match: str
    lesson: Lesson
    last_try: DrillTry | None

    @property
    def turn(self) -> tuple[int, float]:
        """Its order for the next drill: failed runs, then new ones, then found ones, each longest waiting first."""
        if self.last_try is None:
            return 1, 0.0
        return 2 if self.last_try.found else 0, self.last_try.made.timestamp()


def next_drill(connection: Connection, name: str, rng: Random) -> Drill:
    """Returns a drill for the player of that name. With no name, it is of the deals that were played under none.

    A run is shown as it was the first time, and in disguise after that. If there are too few, some come again.
    """
    name = present_name(connection, name)
    player = player_called(connection, name)
    if name and player is None:
        return Drill(id=uuid4().hex, name=name, runs=0, positions=[], bests=None)
    name = find_player(connection, player).name if player else name
    runs = [run for row in _recent_records(connection, player) for run in _missed_runs(connection, row)]
    runs.sort(key=lambda run: run.turn)
    positions = []
    for place, run in enumerate(islice(cycle(runs), DRILL_LENGTH)):
        is_new = run.last_try is None and place < len(runs)
        shown = run.lesson if is_new else run.lesson.disguised(rng)
        positions.append(
            DrillPosition(match=run.match, lesson=shown.call, hand=shown.hand, tops=shown.tops, line=shown.line)
        )
    bests = drill_bests(drills_of(connection, player).values())
    return Drill(id=uuid4().hex, name=name, runs=len(runs), positions=positions, bests=bests)


def keep_drill(connection: Connection, id: str, played: Sequence[PlayedPosition], now: datetime) -> DrillResult:
    """Stores a drill that has been played. One that is sent again is stored once, and gets the same answer."""
    record_rows = [_drilled_record(connection, position.match) for position in played]
    player, *others = {_person_of(connection, record_row) for record_row in record_rows}
    if others:
        raise Refused("those positions are no longer all one player's: start another drill")
    earlier = drills_of(connection, player)
    tries = earlier.pop(id, [])
    if not tries:
        for place, (position, record_row) in enumerate(zip(played, record_rows, strict=True)):
            cards = _run_length(connection, record_row, position.lesson)
            went = position.model_dump(exclude={"match"})
            tries.append(DrillTry(drill=id, place=place, made=now, cards=cards, **went))
            add_drill_tries(connection, record_row, tries[-1:])
    bests = drill_bests([*earlier.values(), tries])
    assert bests is not None
    return DrillResult(score=drill_score(tries), bests=bests, earlier_bests=drill_bests(earlier.values()))


def _recent_records(connection: Connection, player: int | None) -> Sequence[RecordRow]:
    """Returns the records of the person's latest finished on-screen deals, newest first."""
    finished = select(deals).where(deals.c.record == stored_records.c.number, deals.c.win.is_not(None)).exists()
    query = (
        select(stored_records)
        .select_from(seats.join(matches).join(stored_records))
        .where(of_person(player), matches.c.kind == Kind.SCREEN, finished)
        .order_by(seats.c.started.desc(), seats.c.match.desc(), stored_records.c.place.desc())
    )
    return connection.execute(query.limit(RECENT_DEALS)).all()


def _missed_runs(connection: Connection, record_row: RecordRow) -> list[_MissedRun]:
    """Returns the runs that were missed in a record. A damaged one has none."""
    try:
        deal = seen_deal(read_record(connection, record_row))
        in_order = sorted(read_drill_tries(connection, record_row), key=lambda one: (one.made, one.place))
    except DamagedMatch:
        return []
    latest = {one.lesson: one for one in in_order}
    runs = [lesson for lesson in lessons_of(deal) if lesson.missed is Missed.RUN] if deal else []
    return [_MissedRun(record_row.id, lesson, latest.get(lesson.call)) for lesson in runs]


def _drilled_record(connection: Connection, id: str) -> RecordRow:
    if record_row := find_record_row(connection, id):
        return record_row
    raise NotInLog("a match that this drill came from has been deleted: start another drill")


def _person_of(connection: Connection, record_row: RecordRow) -> int | None:
    """Returns the id of the player who faced the computer in a record, if they gave a name."""
    their_seat = seats.c.match == record_row.match, seats.c.seat != matches.c.computer
    player: int | None = connection.scalar(select(seats.c.player).join(matches).where(*their_seat))
    return player


def _run_length(connection: Connection, record_row: RecordRow, call: int) -> int:
    """Returns the number of cards in the run that was missed at that call."""
    for run in _missed_runs(connection, record_row):
        if run.lesson.call == call:
            return len(run.lesson.line)
    raise NotInLog(f"no run was missed at call {call} of that match: start another drill")
