"""The process that judges one uploaded recording. It prints an `UploadState` whenever that changes."""

import logging
import os
import signal
import sys
from pathlib import Path
from typing import Any

from speedref.commands.exit_status import guarded
from speedref.commands.judging.recording_films import keep_films
from speedref.commands.judging.recording_log import store_matches
from speedref.commands.judging.recording_run import RecordingRun
from speedref.dashboard.uploads import UploadJob, UploadState
from speedref.matchlog.errors import LogError
from speedref.refereeing.networks import shipped_networks
from speedref.settings.sections import LogSettings
from vision.detect.lettering import Lettering
from vision.media.files import FileError
from vision.media.video import Video

NICENESS = 15
"""The priority of this process, which is low, since a live table comes first."""
JUDGING_SHARE = 0.7
"""The share of the progress that refereeing takes. The rest is making the films."""


class _Teller(logging.Handler):
    """Prints the upload's state for the server. Each warning that is logged becomes one of its remarks."""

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
    """Referees the video, and logs its matches and their films. A failure is told as the state's `problem`."""
    logging.getLogger().handlers = [teller := _Teller(video)]
    try:
        with Video(video) as film:
            run = RecordingRun(film, job.rules, shipped_networks(), Lettering(job.deck), infer_seats=True, fps=job.fps)
            for frame, _ in run:
                if film.seconds:
                    teller.tell(progress=round(JUDGING_SHARE * min(frame.t / film.seconds, 1), 2))
        run.conclude()
        with log.opened() as matches:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)  # So that no match is logged without a word of it.
            stored = store_matches(
                run.pipeline.referee, video, matches, job.filmed, job.name, length_chosen=job.length_chosen
            )
            teller.tell(matches=tuple(stored))
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            for share in keep_films(run, matches, stored.values()):
                teller.tell(progress=round(JUDGING_SHARE + (1 - JUDGING_SHARE) * share, 2))
    except FileError as error:
        teller.tell(problem=f"{job.name or 'that file'} {error.cause}: {error.advice}")
    except LogError as error:
        teller.tell(problem=str(error))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    told = Path(sys.argv[1]), UploadJob.model_validate_json(sys.argv[2]), LogSettings.model_validate_json(input())
    sys.exit(guarded(lambda: judge_upload(*told)))
