"""Which calls have a replay, and how one is cut from its deal's film."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from referee.deal.calls import Call, Event, Ruling
from referee.deal.ledger import Ledger
from referee.deal.races import is_race, rival_of
from speedref.matchlog.films.film import FILM_SIZE, Film
from speedref.matchlog.records import Moment, Replay
from vision.media.h264 import as_mp4, between
from vision.places import PilePlaces

BEFORE_S = 1.0
"""How long before its call a replay starts, which is enough to see the hands set off."""
AFTER_S = 0.6
"""How long after its call a replay ends, which is enough for the second card of a race."""
AROUND_A_PILE = 1.35
"""How far a replay looks to each side of the pile, in card lengths."""
Focus = tuple[float, float, float, float]
"""The left, top, width and height of the part that matters, as shares of the picture."""
WHOLE_PICTURE: Focus = (0.0, 0.0, 1.0, 1.0)
_MOMENTS = {Ruling.ILLEGAL: Moment.FOUL, Ruling.UNSURE: Moment.DOUBT, Event.WIN: Moment.FINISH}

T = TypeVar("T")


def moment_of(call: Call) -> Moment | None:
    """Returns why a call has a replay of its own: it is a race, a foul, a doubt or a win."""
    return Moment.RACE if is_race(call) else _MOMENTS.get(call.ruling or call.event)


def shared(own: Mapping[int, T], ledger: Ledger) -> dict[int, T]:
    """Returns each call's replay, by its id, given those that have their `own`.

    A call with none of its own has that of the call which it replaces, or of the card which it raced.
    """
    found = dict(own)
    for call in ledger.made.values():
        if call.replaces in found:
            found.setdefault(call.id, found[call.replaces])
    stood = ledger.standing()
    for call in stood:
        if is_race(call) and (rival := rival_of(call, stood)) and rival.id in found:
            found.setdefault(call.id, found[rival.id])
    return found


def cut_replay(film: Film, call: Call) -> Replay | None:
    """Returns a call's own replay, or None if it has none or the film has yet to get that far."""
    moment = moment_of(call)
    frames = between(film.frames, call.t - BEFORE_S, call.t + AFTER_S)
    more_to_come = film.until is not None and film.frames[-1].t < call.t + AFTER_S
    if moment is None or more_to_come or not frames:
        return None
    times = tuple(frame.t for frame in frames)
    focus = focus_on(film.nearest(call.t).piles, call.pile)
    video = as_mp4(frames, FILM_SIZE)
    return Replay(match=film.match, call=call.id, moment=moment, times=times, focus=focus, video=video)


def focus_on(piles: PilePlaces | None, pile: int | None, around: float = AROUND_A_PILE) -> Focus:
    """Returns the square of a film that reaches so many card lengths from a pile, or all of it if that is not known."""
    if piles is None or (middle := piles.middle_of(pile)) is None:
        return WHOLE_PICTURE
    side_px = min(2 * around * piles.card * FILM_SIZE[0], *FILM_SIZE)
    sides = side_px / np.array(FILM_SIZE)
    left, top = np.clip(middle - sides / 2, 0, 1 - sides)
    return float(left), float(top), float(sides[0]), float(sides[1])
