"""Sending a recording to be refereed."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, create_model, field_validator

from referee.rules import HOUSE_RULES, USUAL_SEATS, Rules, RulesError
from speedref.dashboard.queries import A_FILE_AS_BODY, Instant
from speedref.dashboard.site import SiteDep
from speedref.dashboard.uploads import UploadJob, UploadState
from speedref.matchlog.edits.housekeeping import LONGEST_TITLE
from speedref.matchlog.spelling import tidy
from speedref.protocol.messages import Data

router = APIRouter(prefix="/api/recordings", tags=["recordings"])


class AboutRecording(Data):
    """What the sender says of a recording."""

    name: str = Field("", max_length=255)
    """The file's name, which becomes the match's title."""
    filmed: Instant | None = None
    """Without it, or if it is no date, now."""
    players: int = Field(2, ge=2, le=len(USUAL_SEATS))
    cards_each: int = 20
    best_of: int | None = Field(None, ge=1, le=99)
    """The deals in a match. With neither this nor `points` it is 3, or 1 if the recording has only one won deal."""
    points: int | None = Field(None, ge=1, le=999)
    """A match is played to this many points instead."""
    deck: Literal["auto", "english", "german", "french", "dutch"] = "auto"
    fps: float | None = Field(None, ge=1, le=1000)
    """The rate at which it was really filmed, for slow motion."""

    @field_validator("filmed", mode="wrap")
    @classmethod
    def _if_a_date(cls, given: object, read: ValidatorFunctionWrapHandler) -> Any:
        """The date, or None. A browser passes on the file's own date, and a bad one is not worth the video."""
        with suppress(ValidationError):
            return read(given)
        return None


class UploadId(Data):
    """What to ask for to follow an upload."""

    id: str


if TYPE_CHECKING:
    RecordingOptions = AboutRecording
else:
    _rule_fields: dict[str, Any] = {name: (field.annotation, field) for name, field in HOUSE_RULES.items()}
    RecordingOptions = create_model("RecordingOptions", __base__=AboutRecording, **_rule_fields)


@router.post("", status_code=202, openapi_extra=A_FILE_AS_BODY)
async def upload(request: Request, site: SiteDep, about: Annotated[RecordingOptions, Query()]) -> UploadId:
    """Takes a video as the body. One that is in the log already gives the same matches, whatever its rules."""
    stated = request.headers.get("content-length", "")
    if about.best_of and about.points:
        raise HTTPException(400, "best_of and points are two kinds of match: give one of them")
    length_chosen = bool(about.best_of or about.points)
    try:
        rule_options = about.model_dump(include=set(Rules.model_fields), exclude_none=True)
        rules = Rules(seats=USUAL_SEATS[: about.players], **rule_options)
        name = tidy(about.name, LONGEST_TITLE)
        filmed = about.filmed or datetime.now(UTC)
        job = UploadJob(
            name=name, filmed=filmed, rules=rules, deck=about.deck, fps=about.fps, length_chosen=length_chosen
        )
        id = await site.uploads.take(request.stream(), int(stated) if stated.isdecimal() else 0, job)
    except RulesError as error:
        raise HTTPException(400, str(error)) from None
    return UploadId(id=id)


@router.get("/{id}")
def state(id: str, site: SiteDep) -> UploadState:
    """Says how far a recording has got. That is remembered until speedref stops."""
    return site.uploads.state(id)


@router.delete("/{id}", status_code=204)
def cancel(id: str, site: SiteDep) -> None:
    """Stops judging a recording. It then ends as `failed`, unless its matches had reached the log."""
    site.uploads.cancel(id)
