"""One deal as a single file: its match's settings, sightings, presses and calls, and its video."""

import json
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO, FileIO
from pathlib import Path
from shutil import copyfileobj
from typing import Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import BaseModel

import speedref
from referee.deal.calls import Call
from referee.deal.referee import InputBatch, replay
from referee.rules import RulesError
from speedref.matchlog.records import RECORD, Record
from speedref.matchlog.store.forms import plain_keys
from vision.media.files import FileError

FORMAT = 4
"""Raise it when a record can hold something new, so that an earlier release asks to be upgraded."""
_LARGEST_BYTES = {"report.json": 10_000, "match.json": 20_000_000, "deal.mp4": 200_000_000}
"""The files of a report, and the most that each may hold."""
_MOST_SWELLING = 50
"""How many times the archive's size a file may unpack to. JSON packs to about a tenth, and video hardly at all."""
_ALWAYS_UNPACKED_BYTES = 5_000_000
"""What any archive may unpack to, however small it is."""
_LONGEST_READ_BYTES = 2_000_000
"""Room for a list of some tens of thousands of files, where a report has three."""
_MOST_INPUTS_AT_ONCE = 5000
"""In one entry. Checking them takes time by the square of their number."""
_REPLAY_S = 2.0
"""The processor time that replaying any record may take."""
_REPLAY_S_AN_INPUT = 0.005
"""What each input adds to that. Inputs far out of order take time by the square of their number."""


class _ShortReads(FileIO):
    """A file that refuses a long read, as of a vast list of files, which `ZipFile` keeps in ten times the room."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _LONGEST_READ_BYTES:
            raise KeyError("it lists too many files")
        return super().read(size)


class _About(BaseModel):
    """The content of `report.json`."""

    format: int = 1
    speedref: str
    deal: int
    video_starts_at: float


@dataclass(frozen=True)
class Report:
    """The record of a match, and the video of one of its deals."""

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
        """The content of the file."""
        about = _About(
            format=FORMAT,
            speedref=speedref.__version__,
            deal=self.deal,
            video_starts_at=self.video_starts_at,
        )
        file = BytesIO()
        with ZipFile(file, "w") as archive:
            archive.writestr("report.json", about.model_dump_json(indent=1))
            archive.writestr("match.json", RECORD.text(self.record), ZIP_DEFLATED)
            archive.writestr("deal.mp4", self.video)
        return file.getvalue()

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads a report of any format. Raises `FileError` unless it is sound and can be replayed."""
        try:
            with _ShortReads(path) as file, ZipFile(file) as archive:
                about, record, video = (_unpacked(path, archive, name) for name in _LARGEST_BYTES)
            told = _About.model_validate_json(about)
            if told.format > FORMAT:
                raise FileError(path, "was saved by a newer speedref", "upgrade to open it")
            report = cls(RECORD.checked(plain_keys(json.loads(record))), told.deal, video, told.video_starts_at)
            replay(report.record.header.rules, _within_reason(path, report.record))
        except KeyError:
            raise FileError(path, "is an archive, but no deal report", "unpack it and name the video") from None
        except (BadZipFile, zlib.error, RulesError, ValueError, RuntimeError, EOFError):
            raise FileError(path, "is a damaged deal report", "copy or save it again") from None
        return report


def _too_much(path: Path) -> FileError:
    return FileError(path, "holds more than any deal could", "save the report again")


def _unpacked(path: Path, archive: ZipFile, name: str) -> bytes:
    """One file of the archive. It is read in pieces, to stop at its stated size, which only deflate can do."""
    member, content = archive.getinfo(name), BytesIO()
    if member.file_size > min(_LARGEST_BYTES[name], _ALWAYS_UNPACKED_BYTES + _MOST_SWELLING * path.stat().st_size):
        raise _too_much(path)
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise FileError(path, "has been packed again in an unusual way", "use the report as it was saved")
    with archive.open(member) as packed:
        copyfileobj(packed, content)
    return content.getvalue()


def _within_reason(path: Path, record: Record) -> Iterator[InputBatch]:
    """The record's inputs, for as long as the caller replays them in reasonable time."""
    allowed = time.thread_time() + _REPLAY_S
    for entry in record.entries:
        if time.thread_time() > allowed or len(entry.inputs) > _MOST_INPUTS_AT_ONCE:
            raise _too_much(path)
        allowed += _REPLAY_S_AN_INPUT * (1 + len(entry.inputs))
        yield entry.now, entry.inputs
