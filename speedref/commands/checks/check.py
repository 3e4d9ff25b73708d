"""What a check finds."""

from dataclasses import dataclass
from enum import StrEnum


class CheckState(StrEnum):
    OK = "ok"
    ABSENT = "absent"
    """An optional part that is not there, which is no failure."""
    WRONG = "WRONG"


@dataclass(frozen=True)
class Check:
    subject: str
    verdict: CheckState
    text: str
    """For a fault, its cause and its fix."""

    def __str__(self) -> str:
        return f"{self.verdict:6}  {self.subject:9} {self.text}"
