"""One deal as a single file: its match's settings, sightings, presses and calls, and its video."""

import json
import zlib
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Self
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel

import speedref
from referee.deal.calls import Call
from referee.deal.referee import replay
from referee.rules import RulesError
from speedref.matchlog.forms import plain_keys
from speedref.matchlog.records import RECORD, Record
from vision.media.files import FileError, check_readable

FORMAT = 1
_LARGEST_BYTES = {"report.json": 10_000, "match.json": 20_000_000, "deal.mp4": 200_000_000}


class _About(BaseModel):
    format: int = FORMAT
    speedref: str
    deal: int
    video_starts_at: float


def is_report(path: Path) -> bool:
    check_readable(path)
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


@dataclass(frozen=True)
class Report:
    record: Record
    deal: int
    video: bytes
    video_starts_at: float
    """On the match's clock."""

    def calls(self) -> list[Call]:
        """What this version's referee makes of the same inputs."""
        calls = replay(self.record.header.rules, ((entry.now, entry.inputs) for entry in self.record.entries))
        return [call for call in calls if call.deal == self.deal]

    def zipped(self) -> bytes:
        about = _About(speedref=speedref.__version__, deal=self.deal, video_starts_at=self.video_starts_at)
        file = BytesIO()
        with ZipFile(file, "w") as archive:
            archive.writestr("report.json", about.model_dump_json(indent=1))
            archive.writestr("match.json", RECORD.text(self.record), ZIP_DEFLATED)
            archive.writestr("deal.mp4", self.video)
        return file.getvalue()

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with ZipFile(path) as archive:
                if any(archive.getinfo(name).file_size > most for name, most in _LARGEST_BYTES.items()):
                    raise FileError(path, "holds more than any deal could", "save the report again")
                about, record, video = (archive.open(name).read(most) for name, most in _LARGEST_BYTES.items())
            told = _About.model_validate_json(about)
            if told.format > FORMAT:
                raise FileError(path, "was saved by a newer speedref", "upgrade to open it")
            report = cls(RECORD.checked(plain_keys(json.loads(record))), told.deal, video, told.video_starts_at)
            report.calls()
        except KeyError:
            raise FileError(path, "is an archive, but no deal report", "unpack it and name the video") from None
        except (BadZipFile, zlib.error, RulesError, ValueError, RuntimeError, EOFError):
            raise FileError(path, "is a damaged deal report", "copy or save it again") from None
        return report
