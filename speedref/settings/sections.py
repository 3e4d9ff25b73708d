"""Every setting, by section, with its default. `loading.py` reads them."""

import os
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import platformdirs
import pydantic_settings
from pydantic import BaseModel, ConfigDict, Field, HttpUrl, TypeAdapter, field_validator

from hardware.wiring import SerialSettings, Wiring
from referee.errors import UserError
from referee.opponent.computer import Level
from speedref.protocol.match_setup import Name, Setup
from vision.cameras.camera_settings import CameraSettings
from vision.detect.lettering import Lettering

if TYPE_CHECKING:
    from speedref.matchlog.log import MatchLog
    from speedref.matchlog.wall_clock import WallClock

PREFIX = "SPEEDREF_"
"""How the names of the environment variables begin."""
_TABLE = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class SettingsError(UserError):
    """A setting that cannot be used. Its one line names where it came from, the cause and the fix."""


class GameSettings(Setup):
    """The match that is played until somebody sets up another on the dashboard."""

    deck: Lettering = Lettering.AUTO
    """The letters on the courts: "auto", "english", "german", "french" or "dutch"."""


class Display(StrEnum):
    """What shows the computer's cards in the projected game."""

    PROJECTOR = "projector"
    SCREEN = "screen"


class PracticeSettings(BaseModel):
    """The game against a projected computer hand."""

    model_config = _TABLE

    level: Level = Level.MEDIUM
    """How well the computer plays: easy, medium, hard, expert, or adaptive to keep deals close."""
    display: Display = Display.PROJECTOR
    """What shows the computer's cards: a projector aimed at the table, or a screen beside the piles."""
    light: float = Field(default=0.0, ge=0, le=1)
    """How brightly the projector lights the piles in a dim room, from 0 for not at all to 1."""


class WebSettings(BaseModel):
    """The dashboard."""

    model_config = _TABLE

    host: str = Field("127.0.0.1", min_length=1)
    """The address to listen on. "0.0.0.0" lets phones on the home network in, once they are paired."""
    port: int = Field(8052, ge=0, le=65535)
    """The port. 0 takes any that is free."""
    https_port: int = Field(0, ge=0, le=65535)
    """The port by which a phone is the camera. 0 takes the one after `port`, or any that is free."""
    host_names: list[str] = []
    """Other names that lead to this machine, such as ["speed.home"]. Its own name and its addresses always work."""
    open: bool = True
    """Whether to open a browser, when started from a terminal on a desktop."""
    poweroff: bool = False
    """Whether the dashboard may shut this machine down."""
    # Its path is often a secret, so it is kept out of the repr.
    webhook: str = Field("", repr=False)
    """An http or https address that is sent each foul, win and match, as JSON."""

    @field_validator("webhook")
    @classmethod
    def _an_address(cls, text: str) -> str:
        url = text and TypeAdapter(HttpUrl).validate_python(text)
        if url and url.username:
            raise ValueError("it cannot hold a name or a password: use an address with a token in its path")
        return str(url)


class LogSettings(BaseModel):
    """The match log."""

    model_config = _TABLE

    data: str = ""
    """Its folder. With none, the platform's folder for application data."""
    film_budget_mb: int = Field(2000, ge=0, le=1_000_000)
    """The space for the deals' films, of which the oldest go first unless they are starred. 0 keeps no video."""
    replay_budget_mb: int = Field(500, ge=0, le=1_000_000)
    """The space for replays that have no film here, as at a club. The oldest go first. 0 keeps no video."""
    database: str = Field("", repr=False)
    """A postgresql:// address, to keep the log there in place of SQLite. Films and replays stay in the folder."""

    def opened(self, clock: "WallClock | None" = None) -> "MatchLog":
        """Opens the match log that these settings name."""
        from speedref.matchlog.log import MatchLog  # Here, so that most commands start without SQLAlchemy.

        return MatchLog(
            self.folder,
            replay_budget_mb=self.replay_budget_mb,
            film_budget_mb=self.film_budget_mb if self.replay_budget_mb else 0,
            database=self.database,
            clock=clock,
        )

    @property
    def folder(self) -> Path:
        """The data folder, as an absolute path."""
        return Path(os.path.expanduser(self.data) or platformdirs.user_data_path("speedref", False)).absolute()


class ClubSettings(BaseModel):
    """The `speedref serve` that this table sends its matches to."""

    model_config = _TABLE

    url: str = ""
    """Its address, such as "http://192.168.1.20:8052". With none, the table has no club."""
    code: str = Field("", max_length=20, repr=False, coerce_numbers_to_str=True)
    """What `speedref pair --role table` prints there. It is needed only once."""
    table: Name = ""
    """What the club's page calls this table. With none, this machine's name."""

    @field_validator("url")
    @classmethod
    def _a_server(cls, text: str) -> str:
        """Returns the club's bare address. Any page of the club's, as copied from a browser, will do."""
        if not text:
            return text
        url = TypeAdapter(HttpUrl).validate_python(text if "://" in text else f"http://{text}")
        if url.username:
            raise ValueError("it cannot hold a name or a password: a table pairs with a code")
        return f"{url.scheme}://{url.host}:{url.port}"


class Settings(pydantic_settings.BaseSettings):
    """All the sections."""

    model_config = pydantic_settings.SettingsConfigDict(
        frozen=True, extra="forbid", env_prefix=PREFIX, env_nested_delimiter="__", env_ignore_empty=True
    )

    game: GameSettings = GameSettings()
    camera: CameraSettings = CameraSettings()
    pins: Wiring = Wiring()
    serial: SerialSettings = SerialSettings()
    practice: PracticeSettings = PracticeSettings()
    web: WebSettings = WebSettings()
    log: LogSettings = LogSettings()
    club: ClubSettings = ClubSettings()

    def changed(self, table: str, **keys: object) -> Self:
        """A copy with other values for some keys of one section."""
        return self.model_copy(update={table: getattr(self, table).model_copy(update=keys)})

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> Any:
        """Uses the arguments alone. `load_settings` merges the sources, to say which is at fault."""
        return (sources["init_settings"],)


def tables() -> Iterator[tuple[str, BaseModel]]:
    """The name of each section, with its defaults."""
    return ((name, field.default) for name, field in Settings.model_fields.items())
