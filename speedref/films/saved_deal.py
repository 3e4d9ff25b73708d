"""Save this deal: a deal's film with the names, the counts and the calls drawn on, as one MP4 for a phone."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

from speedref.films.overlay import Overlay
from speedref.films.stills import undamaged
from speedref.matchlog.figures.summaries import DealDetail, SeatSummary
from speedref.matchlog.films.film import GAP_S, Film
from vision.frame import Frame
from vision.geometry import Image
from vision.media.h264 import decoded
from vision.media.video import Recorder

FPS = 30
"""Its frame rate, which is even, since messaging programs handle a varying one badly."""
QUALITY = 25
"""x264's rate factor. The film has been compressed once already, so a lower one keeps nothing more."""
GAP_SHOWN_S = 0.5
"""What is left of a pause or any other gap."""
RESULT_SHOWN_S = 2.0
"""A film that ends sooner after its last call is held on its last picture, so that the result can be read."""


def save_deal(film: Film, deal: DealDetail, seats: Sequence[SeatSummary], path: Path) -> None:
    """Writes the film with the calls as they stand in `deal`. Raises `FileError` or `LogError`."""
    computer = next((one.seat for one in seats if one.computer), None)
    overlay = Overlay({one.seat: one.name for one in seats}, computer)
    calls = sorted(deal.calls, key=lambda call: call.t)
    last_call_at = max((call.t for call in calls if film.extent.shows(call.t)), default=film.extent.starts_at)
    ends_at = max(film.extent.ends_at, last_call_at + RESULT_SHOWN_S)
    with Recorder(path, fps=FPS, quality=QUALITY, fast_start=True) as recorder:
        for number, (t, image) in enumerate(_evenly(film, ends_at)):
            made = calls[: bisect_right(calls, t, key=lambda call: call.t)]
            overlay.draw(image, t, made, made[-1].cards_left if made else deal.dealt, film.nearest(t).piles)
            recorder.write(Frame(image, number / FPS))


def _evenly(film: Film, ends_at: float) -> Iterator[tuple[float, Image]]:
    """Yields a time and a fresh copy of its picture for each frame of the saved deal. Gaps are cut short."""
    times = [frame.t for frame in film.frames]
    t = times[0]
    with undamaged():
        for picture, shown_at, next_at in zip(decoded(film.frames), times, [*times[1:], None], strict=False):
            is_before_gap = next_at is not None and next_at - shown_at > GAP_S
            if next_at is None:
                shown_until = ends_at
            else:
                shown_until = shown_at + GAP_SHOWN_S if is_before_gap else (shown_at + next_at) / 2
            image = None
            while t <= shown_until:
                image = picture.to_ndarray(format="bgr24") if image is None else image
                yield t, image.copy()
                t += 1 / FPS
            if next_at is not None and is_before_gap:
                t = next_at
