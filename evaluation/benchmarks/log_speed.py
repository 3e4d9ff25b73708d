"""`make bench`: what the pages ask of a log of 100,000 matches, as a ratio to one of 10,000, on both databases."""

import statistics
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import permutations
from pathlib import Path

import httpx
import typer
from sqlalchemy import Connection, Table, insert, select, update

from evaluation.benchmarks.log_servers import RULES, served, simulated_match
from evaluation.postgres_server import postgres_server
from speedref.matchlog.backups.copying import move_to_postgres
from speedref.matchlog.exchange.exports import ExportedMatch
from speedref.matchlog.exchange.imports import add_match
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Record
from speedref.matchlog.store import schema

TARGET = 1.5
"""The most that a page may take in the large log, as a ratio to the small one."""
PAIRS = list(permutations(("Player A", "Player B", "Player C", "Player D"), 2))
"""Who plays whom. There are few players, so that each has half of all the matches."""
FIRST_DAY = datetime(2010, 1, 1, tzinfo=UTC)
"""When the first match was played."""
MATCHES_A_DAY = 25
"""About a club evening's matches."""
WHOLE = 100
"""This many of the oldest matches and of the newest have their calls. Those between have all their other rows."""


def date_of(number: int) -> datetime:
    """Returns when the match with that number was played, counting from 1."""
    return FIRST_DAY + timedelta(days=(number - 1) / MATCHES_A_DAY)


def _add_whole(connection: Connection, first: int) -> None:
    """Adds `WHOLE` matches with their calls, numbered from `first`."""
    deals = [simulated_match(seed) for seed in range(5)]
    for number in range(first, first + WHOLE):
        record = deals[number % len(deals)]
        names = dict(zip(RULES.seats, PAIRS[number % len(PAIRS)], strict=True))
        header = replace(record.header, id=f"{number:032x}", started=date_of(number), names=names)
        add_match(connection, ExportedMatch(records=(Record(header, record.entries),)))


def _repeat(connection: Connection, table: Table, times: int) -> None:
    """Copies a table's rows again and again, for later matches. A match and its record have one number."""
    rows = [dict(zip(table.c.keys(), row, strict=True)) for row in connection.execute(select(table))]
    for offset in range(WHOLE, times * WHOLE, WHOLE):
        copies = []
        for row in rows:
            number = next(row[key] for key in ("number", "match", "record") if key in row) + offset
            moved = dict.fromkeys(("number", "match", "record"), number) | {"id": f"{number:032x}"}
            copies.append({key: (moved | {"started": date_of(number)}).get(key, value) for key, value in row.items()})
        connection.execute(insert(table), copies)


def fill_log(folder: Path, size: int) -> None:
    """Makes a log of so many matches in that folder."""
    times = size // WHOLE - 1
    with MatchLog(folder) as log:
        with log.writing() as connection:
            _add_whole(connection, 1)
            for table in (schema.matches, schema.seats, schema.stored_records, schema.deals, schema.figures):
                _repeat(connection, table, times)
            for table in (schema.totals, schema.rivalries):
                connection.execute(update(table).values({c: c * times for c in table.c if not c.primary_key}))
            _add_whole(connection, times * WHOLE + 1)
        log.rate()


def _pages(size: int) -> dict[str, tuple[str, ...]]:
    """Returns the requests that each page makes of a log of that size."""
    players = "/api/players?limit=200"
    history = "/api/matches?limit=24"
    return {
        "history": (players, history),
        "history, its oldest page": (f"{history}&cursor=30&cursor_date={date_of(30):%FT%TZ}",),
        "history of one player": (players, f"{history}&player=1"),
        "the same, on the first day": (players, f"{history}&player=1&since=2010-01-01&before=2010-01-02"),
        "history since the first day": (players, f"{history}&since=2010-01-01"),
        "the oldest match": (f"/api/matches/{1:032x}",),
        "the newest match": (f"/api/matches/{size:032x}",),
        "players": (players,),
        "a player": ("/api/players/1", "/api/players/1/coaching", "/api/matches?player=1&limit=8"),
        "standings of all time": ("/api/standings",),
        "standings of tonight": (f"/api/standings?since={date_of(size):%Y-%m-%d}",),
    }


def _worst_ratio(title: str, clients: dict[int, httpx.Client], rounds: int) -> float:
    """Prints each page's time in both logs, and returns the greatest ratio.

    The two logs take turns, so that a busy machine slows both alike.
    """
    (small, large), ratios = clients, []
    print(f"{title + f', median of {rounds}':28}{small:>10,}{large:>10,}  ratio (target: {TARGET})")
    for page in _pages(small):
        times: dict[int, list[float]] = {size: [] for size in clients}
        for _ in range(rounds):
            for size, client in clients.items():
                began = time.perf_counter()
                for path in _pages(size)[page]:
                    client.get(path).raise_for_status()
                times[size].append(time.perf_counter() - began)
        few, many = map(statistics.median, times.values())
        print(f"{page:28}{few * 1000:7.1f} ms{many * 1000:7.1f} ms  {many / few:5.2f}", flush=True)
        ratios.append(many / few)
    return max(ratios)


def main(small: int = 10_000, large: int = 100_000, rounds: int = 60) -> None:
    """Prints a table for each database, and fails if a page is off target."""
    worst = 0.0
    with tempfile.TemporaryDirectory() as name, postgres_server(durable=False) as postgres:
        folders = {size: Path(name, str(size)) for size in (small, large)}
        for size, folder in folders.items():
            fill_log(folder, size)
        for title in ("SQLite", "PostgreSQL"):
            with ExitStack() as stack:
                clients = {}
                for size, folder in folders.items():
                    if database := postgres.new_database() if title == "PostgreSQL" else "":
                        move_to_postgres(folder, database)
                    clients[size] = stack.enter_context(served(folder, database))
                worst = max(worst, _worst_ratio(title, clients, rounds))
    if worst > TARGET:
        raise typer.Exit(1)


if __name__ == "__main__":
    typer.run(main)
