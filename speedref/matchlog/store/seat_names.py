"""Who sat where."""

from collections.abc import Mapping

from sqlalchemy import Connection, bindparam, delete, exists, insert, select, update

from referee.cards import Seat
from speedref.matchlog.spelling import folded, tidy
from speedref.matchlog.store.schema import former_names, players, seats

_PLAYER = select(players.c.id).where(players.c.folded == bindparam("folded"))
_RENAMED_NEWEST_FIRST = (
    select(former_names.c.name, players.c.name).select_from(former_names.join(players)).order_by(players.c.id.desc())
)
_NAMES = (
    select(seats.c.seat, players.c.name).join(players).where(seats.c.match == bindparam("match")).order_by(seats.c.seat)
)
_SET_SEAT = update(seats).where(seats.c.match == bindparam("of_match"), seats.c.seat == bindparam("of_seat"))


def player_called(connection: Connection, name: str) -> int | None:
    """Returns the id of the player who has that name now, in any capitals."""
    id: int | None = connection.scalar(_PLAYER, {"folded": folded(name)})
    return id


def present_name(connection: Connection, name: str) -> str:
    """Returns the name of the player who used to be called that. Any other name, or one in use, comes back as it is."""
    if not tidy(name) or player_called(connection, name) is not None:
        return name
    newest_first = connection.execute(_RENAMED_NEWEST_FIRST).all()
    return next((now for then, now in newest_first if folded(then) == folded(name)), name)


def present_names(connection: Connection, names: Mapping[Seat, str]) -> dict[Seat, str]:
    """Returns the `present_name` of each seat. If that player has another seat, it is somebody else's name."""
    present = dict(names)
    for seat, name in names.items():
        now = present_name(connection, name)
        if folded(now) not in map(folded, present.values()):
            present[seat] = now
    return present


def names_at(connection: Connection, match: int) -> dict[Seat, str]:
    """Returns the names in the seats of the match with that number. Unnamed seats are left out."""
    return {Seat(seat): name for seat, name in connection.execute(_NAMES, {"match": match})}


def seat_players(connection: Connection, match: int, names: Mapping[Seat, str]) -> None:
    """Puts the players with those names in those seats, adding any who are new. An empty name clears a seat."""
    for seat, name in names.items():
        player = player_called(connection, name)
        if player is None and tidy(name):
            spellings = {"name": tidy(name), "folded": folded(name)}
            player = connection.scalar(insert(players).returning(players.c.id), spellings)
        connection.execute(_SET_SEAT, {"of_match": match, "of_seat": seat, "player": player})


def forget_idle_players(connection: Connection) -> None:
    """Removes the players who have no match left, such as a name that was mistyped."""
    connection.execute(delete(players).where(~exists().where(seats.c.player == players.c.id)))
