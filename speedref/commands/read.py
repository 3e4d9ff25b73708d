"""`speedref read`."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import models
from speedref.commands.flags import AsJson, Deck, Mirrored
from speedref.system.safe_files import numbered
from vision.detect.finder import Finder
from vision.detect.lettering import Lettering
from vision.detect.mirror import MIRRORED
from vision.detect.photo import SeenCard, read_photo
from vision.detect.reader import Reader
from vision.media.files import FileError
from vision.media.photos import load_photo, save_photo

log = logging.getLogger(__name__)


def read(
    images: Annotated[list[str], Argument(metavar="IMAGE...")],
    as_json: AsJson = False,
    deck: Deck = None,
    annotate: Annotated[Path | None, Option(metavar="DIR", help="Draw what was seen on copies in this folder.")] = None,
    mirrored: Mirrored = None,
) -> None:
    """Name every face-up card that no other card lies on."""
    finder = Finder(models.FINDER)
    reader = Reader(models.READER)
    failed = False
    for name in images:
        cards = []
        problem = None
        try:
            photo = load_photo(Path(name))
            cards = read_photo(photo, finder, reader, deck or Lettering.AUTO, mirrored=mirrored)
            if any(seen.mirrored for seen in cards):
                log.warning("%s: %s", name, MIRRORED)
            if annotate:
                from speedref.commands.output.annotation import annotated_photo  # It brings in the whole tracker.

                save_photo(numbered(annotate / f"{Path(name).stem}.jpg"), annotated_photo(photo, cards))
        except FileError as error:
            log.error("%s", error)
            failed = True
            problem = str(error)
        if as_json:
            print(_json_line(name, cards, problem), flush=True)
        elif cards or not problem:
            named = [f"{seen.card} ({seen.confidence:.0%})" if seen.card else "an unreadable face" for seen in cards]
            print(f"{name}: {', '.join(named) or 'no cards'}", flush=True)
    raise typer.Exit(int(failed))


def _json_line(image: str, cards: Sequence[SeenCard], error: str | None) -> str:
    """Returns what was read in one photograph as one line of JSON."""
    listed = [
        {"card": seen.card, "confidence": round(seen.confidence, 3), "corners": seen.corners.round(1).tolist()}
        for seen in cards
    ]
    optional = {"mirrored": any(seen.mirrored for seen in cards), "error": error}
    given = {name: value for name, value in optional.items() if value}
    return json.dumps({"image": image, "cards": listed} | given, default=str)
