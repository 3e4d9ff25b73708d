import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import cv2
import typer

from referee.deal.calls import Event
from tests.soak.long_run import film_deals, soak

MISHAP_EVERY_S = 150
FLAT = 1.15
"""The most that anything may grow from the second quarter of the evening to the last."""


def main(minutes: int = 120):
    cv2.setNumThreads(1)
    began = time.monotonic()
    with TemporaryDirectory() as name:
        folder = Path(name)
        film_deals(folder / "deals.mp4", deals=3, cards_each=20)
        outcome = soak(folder, folder / "deals.mp4", seconds=minutes * 60, mishap_every_s=MISHAP_EVERY_S, progress=show)
    calls = [call for said in outcome.made.values() for call in said.values()]
    deals = sum(call.event is Event.DEAL for call in calls)
    print(f"{minutes} minutes of play in {(time.monotonic() - began) / 60:.1f}: {len(outcome.made)} matches,", end=" ")
    print(f"{deals} deals, {len(calls)} calls, {outcome.presses} presses; {dict(outcome.mishaps)}")
    sound = bool(calls) and outcome.logged == outcome.made
    print(f"the log {'equals' if sound else 'DIFFERS FROM'} the calls made; at most {outcome.held_back} entries waited")
    quarter = max(len(outcome.samples) // 4, 1)
    for name in outcome.samples[0]:
        early, late = (
            median(s[name] for s in part)
            for part in (outcome.samples[quarter : 2 * quarter], outcome.samples[-quarter:])
        )
        sound &= late <= FLAT * early
        print(f"{name:12} {early:7.1f} in the second quarter, {late:7.1f} in the last")
    sys.exit(not sound)


def show(sample):
    print(", ".join(f"{name} {value:.1f}" for name, value in sample.items()), flush=True)


typer.run(main)
