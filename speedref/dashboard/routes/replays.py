"""The replay of a call, and for a race its photo finish."""

from itertools import pairwise
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Response

from referee.deal.calls import LARGEST_ID, Call, Reason, Ruling
from referee.deal.ledger import Ledger
from referee.deal.races import is_race, margin_error_s, rival_of
from speedref.dashboard.site import SiteDep
from speedref.films.stills import replay_frames
from speedref.matchlog.films.filmed_calls import as_filmed, before_overruling
from speedref.matchlog.records import Moment, Replay
from speedref.protocol.messages import Data

router = APIRouter(prefix="/api/matches/{match}/replays/{call}", tags=["replays"])


class Race(Data):
    """Two cards that raced for one pile, in the order in which they landed."""

    first: Call
    second: Call
    margin_s: float
    error_s: float
    """The margin may be out by this much either way."""
    dead_heat: bool
    ruled_first: int | None = None
    """The `input` of the card that the players say was first. The times and the order above stay as filmed."""


class ReplayOut(Data):
    """What a replay shows."""

    moment: Moment
    call: Call
    """The call as it stands now."""
    times: list[float]
    """The time of each frame."""
    race: Race | None


class Readiness(Data):
    """Whether a replay can be shown yet."""

    ready: bool


CallId = Annotated[int, Path(ge=1, le=LARGEST_ID)]


def _replay(match: str, call: CallId, site: SiteDep) -> Replay:
    if (replay := site.log.replay(match, call)) is None:
        raise HTTPException(404, "that call has no replay: it is not ready yet, or its film is not kept")
    return replay


ReplayDep = Annotated[Replay, Depends(_replay)]


@router.get("/ready")
def ready(match: str, call: CallId, site: SiteDep) -> Readiness:
    """Says whether the call has its replay yet. It has within a second of the call."""
    return Readiness(ready=site.log.replay(match, call) is not None)


@router.get("")
def describe(replay: ReplayDep, site: SiteDep) -> ReplayOut:
    """The times of the frames, and for a race both cards and the margin. `call` is a call's `id`."""
    record = site.log.record(replay.match)
    ledger = Ledger(record.calls if record else ())
    if (call := ledger.corrected(replay.call)) is None:
        raise HTTPException(404, "that call is not in the log")
    raced = replay.moment is Moment.RACE or is_race(call)
    rival = rival_of(call, ledger.standing()) if raced else None
    race = _race(call, rival, ledger, replay) if rival else None
    return ReplayOut(moment=replay.moment, call=call.rounded(), times=list(replay.times), race=race)


def _race(call: Call, rival: Call, ledger: Ledger, replay: Replay) -> Race:
    """Returns the photo finish between two cards."""
    first, second = sorted((as_filmed(one, ledger) for one in (call, rival)), key=lambda one: one.t)
    ruled = [one for one in (call, rival) if one.reason is Reason.OVERRULED]
    winners = [one.input for one in (call, rival) if ruled and one.ruling is Ruling.LEGAL]
    frame_s = min((later - earlier for earlier, later in pairwise(replay.times)), default=0.0)
    return Race(
        first=first.rounded(),
        second=second.rounded(),
        margin_s=round(second.t - first.t, 3),
        error_s=round(margin_error_s(frame_s), 3),
        dead_heat=before_overruling(call, ledger).reason is Reason.DEAD_HEAT,
        ruled_first=winners[0] if len(winners) == 1 else None,
    )


@router.get("/frames/{number}.jpg", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def frame(replay: ReplayDep, number: Annotated[int, Path(ge=0)]) -> Response:
    """Gives one frame of the replay, cropped to the pile."""
    jpegs = replay_frames(replay)
    if number >= len(jpegs):
        raise HTTPException(404, f"this replay has {len(jpegs)} frames, from 0")
    return Response(jpegs[number], 200, {"Cache-Control": "private, max-age=3600"}, "image/jpeg")


@router.get("/video.mp4", response_class=Response, responses={200: {"content": {"video/mp4": {}}}})
def video(replay: ReplayDep) -> Response:
    """Gives the replay's whole picture, in H.264."""
    return Response(replay.video, media_type="video/mp4")
