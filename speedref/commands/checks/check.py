"""What a check finds."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial


class CheckState(StrEnum):
    """How a check came out. Its value begins the printed line."""

    OK = "ok"
    ABSENT = "absent"
    """An optional part that is not there, which is no failure."""
    WRONG = "WRONG"


@dataclass(frozen=True)
class Check:
    """One line of the doctor's report."""

    verdict: CheckState
    subject: str
    text: str
    """For a fault, its cause and its fix."""

    def __str__(self) -> str:
        return f"{self.verdict:6}  {self.subject:9} {self.text}"


ok = partial(Check, CheckState.OK)
absent = partial(Check, CheckState.ABSENT)
wrong = partial(Check, CheckState.WRONG)
