"""How a deal against the computer went, and how a player is doing against people. Both come from the log alone."""

from statistics import fmean
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from referee.deal.calls import Event
from referee.deal.ledger import standing_calls
from referee.opponent.coach import next_level
from referee.opponent.computer import Level
from referee.opponent.lessons import Lesson, lessons_of
from speedref.dashboard.queries import LogDep, Number
from speedref.dashboard.site import SiteDep
from speedref.matchlog.figures.progress import PlayerCoaching, player_coaching
from speedref.matchlog.figures.seat_figures import deal_figures
from speedref.matchlog.practice.deals import recent_deals, seen_deal
from speedref.protocol.messages import Data

router = APIRouter(prefix="/api")

TREND_DEALS = 10
"""The deals in a trend: about an evening's practice."""
LOG_WAIT_S = 1.0
"""How long to wait for the log. A page asks as soon as a deal is won, before its last calls are stored."""


class TrendDeal(Data):
    """How one deal went for the player."""

    won: bool
    reaction_s: float | None
    fouls: int


class Lessons(Data):
    """What the player missed in an on-screen deal."""

    name: str
    """The player's, by which to ask for a drill. Empty if they gave none."""
    whole_deal: bool
    """False for a deal that was stored without the hand. Only runs among its last five cards can then be found."""
    positions: list[Lesson]


class Coaching(Data):
    """How a practice deal went for the player, and which level to try next."""

    deal: int
    level: Level
    won: bool
    reactions_s: list[float]
    """From a flip or the computer's card to the player's card on it."""
    reaction_s: float | None
    """Their mean."""
    computer_reaction_s: float | None
    longest_run: int
    fouls: int
    races_won: int
    races_lost: int
    lessons: Lessons | None
    """Null for a projected deal, in which the hand is never seen."""
    trend: list[TrendDeal]
    """This player's deals at this level and of this kind, oldest first, ending with this one."""
    suggested_level: Level
    suggestion: str


class Answer(Data):
    """The coaching for a practice deal, if it has any yet."""

    coaching: Coaching | None
    """Null until the deal has been won."""


@router.get("/players/{id}/coaching", tags=["players"])
def coach_player(id: Number, log: LogDep) -> PlayerCoaching:
    """How their pace, reaction time, runs, races and fouls have changed over their latest matches against people."""
    with log.reading() as connection:
        return player_coaching(connection, id)


@router.get("/matches/{id}/coaching", tags=["practice"])
def coaching(
    id: str,
    site: SiteDep,
    log: LogDep,
    deal: Annotated[Number | None, Query(description="Without it, the latest that was won.")] = None,
) -> Answer:
    """Reaction times, fouls, lessons, the trend and a level to try next, for one deal of a practice match."""
    site.log_writer.flush(LOG_WAIT_S)
    record = log.record(id)
    if record is None:
        raise HTTPException(404, "there is no such match in the log")
    header = record.header
    computer = record.header.computer
    if not header.kind.is_practice or computer not in header.rules.seats or header.level not in tuple(Level):
        raise HTTPException(404, "only a match against the computer has coaching")
    level = Level(header.level)
    player = next(seat for seat in header.rules.seats if seat is not computer)
    calls = record.calls
    wins = [call for call in standing_calls(calls) if call.event is Event.WIN and call.seat]
    win = next((call for call in reversed(wins) if deal in (None, call.deal)), None)
    if win is None:
        return Answer(coaching=None)

    figures = deal_figures(header.rules.seats, [call for call in calls if call.deal == win.deal])
    own = figures[player]
    reaction_s = _mean(figures[player].reactions)
    recent = recent_deals(log, level, kind=header.kind, like=id, limit=TREND_DEALS + len(wins))
    earlier = [past for past in recent if past.match != id or past.deal < win.deal]
    trend = [TrendDeal(won=past.won, reaction_s=past.reaction_s, fouls=past.fouls) for past in earlier]
    trend = [*trend, TrendDeal(won=own.won, reaction_s=reaction_s, fouls=own.fouls)][-TREND_DEALS:]
    margin = sum((win.left or {}).values())
    suggested, why = next_level(level, [past.won for past in trend], margin, reaction_s)
    seen = seen_deal(record)
    name = header.names.get(player, "")
    return Answer(
        coaching=Coaching(
            deal=win.deal,
            level=level,
            won=own.won,
            reactions_s=own.reactions,
            reaction_s=reaction_s,
            computer_reaction_s=_mean(figures[computer].reactions),
            longest_run=own.longest_run,
            fouls=own.fouls,
            races_won=own.races_won,
            races_lost=own.races_lost,
            lessons=Lessons(name=name, whole_deal=seen.has_hands, positions=lessons_of(seen)) if seen else None,
            trend=trend,
            suggested_level=suggested,
            suggestion=why,
        )
    )


def _mean(seconds: list[float]) -> float | None:
    return fmean(seconds) if seconds else None
