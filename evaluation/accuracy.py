"""`make evaluate`: referees filmed deals, then many more as noisy sightings, and prints the figures."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import Annotated

import cv2
import typer

from evaluation.deals import Scenario, scenarios
from evaluation.noisy import Noise, refereed, sightings
from evaluation.scoring import Score, scored
from evaluation.stages import StageLog
from models.training.debian_decks import HELD_OUT, MissingArt, debian_artwork
from referee.deal.calls import Event, Finding
from referee.deal.inputs import Slap
from referee.rules import USUAL_SEATS
from speedref.pipeline import RecordingPipeline
from vision.media.video import Video


def prepare_decks(cache: Path) -> None:
    """Before the processes start, which would all draw them at once."""
    try:
        for name in HELD_OUT:
            debian_artwork(name, cache)
    except MissingArt as error:
        raise SystemExit(str(error)) from None


def judged_from_film(scenario: Scenario, cache: Path, every: int = 1) -> Score:
    """From one frame in `every`."""
    cv2.setNumThreads(1)
    # As `speedref judge` with no --seats: it must work out for itself where two players sit.
    pipeline = RecordingPipeline(
        scenario.rules.changed(seats=USUAL_SEATS[: len(scenario.rules.seats)]), infer_seats=True
    )
    calls, stages = [], StageLog()
    with Video(scenario.filmed(cache)) as video:
        for frame in islice(video, 0, None, every):
            calls += pipeline.watch(frame)
            stages.note(pipeline.tracker.seen, pipeline.tracker.follower)
    told = [item for _, items in pipeline.referee.record for item in items]
    score = scored(
        calls, scenario.truth(), [Finding(Event.SLAP, i.t, seat=i.seat) for i in told if isinstance(i, Slap)]
    )
    for play in score.lost:
        score.counts[stage := stages.lost_by(play)] += 1
        score.mistakes.append(f"{play.t:.2f} {play.card} was lost in {stage}")
    return score


def judged_from_sightings(scenario: Scenario) -> Score:
    truth = scenario.truth()
    calls = refereed(scenario.rules, list(sightings(truth, Noise(), Random(scenario.number))))
    return scored(calls, [true for true in truth if true.event is not Event.SLAP])


def _print(title: str, total: Score) -> None:
    print(f"\n{title}", *(f"  {name:13}{figure}" for name, figure in total.figures().items()), sep="\n", flush=True)


def main(
    deals: int = 30,
    noisy_deals: int = 1000,
    cache: Path = Path(".work"),
    verbose: Annotated[bool, typer.Option(help="List every mistake.")] = False,
) -> None:
    prepare_decks(cache)
    with ProcessPoolExecutor() as pool:
        filmed, total, groups = scenarios(deals), Score(), defaultdict[str, Score](Score)
        for scenario, score in zip(filmed, pool.map(partial(judged_from_film, cache=cache), filmed), strict=True):
            total.add(score)
            groups["two players" if scenario.rules.piles == 2 else "three or four players"].add(score)
            figures = score.figures()
            print(f"{scenario.number:3}: right {figures['right']}, winner {figures['winner']}", flush=True)
            for mistake in score.mistakes if verbose else ():
                print(f"       {mistake}")
        _print(f"{deals} filmed deals", total)
        for name, group in groups.items():
            _print(f"of those, {name}", group)
        singles, total = [replace(s, deals=1) for s in scenarios(2 * noisy_deals)[:noisy_deals]], Score()
        for score in pool.map(judged_from_sightings, singles, chunksize=10):
            total.add(score)
        _print(f"{noisy_deals} deals as noisy sightings", total)


if __name__ == "__main__":
    typer.run(main)
