"""`make bench`: filmed deals sent to a running table by the real camera page, against `judge` on the same films.

Chromium is the phone, and its frames go over HTTPS through a throttled link. All of it runs in real time on this one
machine, which must be otherwise idle.
"""

import json
import math
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, Self

import cv2
import httpx
import numpy as np
import typer
from websockets import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from evaluation.accuracy import prepare_decks
from evaluation.benchmarks.chromium_phone import FPS, CameraFilm, Showing, show_film
from evaluation.benchmarks.slow_link import slow_link
from evaluation.deals import Scenario, scenarios
from evaluation.scoring import Score, scored
from referee.deal.calls import Call, Event, Finding
from speedref.protocol.messages import CallMade, Sight
from speedref.refereeing.recording import RecordingPipeline
from vision.media.video import Video

USUAL_LINKS = ("8:40", "3:40")
"""Home Wi-Fi at its far end, and Wi-Fi that is too slow."""
UNSCORED_S = 1.5
"""The end of a film that is cut short is not scored, since its last calls have no time to come."""
COLUMNS = (
    "",
    "Right",
    "False buzzes",
    "Winners",
    "Delay: median, 95th percentile",
    "Frames a second",
    "Time with a warning",
)


@dataclass(frozen=True)
class Link:
    """A network to try, and on how many of the deals."""

    megabits_a_second: float
    delay_ms: float
    deals: float = math.inf

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls(*map(float, text.split(":")))
        except (TypeError, ValueError):
            raise typer.BadParameter(f"{text} is not MBIT:MS or MBIT:MS:DEALS") from None

    def __str__(self) -> str:
        return f"{self.megabits_a_second:g} Mbit/s, {self.delay_ms:g} ms each way"


@dataclass
class Heard:
    """What a page would have heard from the table, each with the time on `time.time()`."""

    calls: list[tuple[float, Call]] = field(default_factory=list)
    sights: list[tuple[float, Sight]] = field(default_factory=list)

    def listen(self, stream: ClientConnection) -> None:
        with suppress(ConnectionClosed):
            for text in stream:
                kind = json.loads(text)["type"]
                if kind == "call":
                    self.calls.append((time.time(), CallMade.model_validate_json(text).call))
                elif kind == "sight":
                    self.sights.append((time.time(), Sight.model_validate_json(text)))


@dataclass
class RouteFigures:
    """One row of the table that is printed."""

    scores: list[Score] = field(default_factory=list)
    sights: list[Sight] = field(default_factory=list)

    def row(self, title: str) -> str:
        """Returns the figures as a row of a Markdown table."""

        def total(name: str) -> int:
            return sum(score.counts[name] for score in self.scores)

        delays_ms = [1000 * delay_s for score in self.scores for delay_s in score.delays_s]
        middle_ms, most_ms = np.quantile(delays_ms or [math.nan], [0.5, 0.95])
        cells = [
            title,
            f"{total('right') / max(total('play'), 1):.1%} of {total('play')}",
            str(total("false buzzes")),
            f"{total('winner')} of {total('deals')}",
            f"{middle_ms:,.0f} ms, {most_ms:,.0f} ms",
            f"{median(sight.fps for sight in self.sights) if self.sights else FPS:.0f}",
            f"{np.mean([sight.slow for sight in self.sights]):.0%}" if self.sights else "",
        ]
        return f"| {' | '.join(cells)} |"


@contextmanager
def _table(scenario: Scenario) -> Iterator[str]:
    """Runs a table with that scenario's rules, and yields its address."""
    rules = ["--cards-each", str(scenario.rules.cards_each)]
    with TemporaryDirectory() as folder:
        settings = Path(folder, "settings.toml")
        settings.write_text("[serial]\nport = 'off'")
        command = [sys.executable, "-m", "speedref", "run", "--camera", "phone", "--port", "0", "--data", folder]
        with subprocess.Popen([*command, "--settings", settings, *rules], stderr=subprocess.PIPE, text=True) as table:
            try:
                yield next(found[0] for line in table.stderr or () if (found := re.search(r"http://[^/]+", line)))
            finally:
                table.terminate()


def _through(link: Link, scenario: Scenario, film: Path, frames: int) -> tuple[Heard, Showing]:
    heard = Heard()
    with _table(scenario) as url, connect(f"ws{url[4:]}/api/stream", proxy=None, open_timeout=60) as stream:
        next(message for message in stream if json.loads(message)["type"] == "sight")
        threading.Thread(target=heard.listen, args=(stream,), daemon=True).start()
        scanned = httpx.URL(httpx.post(f"{url}/api/camera/link", trust_env=False, timeout=60).json()["link"])
        with slow_link(scanned.port or 0, megabits_a_second=link.megabits_a_second, delay_ms=link.delay_ms) as port:
            return heard, show_film(str(scanned.copy_with(host="127.0.0.1", port=port)), film, frames)


def _in_film_time(heard: Heard, showing: Showing, truth: Sequence[Finding]) -> list[Call]:
    """Returns the table's calls in the film's times.

    A table counts from its first flip, so its plays are lined up with the true ones to find when that was.
    """
    landed = {true.card: showing.on_the_wall(true.t) for true in truth if true.event is Event.PLAY}
    origins = [
        landed[call.card] - call.t for _, call in heard.calls if call.event is Event.PLAY and call.card in landed
    ]
    origin = median(origins or [0])
    return [replace(call, t=showing.in_film(origin + call.t), decided=showing.in_film(at)) for at, call in heard.calls]


def _judged_and_copied(scenario: Scenario, cache: Path, copy: Path, seconds: float) -> tuple[list[Call], int]:
    """The calls of `judge`, and how many frames the copy for Chromium's camera has."""
    pipeline = RecordingPipeline(scenario.rules, infer_seats=True)
    calls = []
    with Video(scenario.filmed(cache)) as video, copy.open("wb") as file:
        film = CameraFilm(file)
        for frame in takewhile(lambda frame: frame.t < seconds, video):
            calls += pipeline.watch(frame)
            film.write(frame.image)
        film.finish()
    return calls, film.frames


def _scored_until(end_s: float, calls: Sequence[Call], truth: Sequence[Finding]) -> Score:
    late = {call.id for call in calls if call.t >= end_s}
    early = [replace(call, replaces=None) if call.replaces in late else call for call in calls if call.id not in late]
    return scored(early, [true for true in truth if true.t < end_s])


def main(
    deals: Annotated[int, typer.Option(help="How many deals for two.")] = 4,
    seconds: Annotated[float, typer.Option(help="Cut each film short after so long.")] = math.inf,
    link: Annotated[list[str] | None, typer.Option(help="MBIT:MS, or MBIT:MS:DEALS for the shortest few.")] = None,
    cache: Path = Path(".work"),
) -> None:
    """Prints how the deals are called by `judge`, and through a phone over each link."""
    cv2.setNumThreads(1)
    prepare_decks(cache)
    suitable = [one for one in scenarios(8 * deals) if (one.rules.piles, one.deals, one.look.fps) == (2, 1, FPS)]
    chosen = sorted(((one, one.truth()) for one in suitable[:deals]), key=lambda pair: pair[1][-1].t)
    judge = RouteFigures()
    routes = {Link.parse(text): RouteFigures() for text in link or USUAL_LINKS}
    end_s = seconds - UNSCORED_S
    with TemporaryDirectory() as folder:
        film = Path(folder, "deal.y4m")
        for number, (scenario, truth) in enumerate(chosen, 1):
            calls, frames = _judged_and_copied(scenario, cache, film, seconds)
            judge.scores.append(_scored_until(end_s, calls, truth))
            print(RouteFigures(judge.scores[-1:]).row(f"Deal {number}: judge"), file=sys.stderr)
            for route in (route for route in routes if number <= route.deals):
                heard, showing = _through(route, scenario, film, frames)
                score = _scored_until(end_s, _in_film_time(heard, showing, truth), truth)
                sights = [sight for at, sight in heard.sights if showing.on_the_wall(0) < at < showing.wall_s[-1]]
                routes[route].scores.append(score)
                routes[route].sights += sights
                print(RouteFigures([score], sights).row(f"Deal {number}: {route}"), file=sys.stderr)
    print(f"| {' | '.join(COLUMNS)} |", "|---" * len(COLUMNS) + "|", judge.row("`judge` on the same films"), sep="\n")
    for route, figures in routes.items():
        print(figures.row(str(route)))
    print("\nTargets: at 8 Mbit/s, within 2 points of judge and at most 150 ms more delay; at 3, no false buzz.")


if __name__ == "__main__":
    typer.run(main)
