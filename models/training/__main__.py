"""`make train`: renders, trains and exports. Run it again after a stop and it carries on."""

import logging
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import cv2
import torch
import typer
from typer import Option

import models
from models.training import export_samples, recipes
from models.training.art_library import ArtLibrary
from models.training.debian_decks import MissingArt
from models.training.export import export_finder, export_hands, export_reader
from models.training.rounds import train

log = logging.getLogger(__name__)
SHIPPED = models.FINDER.parent


class Network(StrEnum):
    FINDER = "finder"
    READER = "reader"
    HANDS = "hands"


def main(
    only: Annotated[Network | None, Option(help="Train one network, and leave the others.")] = None,
    art: Annotated[Path | None, Option(exists=True, file_okay=False, help="Has decks/, hands/, tables/.")] = None,
    seed: int = 1,
    rounds: Annotated[int | None, Option(min=1, help="In place of the recipe's number.")] = None,
    round_size: Annotated[float, Option(min=0.01, help="Scales each round, for a trial run.")] = 1.0,
    go_on: Annotated[bool, Option(help="Start from the shipped weights.")] = False,
    cache: Path = Path(".work"),
    out: Annotated[Path, Option(help="Where the ONNX files and weights/ go.")] = SHIPPED,
) -> None:
    logging.basicConfig(level=logging.ERROR, format="%(message)s")
    for name in ("models", __name__):
        logging.getLogger(name).setLevel(logging.INFO)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    work = cache / f"train-{seed}{'-on' * go_on}"
    for folder in (work, out / "weights"):
        folder.mkdir(parents=True, exist_ok=True)
    library = ArtLibrary(art, cache)
    for recipe in (recipes.FINDER, recipes.READER, recipes.HANDS):
        if only not in (None, recipe.name):
            continue
        sizes = int(recipe.fresh * round_size), int(recipe.steps * round_size)
        scaled = replace(recipe, rounds=rounds or recipe.rounds, fresh=sizes[0], steps=sizes[1])
        start = SHIPPED / "weights" / f"{scaled.name}.pt" if go_on else None
        network = train(scaled, library, work, seed=seed, start=start)
        torch.save(network.state_dict(), out / "weights" / f"{scaled.name}.pt")
        if recipe is recipes.FINDER:
            export_finder(network, out / models.FINDER.name, export_samples.finder_pictures(library, seed=seed))
        elif recipe is recipes.HANDS:
            export_hands(network, out / models.HANDS.name)
        else:
            unseen = ArtLibrary(art, cache, held_out=True)
            crops, labels = export_samples.face_crops(unseen, seed=seed, selections=max(round(10 * round_size), 1))
            temperature = export_samples.temperature(network, crops, labels)
            log.info("reader temperature %.2f", temperature)
            export_reader(network, out / models.READER.name, temperature, crops[::20])


if __name__ == "__main__":
    try:
        typer.run(main)
    except MissingArt as error:
        raise SystemExit(str(error)) from None
