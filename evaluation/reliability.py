"""Draws the reader's reliability curve: of the ranks that it names with some confidence, how many are right."""

import json
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure

from models.training.export_samples import face_crops
from models.training.pictures.art_library import ArtLibrary
from models.training.samples import INDEX
from referee.cards import Card
from speedref.refereeing.networks import card_networks
from vision.detect.crops import CARD_IN_CROP
from vision.detect.lettering import Namer
from vision.detect.photo import read_photo
from vision.media.photos import load_photo

SEED = 77
"""Not the training seed, whose crops the temperature is fitted to."""
BANDS = (0, 0.4, 0.55, 0.7, 0.85, 0.95, 0.99, 1.01)
"""The edges of the bands of confidence, which are narrow where most readings fall."""
Answers = list[tuple[float, bool]]
"""Each reading's confidence, and whether it was right."""


def _on_unseen_decks(cache: Path) -> Answers:
    """The answers for single crops of the held-out decks."""
    _, reader = card_networks()
    crops, labels = face_crops(ArtLibrary(None, cache, held_out=True), seed=SEED, selections=16)
    namer = Namer()
    answers = []
    for crop, label in zip(crops, labels, strict=True):
        reading = reader.read(crop, CARD_IN_CROP)
        card, confidence = namer.name(namer.weighed(reading.indices), reading.suits)
        true, _ = namer.name(np.eye(len(reading.indices))[int(label[INDEX])], reading.suits)
        answers += [(confidence, card == true)] * (card is not None)
    return answers


def _on_photos(folder: Path) -> Answers:
    """The answers for a folder of photographs with a truth.jsonl."""
    networks = card_networks()
    answers = []
    for row in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        ranks = {Card.parse(name).rank for name in row["top"] + row.get("either", [])}
        seen = read_photo(load_photo(folder / row["image"]), *networks)
        answers += [(one.confidence, one.card.rank in ranks) for one in seen if one.card]
    return answers


def main(
    out: Path = Path("models/reliability.png"),
    photos: Annotated[Path | None, typer.Option(help='Has truth.jsonl: {"image": "a.jpg", "top": ["7H"]}')] = None,
    cache: Path = Path(".work"),
) -> None:
    """Print each band's figures, and draw the curve."""
    sets = {"single synthetic crops of unseen decks": _on_unseen_decks(cache)}
    sets |= {"real photographs": _on_photos(photos)} if photos else {}
    figure = Figure(figsize=(5.2, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0.2, 1], [0.2, 1], ":", color="grey", label="perfect calibration")
    for name, answers in sets.items():
        table = np.array(answers)
        bands = [table[np.digitize(table[:, 0], BANDS) == band] for band in range(1, len(BANDS))]
        print(name)
        for band in filter(len, bands):
            print(f"  {len(band):5} at {band[:, 0].mean():.3f}: {band[:, 1].mean():.3f} right")
        points = np.array([band.mean(axis=0) for band in bands if len(band) >= 10])
        axes.plot(*points.T, "o-", label=f"{name} ({len(answers)})")
    axes.set(xlabel="confidence", ylabel="share of ranks that are right", title="Bands of ten readings or more")
    axes.legend(fontsize=8)
    figure.savefig(out, dpi=110)


if __name__ == "__main__":
    typer.run(main)
