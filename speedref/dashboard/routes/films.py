"""Each deal's film, the picture of each play, and how much film is kept."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import FileResponse
from pydantic import Field

from referee.deal.calls import Call, Id
from speedref.dashboard.queries import LogDep, Number
from speedref.dashboard.site import Site, SiteDep
from speedref.films.saved_deal import save_deal
from speedref.films.schedule import AFTER_WIN_S
from speedref.films.stills import still_of
from speedref.matchlog.errors import NotInLog, Refused
from speedref.matchlog.figures.match_detail import match_detail
from speedref.matchlog.figures.summaries import FilmSummary
from speedref.matchlog.films.film import FILM_SIZE, DealKey, Film
from speedref.matchlog.films.filmed_calls import find_call, find_deal
from speedref.matchlog.films.store import NOT_KEPT, FilmStore
from speedref.matchlog.store.database import NoRoom, explained
from speedref.protocol.messages import Data
from speedref.protocol.orders import Order
from vision.media.files import FileError

router = APIRouter(prefix="/api", tags=["films"])

CATCHING_UP_S = 2.0
"""How long a request waits for the log or the encoder to get as far as a call that has just been made."""
FINISHING_S = AFTER_WIN_S + 2 * CATCHING_UP_S
"""How long it waits for the film of a deal that has just ended."""
MOST_SAVING = 2
"""How many deals may be drawn at once: one for each player. Each takes a core."""
_DEAL = "/matches/{id}/deals/{n}"
_AN_MP4: dict[int | str, dict[str, object]] = {200: {"content": {"video/mp4": {}}}}
_saving = threading.BoundedSemaphore(MOST_SAVING)


class FilmDetail(FilmSummary):
    """A kept film, frame by frame."""

    bytes: int
    width: int
    height: int
    fps: float
    """Its usual frames a second. A still table has fewer."""
    times: list[float]
    """Of each frame, in the video's own seconds."""
    gaps: list[Annotated[list[float], Field(min_length=2, max_length=2)]]
    """From when to when the picture stands still because nothing was filmed, in the video's own seconds."""


class Star(Order):
    """Whether a film is to stay when newer ones need its room."""

    starred: bool


class FilmKeeping(Data):
    """Whether film is kept, and how much there is."""

    keep: bool
    can_keep: bool
    """False if the settings leave no room for film, so that it cannot be switched on here."""
    budget_bytes: int
    used_bytes: int
    films: int
    starred: int


class KeepFilm(Order):
    """Whether to keep the film of each deal from now on."""

    keep: bool


def _kept_deal(id: str, n: Number, log: LogDep) -> DealKey:
    """Returns a deal whose film is kept. It waits for one that has just ended."""
    with log.reading() as connection:
        key = find_deal(connection, id, n)
    recent = log.films.recent
    if log.films.keeping and (film := recent.get(key)):
        if film.until is None or film.until - film.frames[-1].t < FINISHING_S:
            recent.wait_for(lambda: recent.is_settled(key), FINISHING_S)
        if not (recent.is_settled(key) or log.films.label(key)):
            raise NotInLog("that deal is still being filmed: ask again when it is over")
    if log.films.label(key) is None:
        raise NotInLog(NOT_KEPT)
    return key


KeptDeal = Annotated[DealKey, Depends(_kept_deal)]


def _read(films: FilmStore, key: DealKey) -> Film:
    if (film := films.read(key)) is None:
        raise NotInLog("that deal's film is damaged, but its calls are safe in the log")
    return film


@router.get(f"{_DEAL}/film.mp4", response_class=FileResponse, responses=_AN_MP4)
def video(deal: KeptDeal, log: LogDep) -> FileResponse:
    """Gives the film of a deal, from 1, in H.264. It honours `Range`. A call is at its `t` less `starts_at`."""
    return FileResponse(log.films.video(deal), media_type="video/mp4", headers={"Cache-Control": "private, no-cache"})


@router.get(f"{_DEAL}/film")
def describe(deal: KeptDeal, log: LogDep) -> FilmDetail:
    """Gives the time of each frame of a deal's film."""
    film = _read(log.films, deal)
    label = log.films.label(deal)
    starts_at = film.extent.starts_at
    times = [round(frame.t - starts_at, 3) for frame in film.frames]
    steps = [later - earlier for earlier, later in pairwise(times)]
    with explained(log.films.folder):
        size = log.films.video(deal).stat().st_size
    return FilmDetail(
        starts_at=starts_at,
        seconds=film.extent.seconds,
        starred=bool(label and label.starred),
        filming=not log.films.recent.is_settled(deal),
        bytes=size,
        width=FILM_SIZE[0],
        height=FILM_SIZE[1],
        fps=round(1 / median(steps)) if steps else 0,
        times=times,
        gaps=[[round(start - starts_at, 3), round(end - starts_at, 3)] for start, end in film.extent.gaps],
    )


@router.patch(f"{_DEAL}/film")
def star(deal: KeptDeal, order: Star, log: LogDep) -> FilmDetail:
    """Stars a deal's film, or takes its star off."""
    log.films.star(deal, starred=order.starred)
    return describe(deal, log)


@router.delete(f"{_DEAL}/film", status_code=204)
def delete(deal: KeptDeal, log: LogDep) -> None:
    """Deletes a deal's film, and with it its pictures and replays. The calls stay."""
    log.films.delete(*deal)


@router.get(f"{_DEAL}/saved.mp4", response_class=Response, responses=_AN_MP4)
def saved(id: str, n: Number, deal: KeptDeal, log: LogDep) -> Response:
    """Gives a deal's film with the names, the counts and the calls as they now stand drawn on it. It takes a while."""
    with log.reading() as connection:
        detail = match_detail(connection, log.replay_store, id)
    if (calls := next((one for one in detail.deals if one.number == n), None)) is None:
        raise NotInLog("all of that deal's calls have been withdrawn")
    with _turn_to_save(), explained(log.films.folder), TemporaryDirectory(prefix="speedref-") as folder:
        path = Path(folder, "deal.mp4")
        try:
            save_deal(_read(log.films, deal), calls, detail.match.seats, path)
        except FileError as error:
            raise NoRoom(f"the video {error.cause}: free some space on the referee's disk") from None
        content = path.read_bytes()
    name = f"speedref-{detail.match.started.astimezone():%Y%m%d-%H%M}-deal-{n}.mp4"
    return Response(content, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, "video/mp4")


@contextmanager
def _turn_to_save() -> Iterator[None]:
    if not _saving.acquire(blocking=False):
        raise Refused("other deals are being saved just now: try again in a moment")
    try:
        yield
    finally:
        _saving.release()


@router.get(
    "/matches/{id}/calls/{call}/still.jpg",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}, 204: {"description": "With `or_empty`, there is no picture"}},
)
def still(
    id: str,
    call: Id,
    site: SiteDep,
    or_empty: Annotated[bool, Query(description="Answer 204, and not 404, if there is no picture.")] = False,
) -> Response:
    """Gives a picture of that call's card arriving. After a merge, `id` is its deal's `match`."""
    try:
        picture = _picture_of(site, id, call)
    except NotInLog:
        if not or_empty:
            raise
        return Response(status_code=204)
    return Response(picture, 200, {"Cache-Control": "private, max-age=600"}, "image/jpeg")


def _picture_of(site: Site, match_id: str, call_id: int) -> bytes:
    """Returns a call's picture, or raises `NotInLog`. The Live page asks before the log and the film have the call."""
    films = site.log.films

    def logged() -> tuple[DealKey, Call]:
        with site.log.reading() as connection:
            return find_call(connection, match_id, call_id)

    try:
        key, call = logged()
    except NotInLog:
        site.log_writer.flush(CATCHING_UP_S)
        key, call = logged()

    def has_got_there() -> bool:
        film = films.recent.get(key)
        return film is None or film.until is None or film.frames[-1].t >= call.t

    films.recent.wait_for(has_got_there, CATCHING_UP_S)
    film = films.find(key)
    if film is None or not film.extent.shows(call.t):
        raise NotInLog("that call has no picture: it was not filmed, or its film is no longer kept")
    return still_of(film, call)


@router.get("/films")
def keeping(log: LogDep) -> FilmKeeping:
    """Says whether film is kept, and how much of its budget is used."""
    kept = log.films.kept()
    return FilmKeeping(
        keep=log.films.keeping,
        can_keep=log.films.budget_bytes > 0,
        budget_bytes=round(log.films.budget_bytes),
        used_bytes=sum(film.size for film in kept),
        films=len(kept),
        starred=sum(film.starred for film in kept),
    )


@router.patch("/films")
def switch(order: KeepFilm, log: LogDep) -> FilmKeeping:
    """Starts or stops keeping film, also after a restart. The films that are kept already stay."""
    log.films.switch(keep=order.keep)
    return keeping(log)


@router.delete("/films")
def delete_all(log: LogDep) -> FilmKeeping:
    """Deletes every film, starred or not, and every stored replay. The calls stay."""
    log.films.delete()
    with log.writing() as connection:
        log.replay_store.remove_stored(connection)
    return keeping(log)
