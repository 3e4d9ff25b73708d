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

from evaluation.deals import Scenario, fresh_scenarios, hard_scenarios, scenarios
from evaluation.noisy import Noise, refereed, sightings
from evaluation.scoring import Score, print_total, scored
from evaluation.stages import StageLog
from models.training.pictures.debian_decks import HELD_OUT, MissingArt, debian_artwork
from referee.deal.calls import Event, Finding
from referee.deal.inputs import Slap
from referee.rules import USUAL_SEATS
from speedref.refereeing.recording import RecordingPipeline
from vision.media.video import Video


def prepare_decks(cache: Path) -> None:
    """Draws the held-out decks into the cache, before the processes start, which would all draw them at once."""
    try:
        for name in HELD_OUT:
            debian_artwork(name, cache)
    except MissingArt as error:
        raise SystemExit(str(error)) from None


def judged_from_film(scenario: Scenario, cache: Path, every: int = 1) -> Score:
    """From one frame in `every`."""
    cv2.setNumThreads(1)
    # As `speedref judge` with no --seats: it must work out for itself where two players sit.
    seats = USUAL_SEATS[: len(scenario.rules.seats)]
    pipeline = RecordingPipeline(scenario.rules.changed(seats=seats), infer_seats=True)
    calls, stages = [], StageLog()
    with Video(scenario.filmed(cache)) as video:
        for frame in islice(video, 0, None, every):
            calls += pipeline.watch(frame)
            stages.note(pipeline.tracker.seen, pipeline.tracker.follower)
    told = [item for _, items in pipeline.referee.record for item in items]
    slaps = [Finding(Event.SLAP, item.t, seat=item.seat) for item in told if isinstance(item, Slap)]
    score = scored(calls, scenario.truth(), slaps)
    for play in score.lost:
        score.counts[stage := stages.lost_by(play)] += 1
        score.mistakes.append(f"{play.t:.2f} {play.card} was lost in {stage}")
    return score


def judged_from_sightings(scenario: Scenario) -> Score:
    truth = scenario.truth()
    calls = refereed(scenario.rules, sightings(truth, Noise(), Random(scenario.number)))
    return scored(calls, [true for true in truth if true.event is not Event.SLAP])


def main(
    deals: int = 30,
    noisy_deals: int = 1000,
    cache: Path = Path(".work"),
    fresh: Annotated[bool, typer.Option(help="Film the fresh deals in place of the usual ones.")] = False,
    hard: Annotated[bool, typer.Option(help="Film the hard deals in place of the usual ones.")] = False,
    verbose: Annotated[bool, typer.Option(help="List every mistake.")] = False,
) -> None:
    prepare_decks(cache)
    filmed = (fresh_scenarios() if fresh else []) + (hard_scenarios() if hard else []) or scenarios(deals)
    with ProcessPoolExecutor() as pool:
        scores, groups = [], defaultdict[str, list[Score]](list)
        for scenario, score in zip(filmed, pool.map(partial(judged_from_film, cache=cache), filmed), strict=True):
            scores.append(score)
            groups[scenario.group].append(score)
            figures = score.figures()
            print(f"{scenario.number:3}: right {figures['right']}, winner {figures['winner']}", flush=True)
            for mistake in score.mistakes if verbose else ():
                print(f"       {mistake}")
        print_total(f"{sum(scenario.deals for scenario in filmed)} filmed deals", scores)
        for name, group in groups.items():
            print_total(f"of those, {name}", group)
        if not noisy_deals:
            return
        singles = [replace(scenario, deals=1) for scenario in scenarios(2 * noisy_deals)[:noisy_deals]]
        print_total(f"{noisy_deals} deals as noisy sightings", pool.map(judged_from_sightings, singles, chunksize=10))


if __name__ == "__main__":
    typer.run(main)
