"""The `speedref` command."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import Annotated

import cv2
import typer
from typer import Argument, Option

import speedref
from referee.calls import Event
from referee.rules import Finish, Rules, RulesError
from speedref import bench, options
from speedref.commentary import described, unfinished_deals
from speedref.jsonl import photo_line
from speedref.judge import Judge, shipped_networks
from speedref.overlay import annotated_photo
from speedref.playbyplay import play_by_play
from vision.files import FileError, load_photo, save_photo
from vision.frame import Frame
from vision.lettering import Lettering
from vision.photo import read_photo
from vision.synthetic.film import Film, Look
from vision.synthetic.player import Manners
from vision.synthetic.table import Table
from vision.video import Recorder, Video

log = logging.getLogger(__name__)
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

AsJson = Annotated[bool, Option("--json", help="Print JSON Lines, for scripts.")]
Deck = Annotated[Lettering, Option(case_sensitive=False, help="The letters on the courts.")]
Players = Annotated[int | None, Option(metavar="N", help="2, 3 or 4.", show_default="2")]
CardsEach = Annotated[int, Option(metavar="N", help="The cards dealt to each player.")]
_RULES = "House rules"
DEMO_LOOK = Look(size=(960, 540), fps=30, card_px=130)


@app.callback(invoke_without_command=True)
def top(
    context: typer.Context, version: Annotated[bool, Option("--version", help="Print the version.")] = False
) -> None:
    """A camera referee for the card game Speed."""
    if version:
        print(f"speedref {speedref.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


@app.command("read")
def read_command(
    images: Annotated[list[str], Argument(metavar="IMAGE...")],
    as_json: AsJson = False,
    deck: Deck = Lettering.AUTO,
    annotate: Annotated[Path | None, Option(metavar="DIR", help="Draw what was seen on copies in this folder.")] = None,
) -> None:
    """Name every face-up card that no other card lies on."""
    networks, failed = shipped_networks(), False
    for name in images:
        cards, problem = [], None
        try:
            photo = load_photo(Path(name))
            cards = read_photo(photo, *networks, deck)
            if annotate:
                save_photo(_unused(annotate, Path(name).stem), annotated_photo(photo, cards))
        except FileError as error:
            log.error("%s", error)
            failed, problem = True, str(error)
        if as_json:
            print(photo_line(name, cards, problem), flush=True)
        elif cards or not problem:
            named = [f"{seen.card} ({seen.confidence:.0%})" if seen.card else "an unreadable face" for seen in cards]
            print(f"{name}: {', '.join(named) or 'no cards'}", flush=True)
    raise typer.Exit(int(failed))


def _unused(folder: Path, stem: str) -> Path:
    """The folder may hold the originals, and two of them may share a name."""
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.jpg" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


@app.command("judge")
def judge_command(
    video: Annotated[Path, Argument(metavar="VIDEO", readable=False)],
    as_json: AsJson = False,
    players: Players = None,
    cards_each: CardsEach = 20,
    seats: Annotated[str | None, Option(metavar="A,B", help="The players' edges, as in south,east.")] = None,
    deck: Deck = Lettering.AUTO,
    annotate: Annotated[Path | None, Option(metavar="OUT.mp4", help="Write a copy that shows the calls.")] = None,
    finish: Annotated[
        Finish, Option(case_sensitive=False, help="What wins.", rich_help_panel=_RULES)
    ] = Finish.LAST_CARD,
    best_of: Annotated[
        int | None, Option(metavar="N", help="Deals in a match.", rich_help_panel=_RULES, show_default="3")
    ] = None,
    points: Annotated[int | None, Option(metavar="N", help="Play a match to points.", rich_help_panel=_RULES)] = None,
    handicap: Annotated[
        list[str] | None, Option(metavar="SEAT=N", help="A seat starts with fewer cards.", rich_help_panel=_RULES)
    ] = None,
    doubles: Annotated[bool, Option("--doubles", help="Equal ranks may be played.", rich_help_panel=_RULES)] = False,
    ace_low: Annotated[bool, Option("--ace-low", help="An ace is not next to a king.", rich_help_panel=_RULES)] = False,
) -> None:
    """Referee a recording of one or more deals."""
    rules = Rules(
        seats=options.seats_from(players, seats),
        cards_each=cards_each,
        fewer_cards=options.handicaps_from(handicap or []),
        finish=finish,
        match=options.match_from(best_of, points),
        doubles=doubles,
        ace_joins=not ace_low,
    )
    with Video(video) as recording:
        if annotate and os.path.exists(annotate) and annotate.samefile(video):
            raise FileError(annotate, "is the recording itself", "give --annotate another name")
        with Recorder(annotate, fps=recording.fps) if annotate else nullcontext() as copy:
            judge = Judge(rules, lettering=deck, infer_seats=seats is None and not handicap)
            calls = play_by_play(judge, recording, seconds=recording.seconds, as_json=as_json, annotated=copy)
    if not calls:
        advice = f"film from above with all {rules.piles} piles face up and in view, or check --players"
        raise FileError(video, "shows no card piles", advice)
    for deal in unfinished_deals(calls):
        log.warning("%s: deal %d is unfinished, so it has no winner", video, deal)


@app.command("demo")
def demo_command(
    as_json: AsJson = False,
    players: Players = None,
    cards_each: CardsEach = 20,
    seed: Annotated[int, Option(min=0, metavar="N", help="Another number gives another deal and deck.")] = 2,
    save: Annotated[Path | None, Option(metavar="FILE", help="Keep the video, for `speedref judge`.")] = None,
) -> None:
    """Referee a simulated deal, from its pixels alone."""
    rules = Rules(seats=options.seats_from(players, None), cards_each=cards_each)
    table = Table(rules, seed=seed, manners=Manners(reaction_s=0.55))
    with Recorder(save, fps=DEMO_LOOK.fps, quality=20) if save else nullcontext() as copy:
        frames = _kept(Film(table, DEMO_LOOK, seed=seed), copy)
        play_by_play(Judge(rules), frames, seconds=None, as_json=as_json)
    if not as_json:
        wins = [described(event) for event in table.events if event.event is Event.WIN]
        print(f"\nThe simulator's own record, which the referee never sees: {wins[0] if wins else 'nobody won'}")


def _kept(frames: Iterable[Frame], recorder: Recorder | None) -> Iterator[Frame]:
    for frame in frames:
        if recorder:
            recorder.write(frame)
        yield frame


@app.command("bench")
def bench_command(
    fps: Annotated[int, Option(min=5, max=240, metavar="N", help="The camera's frames a second.")] = 60,
    seconds: Annotated[int, Option(min=1, max=60, metavar="N", help="How much fast play to time.")] = 15,
) -> None:
    """Tell whether this machine keeps up with a 720p camera."""
    print(*bench.report(fps, seconds), sep="\n")


def run() -> int:
    """The exit status."""
    logging.basicConfig(format="speedref: %(message)s")
    cv2.setNumThreads(1)  # The pictures are small, and waking threads for them costs more than it saves.
    try:
        return int(app(prog_name="speedref", standalone_mode=False) or 0)
    except (FileError, RulesError) as error:
        log.error("%s", error)
    except OSError as error:
        log.error("cannot use %s (%s): choose another place", error.filename or "standard output", error.strerror)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python fails again, flushing it at exit.
    except typer.TyperException as error:
        log.error("%s See `speedref --help`.", " ".join(error.format_message().split()))
        return 2
    return 1
