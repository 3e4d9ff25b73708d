"""Prints calls as they are made, for somebody at a terminal or for a script."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from referee.deal.calls import Call, Event, Ruling
from speedref.commands.judging.recording_run import RecordingRun
from speedref.commands.output.jsonl import call_line
from speedref.protocol.commentary import announced, clock, summary
from vision.frame import Frame
from vision.media.video import Recorder

_STYLES = {
    Ruling.ILLEGAL: "bold red",
    Ruling.TOO_LATE: "yellow",
    Ruling.UNSURE: "magenta",
    Event.DEAL: "bold",
    Event.WIN: "bold green",
    Event.MATCH: "bold green",
}


class Printer:
    """Prints calls on standard output, as coloured sentences or as JSON Lines."""

    def __init__(self, *, as_json: bool) -> None:
        self._out = Console(markup=False, highlight=False, soft_wrap=True)
        self._as_json = as_json

    def print_calls(self, calls: Iterable[Call]) -> None:
        """Prints each call as it comes, and for people a summary at the end."""
        said: dict[int, Call] = {}
        for call in calls:
            said[call.id] = call
            if self._as_json:
                print(call_line(call), flush=True)
            else:
                text = f"{clock(call.t)}  {announced(call, said.get(call.replaces or 0))}"
                self._out.print(text, style=_STYLES.get(call.ruling or call.event))
        if said and not self._as_json:
            self._out.print("", *summary(said.values()), sep="\n")

    def play_by_play(self, run: RecordingRun, annotated: Recorder | None, *, explain: bool) -> None:
        """Goes through the recording under a progress bar, and draws the calls on the `annotated` copy."""
        judged = _annotating(run, annotated, explain=explain) if annotated else run
        with closing(self._watched(judged, run.video.seconds)) as calls:
            self.print_calls(calls)

    def _watched(
        self, judged: Iterable[tuple[Frame, list[Call]]], seconds: float | None
    ) -> Generator[Call, None, None]:
        """Yields the calls of a recording of that length, while it moves the progress bar."""
        out = self._out
        as_json = self._as_json
        # When both streams go to one terminal, the calls must be printed through the bar's console to stay above it.
        bar = out if out.is_terminal and not as_json else Console(stderr=True)
        shown = bar.is_terminal and not (as_json and out.is_terminal)
        columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        with Progress(*columns, console=bar, transient=True, disable=not shown, redirect_stdout=False) as progress:
            task = progress.add_task("", total=seconds)
            for frame, calls in judged:
                yield from calls
                progress.update(task, completed=frame.t)


def _annotating(run: RecordingRun, copy: Recorder, *, explain: bool) -> Iterator[tuple[Frame, list[Call]]]:
    """Yields each frame with its calls, and then draws them on the copy."""
    from speedref.commands.output.annotation import Annotator  # Pillow is slow to import, and only this needs it.

    annotator = Annotator(run.pipeline, explain=explain)
    for frame, calls in run:
        yield frame, calls
        copy.write(annotator.drawn_on(frame, calls))
