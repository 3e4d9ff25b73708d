"""The deal that the benchmarks time: quick players whose arms cross, which is when a frame costs most."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from referee.rules import Rules
from speedref.simulator.filming.film import Film
from speedref.simulator.filming.look import Look
from speedref.simulator.players.grips import Grip
from speedref.simulator.players.manners import Manners
from speedref.simulator.players.simulated_table import SimulatedTable
from speedref.simulator.players.stage import Arrangement
from vision.frame import Frame
from vision.media.video import Recorder

CROSSING_PLAYERS = Manners(
    luck=0.6,
    reaction_s=0.4,
    reach_s=0.32,
    scatter=0.03,
    lean=6,
    fan_gap=0.9,
    grip=Grip.SIDE,
    throws=0,
    waits=0.4,
    joins=0.85,
    crosses=0.9,
)
"""They set off together, each for the far pile, and seldom stall. Their own cards are in view."""
CLOSE_PILES = Arrangement(spread=0.85, spares_out=-0.15, stock_gap=0.6)
"""A hand at one pile disturbs the other too."""
CARD_PX = 140
"""The length of a card in the picture, as the manual advises."""
SEED = 4
"""It gives 36 plays in the 30 s after the opening, with no stall."""
OPENING_S = 3
"""Until then the piles are found and the first cards are turned up, which is not play."""
QUALITY = 26
"""The H.264 rate factor of the recording: about that of a webcam."""


def fast_deal(fps: float, seconds: float) -> Iterator[Frame]:
    """Yields the first so many seconds of the deal, at 720p."""
    table = SimulatedTable(Rules(), seed=SEED, manners=CROSSING_PLAYERS, layout=CLOSE_PILES)
    film = Film(table, Look(fps=fps, card_px=CARD_PX, jointed=True), seed=SEED)
    return takewhile(lambda frame: frame.t < seconds, film)


def record_fast_deal(path: Path, fps: float, seconds: float) -> None:
    """Writes those frames as a video."""
    with Recorder(path, fps=fps, quality=QUALITY) as recorder:
        for frame in fast_deal(fps, seconds):
            recorder.write(frame)
