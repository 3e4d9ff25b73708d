"""`speedref judge`."""

import logging
import math
import os
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Argument, Option

from referee.rules import USUAL_SEATS, Rules
from speedref.commands.flags import AsJson, Data, Deck, Mirrored
from speedref.commands.judge_recording import RecordingRun
from speedref.commands.output.play_by_play import print_calls
from speedref.commands.rule_flags import Options, with_rule_flags
from speedref.matchlog.deal_report import Report, is_report
from speedref.settings import load_settings
from vision.detect.lettering import Lettering
from vision.media.files import FileError

log = logging.getLogger(__name__)


@with_rule_flags
def judge(
    video: Annotated[Path, Argument(metavar="VIDEO", readable=False)],
    as_json: AsJson = False,
    deck: Deck = None,
    annotate: Annotated[Path | None, Option(metavar="OUT.mp4", help="Write a copy that shows the calls.")] = None,
    explain: Annotated[bool, Option("--explain", help="Draw the arms, visits and stories on that copy.")] = False,
    rewatch: Annotated[bool, Option("--rewatch", help="Read a deal report's video afresh.")] = False,
    fps: Annotated[
        float | None, Option(min=1, max=1000, metavar="N", help="The frames a second that it was really filmed at.")
    ] = None,
    mirrored: Mirrored = None,
    to_log: Annotated[bool, Option("--log", help="Add the recording to the match log.")] = False,
    data: Data = None,
    *,
    options: Options,
) -> None:
    """Referee a recording of one or more deals, or replay a deal report from the dashboard."""
    infer_seats = not options.keys() & {"seats", "handicap"}
    rules = Rules.model_validate({"seats": USUAL_SEATS[: options.pop("players", 2)]} | options)
    if explain and not annotate:
        raise FileError(video, "has no copy for --explain to draw on", "add --annotate OUT.mp4")
    if annotate and os.path.exists(annotate) and os.path.exists(video) and annotate.samefile(video):
        raise FileError(annotate, "is the recording itself", "give --annotate another name")
    if fps is not None and math.isnan(fps):
        raise typer.BadParameter("it is not a number.", param_hint="--fps")
    run = RecordingRun(as_json=as_json, annotate=annotate, explain=explain, fps=fps, mirrored=mirrored)
    if is_report(video):
        if to_log or fps or rules != Rules():
            raise FileError(video, "is a deal report, which has its own rules and its own match", "give it alone")
        return _replay(video, deck, replace(run, in_real_time=True), rewatch=rewatch)
    judged = partial(RecordingRun.judge, film=video, named=video, rules=rules, lettering=deck or Lettering.AUTO)
    if not to_log:
        judged(run, infer_seats=infer_seats)
        return None
    # SQLAlchemy takes a while to import, and is seldom wanted here.
    from speedref.commands.log_recording import RecordingLog
    from speedref.matchlog.log import MatchLog

    settings = load_settings(log={"data": data}).log
    recording = RecordingLog(video, datetime.fromtimestamp(video.stat().st_mtime, UTC))
    with MatchLog(settings.folder, replay_budget_mb=settings.replay_budget_mb) as matches:
        pipeline = judged(replace(run, on_calls=recording.note), infer_seats=infer_seats)
        for id in recording.store(pipeline, matches):
            log.info("%s: logged as match %s", video, id)
        list(recording.store_replays(pipeline, matches))
    return None


def _replay(path: Path, deck: Lettering | None, run: RecordingRun, *, rewatch: bool) -> None:
    report = Report.read(path)
    header = report.record.header
    if not rewatch:
        if run.annotate:
            raise FileError(path, "is replayed without its video", "add --rewatch to annotate it")
        return print_calls(report.calls(), as_json=run.as_json)
    if header.computer:
        raise FileError(path, "is a practice deal, whose projected cards the camera ignores", "leave out --rewatch")
    as_played = next((letters for letters in Lettering if letters == header.settings.get("deck")), Lettering.AUTO)
    with TemporaryDirectory() as folder:
        (film := Path(folder, "deal.mp4")).write_bytes(report.video)
        run.judge(film, path, header.rules, deck or as_played, infer_seats=False)
    return None
