"""The process that judges one uploaded recording. It prints an `UploadState` whenever that changes."""

import logging
import os
import signal
import sys
from pathlib import Path
from typing import Any

from speedref.commands.judge_recording import RecordingRun
from speedref.commands.log_recording import RecordingLog
from speedref.dashboard.uploads import UploadJob, UploadState
from speedref.exit_status import guarded
from speedref.matchlog.errors import LogError
from speedref.matchlog.log import MatchLog
from speedref.settings import LogSettings
from vision.detect.lettering import Lettering
from vision.media.files import FileError

NICENESS = 15
"""A live table comes first."""
JUDGING_SHARE = 0.8
"""Of the progress. The rest is cutting the replays."""


class _Teller(logging.Handler):
    def __init__(self, video: Path) -> None:
        super().__init__(logging.WARNING)
        self._video, self._told = video, UploadState(state="judging")

    def tell(self, **changes: Any) -> None:
        if (told := self._told.model_copy(update=changes)) != self._told:
            self._told = told
            print(told.model_dump_json(), flush=True)  # It fails once the server has gone, which ends this too.

    def emit(self, record: logging.LogRecord) -> None:
        self.tell(remarks=(*self._told.remarks, record.getMessage().removeprefix(f"{self._video}: ")))


def judge_upload(video: Path, job: UploadJob, log: LogSettings) -> None:
    logging.getLogger().handlers = [teller := _Teller(video)]
    recording = RecordingLog(video, job.filmed, title=job.name)

    def judged(share: float) -> None:
        teller.tell(progress=round(JUDGING_SHARE * share, 2))

    try:
        run = RecordingRun(fps=job.fps, progress=judged, on_calls=recording.note)
        pipeline = run.judge(video, video, job.rules, Lettering(job.deck), infer_seats=True)
        with MatchLog(log.folder, replay_budget_mb=log.replay_budget_mb) as matches:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)  # So that no match is logged without a word of it.
            teller.tell(matches=tuple(recording.store(pipeline, matches)))
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            for share in recording.store_replays(pipeline, matches):
                teller.tell(progress=round(JUDGING_SHARE + (1 - JUDGING_SHARE) * share, 2))
    except FileError as error:
        teller.tell(problem=f"{job.name or 'that file'} {error.cause}: {error.advice}")
    except LogError as error:
        teller.tell(problem=str(error))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    told = Path(sys.argv[1]), UploadJob.model_validate_json(sys.argv[2]), LogSettings.model_validate_json(sys.argv[3])
    sys.exit(guarded(lambda: judge_upload(*told)))
