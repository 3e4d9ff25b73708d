"""The `[practice]` table of the settings file."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

from referee.computer import Level


class Display(StrEnum):
    PROJECTOR = "projector"
    SCREEN = "screen"


class PracticeSettings(BaseModel):
    """The game against a projected computer hand."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    level: Level = Level.MEDIUM
    """How well the computer plays: easy, medium, hard, expert, or adaptive to keep deals close."""
    display: Display = Display.PROJECTOR
    """What shows the computer's cards: a projector aimed at the table, or a screen beside the piles."""
    light: float = Field(default=0.0, ge=0, le=1)
    """How brightly the projector lights the piles in a dim room, from 0 for not at all to 1."""
