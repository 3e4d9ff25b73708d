"""`make bench`: 50 simulated tables send their matches, edits and replays to one club at once, on both databases."""

import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import typer

from evaluation.benchmarks.log_servers import RULES, served, simulated_match
from evaluation.postgres_server import postgres_server
from speedref.dashboard.club.messages import ClubLink
from speedref.dashboard.club.sender import ClubSender
from speedref.dashboard.hub import Hub
from speedref.matchlog.edits.forms import SetResult
from speedref.matchlog.edits.match_edits import edit_match
from speedref.matchlog.exchange.exports import exported
from speedref.matchlog.figures.history import MatchFilter, find_matches
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Moment, Record, Replay
from speedref.matchlog.store.changes import last_change
from speedref.settings.sections import ClubSettings

PARTS = 4
"""A match is stored in this many parts, so that the club also gets it while it is unfinished."""
PART_EVERY_S = 1.0
"""The time between those parts."""
REPLAY_BYTES = 100_000
"""The size of the random bytes that stand for a replay's video."""
PATIENCE_S = 600
"""How long the club may take to catch up before it counts as stuck."""
_EDITING = threading.Lock()
"""An edit referees its deal again. These tables share one core, so fifty at once would each hold their log too long."""


def _play(deals: list[Record], matches: int, number: int, log: MatchLog) -> list[Replay]:
    """Logs one table's matches, edits one of them, and returns their replays.

    Players move from table to table, so that every table changes the same totals.
    """
    rng = Random(number)
    replays = []
    for match in range(matches):
        deal = rng.choice(deals)
        names = [f"Player {player}" for player in rng.sample(range(20), 2)]
        header = replace(deal.header, id=f"{number}-{match}", names=dict(zip(RULES.seats, names, strict=True)))
        for part in range(1, PARTS + 1):
            log.store(Record(header, deal.entries[: len(deal.entries) * part // PARTS]))
            time.sleep(PART_EVERY_S)
        video = rng.randbytes(REPLAY_BYTES)
        replays.append(Replay(match=header.id, call=5, moment=Moment.RACE, times=(0,), focus=(0, 0, 1, 1), video=video))
        with log.writing() as connection:
            log.replay_store.add(connection, replays[-1])
        if match == number % matches:
            result = SetResult(kind="result", winner=rng.choice(RULES.seats))
            with _EDITING, log.writing() as connection:
                edit_match(connection, header.id, 1, result, header.started)
    return replays


def _whole(log: MatchLog) -> dict[str, object]:
    """Returns every match of the log as it would be exported, by id."""
    with log.reading() as connection:
        return {row.id: exported(connection, row.id) for row in find_matches(connection, MatchFilter(), None)}


def _caught_up(hub: Hub, log: MatchLog) -> bool:
    """Whether the club has been found to hold just what this table's log does."""
    link = hub.latest(ClubLink)
    with log.reading() as connection:
        return link is not None and (link.checked_change, link.differing) == (last_change(connection), 0)


def _evening(title: str, database: str, tables: int, matches: int) -> bool:
    """Has all the tables play and send at once. Returns whether the club got everything."""
    deals = [simulated_match(seed) for seed in range(5)]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        http = stack.enter_context(served(folder / "club", database))
        logs = [stack.enter_context(MatchLog(folder / str(number))) for number in range(tables)]
        hubs = [Hub() for _ in logs]
        for n, (log, hub) in enumerate(zip(logs, hubs, strict=True)):
            stack.enter_context(ClubSender(ClubSettings(url=str(http.base_url), table=str(n)), log.folder, log, hub))
        with ThreadPoolExecutor(tables) as pool:
            replays = [one for some in pool.map(partial(_play, deals, matches), range(tables), logs) for one in some]
        ended = time.monotonic()
        while not all(map(_caught_up, hubs, logs)) and time.monotonic() < ended + PATIENCE_S:
            time.sleep(0.2)
        behind_s = time.monotonic() - ended
        shown = len(http.get("/api/club").json()["tables"])
        wins = sum(player["won"] for player in http.get("/api/players").json()["players"])
        club = stack.enter_context(MatchLog(folder / "club", database=database))
        played = {id: match for log in logs for id, match in _whole(log).items()}
        kept = _whole(club)
        same = sum(kept.get(id) == match for id, match in played.items())
        films = sum(club.replay(replay.match, replay.call) == replay for replay in replays)
    print(f"{title}: {shown} tables played {len(played)} matches. The club has {len(kept)}, {same} of them the same,")
    print(f"with {films} replays and {wins} wins. It had them all {behind_s:.0f} s after the last.", flush=True)
    return shown == tables and {len(played), len(kept), same, films, wins} == {tables * matches}


def main(tables: int = 50, matches: int = 6) -> None:
    """Prints how an evening went on each database, and fails if the club lacks anything."""
    with postgres_server() as postgres:
        databases = {"SQLite": "", "PostgreSQL": postgres.new_database()}
        sound = [_evening(title, database, tables, matches) for title, database in databases.items()]
    if not all(sound):
        raise typer.Exit(1)


if __name__ == "__main__":
    typer.run(main)
