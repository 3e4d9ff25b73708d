"""`speedref judge`.

Most runs need neither the settings nor the match log, which are slow to import, so they are imported where used.
"""

import math
import os
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Argument, Option

from referee.rules import USUAL_SEATS, Rules
from speedref.commands.flags import AsJson, Data, Deck, Mirrored
from speedref.commands.judging.recording_run import RecordingRun
from speedref.commands.output.play_by_play import Printer
from speedref.commands.rule_flags import Options, with_rule_flags
from speedref.refereeing.networks import shipped_networks
from vision.detect.lettering import Lettering
from vision.media.files import FileError, is_archive
from vision.media.video import Recorder, Video


@with_rule_flags
def judge(
    video: Annotated[Path, Argument(metavar="VIDEO", readable=False)],
    as_json: AsJson = False,
    deck: Deck = None,
    annotate: Annotated[Path | None, Option(metavar="OUT.mp4", help="Write a copy that shows the calls.")] = None,
    explain: Annotated[bool, Option("--explain", help="Draw the arms, spotted acts and stories on that copy.")] = False,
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
    printer = Printer(as_json=as_json)

    def judged(path: Path, rules: Rules, deck: Lettering, *, infer_seats: bool, live: bool = False) -> RecordingRun:
        """Referees a video and prints its calls. One from a `live` table is never in slow motion."""
        with (
            Video(path) as film,
            Recorder(annotate, fps=film.fps, fast_start=True) if annotate else nullcontext() as copy,
        ):
            networks = shipped_networks(mirrored=mirrored)
            rate = film.fps if live else fps
            run = RecordingRun(film, rules, networks, deck, infer_seats=infer_seats, fps=rate, named=video)
            printer.play_by_play(run, copy, explain=explain)
        run.conclude()
        return run

    if is_archive(video):
        from speedref.matchlog.exchange.deal_report import Report

        if to_log or fps or rules != Rules():
            raise FileError(video, "is a deal report, which has its own rules and its own match", "give it alone")
        report = Report.read(video)
        header = report.record.header
        if annotate and not rewatch:
            raise FileError(video, "is replayed without its video", "add --rewatch to annotate it")
        if not rewatch:
            printer.print_calls(report.calls())
            return
        if header.computer:
            raise FileError(
                video, "is a practice deal, whose projected cards the camera ignores", "leave out --rewatch"
            )
        as_played = next((letters for letters in Lettering if letters == header.settings.get("deck")), Lettering.AUTO)
        with TemporaryDirectory() as folder:
            path = Path(folder, "deal.mp4")
            path.write_bytes(report.video)
            judged(path, header.rules, deck or as_played, infer_seats=False, live=True)
    elif to_log:
        from speedref.commands.judging.recording_films import keep_films
        from speedref.commands.judging.recording_log import store_matches
        from speedref.settings.loading import load_settings

        with load_settings(log={"data": data}).log.opened() as matches:
            run = judged(video, rules, deck or Lettering.AUTO, infer_seats=infer_seats)
            length_chosen = bool(options.keys() & {"best_of", "points"})
            logged = store_matches(run.pipeline.referee, video, matches, length_chosen=length_chosen)
            for _ in keep_films(run, matches, logged.values()):
                pass
    else:
        judged(video, rules, deck or Lettering.AUTO, infer_seats=infer_seats)
