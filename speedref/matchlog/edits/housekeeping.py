"""What the players may change afterwards: names, titles, merges and deletions. No call is ever rewritten."""

import heapq
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, delete, select, update

from referee.cards import Seat
from speedref.matchlog.edits.match_edits import date_match
from speedref.matchlog.edits.rows import edited_date
from speedref.matchlog.errors import NotInLog, Refused, stored_match
from speedref.matchlog.figures.totals import retallied, score_match
from speedref.matchlog.spelling import folded, shares_a_name, tidy
from speedref.matchlog.store.changes import note_change, note_matches
from speedref.matchlog.store.column_types import upsert
from speedref.matchlog.store.forms import RULES
from speedref.matchlog.store.record_rows import RecordRow, find_match, read_header, record_rows_of
from speedref.matchlog.store.replays import ReplayStore
from speedref.matchlog.store.schema import deleted, former_names, matches, players, rivalries, seats, stored_records
from speedref.matchlog.store.seat_names import forget_idle_players, names_at, player_called, present_names, seat_players

LONGEST_TITLE = 80
"""In characters."""
MOST_PARTS = 200
"""The records that one merged match may have, each of which is read for its page."""


def find_player(connection: Connection, id: int) -> Row[Any]:
    """The row of a player. Raises `NotInLog` if there is none."""
    if row := connection.execute(select(players).filter_by(id=id)).first():
        return row
    raise NotInLog("there is no such player: they may have been merged or deleted")


def name_seats(connection: Connection, match_id: str, names: Mapping[Seat, str], *, current: bool = False) -> None:
    """Says who sat where. Seats that are left out keep their names.

    An empty name clears a seat, and the same name in other capitals renames its player.
    A former name leads to its player, unless they are in that very seat: then somebody else of that name sat there.
    `current` says that the sender is known to have seen the match as it is now.
    """
    match = find_match(connection, match_id)
    with stored_match():
        people = [seat for seat in RULES.read(match.rules).seats if seat != match.computer]
    if stray := [seat for seat, name in names.items() if seat not in people and tidy(name)]:
        raise Refused(f"no person sat {stray[0]} in this match: name {' or '.join(people)}")
    before = names_at(connection, match.number)
    names = {seat: tidy(name) for seat, name in names.items() if tidy(name) != before.get(seat, "")}
    for seat, name in present_names(connection, before | names).items():
        if seat not in names or name == names[seat]:
            continue
        if name != before.get(seat):
            names[seat] = name
        elif not current:  # A page that was opened before a merge or a rename would undo it.
            advice = "load the page again, or give that name on the match's page"
            raise Refused(f"{names[seat]} is now called {name}: {advice}")
    if names and shares_a_name((before | names).values()):
        raise Refused("one player cannot have two seats: give each a name of their own")
    with retallied(connection, match.number):
        seat_players(connection, match.number, names)
    forget_idle_players(connection)
    for seat, name in names.items():
        if folded(name) == folded(before.get(seat, "")) and (player := player_called(connection, name)):
            rename_player(connection, player, name)


def title_match(connection: Connection, match_id: str, title: str) -> None:
    """Sets a match's title. Empty text clears it."""
    number = find_match(connection, match_id).number
    connection.execute(update(matches).filter_by(number=number), {"title": tidy(title, LONGEST_TITLE) or None})
    note_matches(connection, [number])


def merge_matches(connection: Connection, one_id: str, other_id: str) -> str:
    """Makes one match of two, in the order of play, under the earlier one's id and match format. Returns that id."""
    both = (find_match(connection, id) for id in (one_id, other_id))
    first, second = sorted(both, key=lambda row: (row.started, row.number))
    if first.number == second.number:
        raise Refused("those are already one match: choose another")
    with stored_match():
        layouts = [(set(RULES.read(m.rules).seats), m.computer, m.level) for m in (first, second)]
        own_parts = (record_rows_of(connection, m.number) for m in (first, second))
        parts = list(heapq.merge(*own_parts, key=lambda record_row: edited_date(connection, record_row)))
    if len(parts) > MOST_PARTS:
        raise Refused(f"a match may have {MOST_PARTS} parts: keep those two apart")
    if layouts[0] != layouts[1]:
        raise Refused("those matches had other seats or another opponent: only parts of one match can be merged")
    names, later_names = names_at(connection, first.number), names_at(connection, second.number)
    if any(names.get(seat, name) != name for seat, name in later_names.items()):
        raise Refused("those matches had other players in the seats: give them the same names first")
    name_seats(connection, first.id, later_names, current=True)
    with retallied(connection, first.number, second.number):
        for place, part in enumerate(parts):
            moving = update(stored_records).filter_by(number=part.number)
            connection.execute(moving.values(match=first.number, place=place))
        connection.execute(delete(matches).filter_by(number=second.number))
        connection.execute(update(matches).filter_by(number=first.number), {"title": first.title or second.title})
        score_match(connection, first.number)
    return str(first.id)


def delete_match(connection: Connection, replay_store: ReplayStore, match_id: str) -> None:
    """Removes a match with its films and replays. It reads none of the match, which may be damaged."""
    match = find_match(connection, match_id)
    ids = {match.id, *(record_row.id for record_row in record_rows_of(connection, match.number))}
    with retallied(connection, match.number):
        connection.execute(delete(matches).filter_by(number=match.number))
    forget_idle_players(connection)
    for id in sorted(ids):
        bar(connection, replay_store, id)


def delete_record_row(connection: Connection, replay_store: ReplayStore, record_row: RecordRow) -> None:
    """Removes one part of a match, and the match too if that was its only part."""
    with retallied(connection, record_row.match):
        connection.execute(delete(stored_records).filter_by(number=record_row.number))
        if others := record_rows_of(connection, record_row.match):
            promoted = {"id": others[0].id, "rules": RULES.text(read_header(others[0]).rules)}
            connection.execute(update(matches).filter_by(number=record_row.match), promoted)
            date_match(connection, record_row.match)
            score_match(connection, record_row.match)
        else:
            connection.execute(delete(matches).filter_by(number=record_row.match))
    forget_idle_players(connection)
    bar(connection, replay_store, record_row.id)


def bar(connection: Connection, replay_store: ReplayStore, record_id: str) -> None:
    """Notes that a record is deleted, so that entries and replays still on their way do not bring half of it back."""
    connection.execute(upsert(connection, deleted).on_conflict_do_nothing(), {"record_id": record_id})
    replay_store.remove_all(connection, record_id)
    note_change(connection, record_id)


def unbar(connection: Connection, record_id: str) -> None:
    """Lets a record that was deleted be stored again."""
    connection.execute(delete(deleted).filter_by(record_id=record_id))


def _matches_of(connection: Connection, player: int) -> set[int]:
    return set(connection.scalars(select(seats.c.match).filter_by(player=player)))


def rename_player(connection: Connection, id: int, name: str) -> None:
    """Changes a player's name in all their matches. The old name still leads to them."""
    player = find_player(connection, id)
    if not tidy(name):
        raise Refused("a player needs a name: type one, or delete the player")
    if player_called(connection, name) not in (None, id):
        raise Refused(f"there is already a player called {tidy(name)}: choose another name, or merge the two")
    connection.execute(update(players).filter_by(id=id), {"name": tidy(name), "folded": folded(name)})
    _keep_former_names(connection, player, id)
    note_matches(connection, _matches_of(connection, id))


def _keep_former_names(connection: Connection, was: Row[Any], now: int) -> None:
    names = [was.name, *connection.scalars(select(former_names.c.name).filter_by(player=was.id))]
    earlier = connection.scalars(select(former_names.c.name)).all()
    same = [name for name in earlier if folded(name) == folded(was.name)]  # It leads to whoever had it last.
    connection.execute(delete(former_names).where(former_names.c.name.in_(same)))
    keeping = upsert(connection, former_names).on_conflict_do_nothing()
    connection.execute(keeping, [{"player": now, "name": name} for name in names])


def merge_players(connection: Connection, id: int, into: int) -> None:
    """Gives one player's matches and names to another, and removes the first."""
    gone, kept = find_player(connection, id), find_player(connection, into)
    if id == into:
        raise Refused(f"{gone.name} is already {kept.name}: choose another player")
    if connection.scalar(select(rivalries.c.matches).filter_by(player=id, rival=into)):
        raise Refused(f"{gone.name} and {kept.name} have played each other: rename the seats in those matches first")
    with retallied(connection, *_matches_of(connection, id)):
        connection.execute(update(seats).filter_by(player=id).values(player=into))
    _keep_former_names(connection, gone, into)
    connection.execute(delete(players).filter_by(id=id))


def delete_player(connection: Connection, id: int) -> None:
    """Removes a player. Their matches stay, with that seat unnamed."""
    with retallied(connection, *_matches_of(connection, find_player(connection, id).id)):
        connection.execute(delete(players).filter_by(id=id))
