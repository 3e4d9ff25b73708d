"""Gathers the decks, hands and tables that training scenes are set with."""

from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from models.debian_decks import FOR_TRAINING, HELD_OUT, Artwork, PicturedDeck, debian_artwork, scanned_artwork
from referee.cards import DECK, JACK, SUITS, Card
from vision.geometry import Image, to_bytes
from vision.lettering import Lettering
from vision.synthetic import hands
from vision.synthetic.canvas import Sprite
from vision.synthetic.chance import pick
from vision.synthetic.cloths import CLOTHS, cloth
from vision.synthetic.decks import Deck, DrawnDeck, Printshop
from vision.synthetic.marks import FONT, Pips, trimmed

SYSTEM_FONTS = (Path("/usr/share/fonts"), Path("/usr/share/texmf/fonts"))
_FONTS = (
    "B612-* C059-Bold* C059-Roman* Cabin-* Caladea-* Cantarell-* Carlito-* CharisSIL-* DejaVuSans* DejaVuSerif* Free* "
    "Go-Mono* Go-Medium.* Lato-Medium.* Lato-Bold.* LeagueSpartan-Medium* Liberation* LinLibertine_R.* "
    "LinLibertine_RB.* Nimbus* OldStandard-* OpenSans-Cond* P052-* PT?[57][57]F.* RobotoSlab-* URWBookman-* "
    "cmunbx.* cmunorm.* cmunobx.* cmuntb.* cmuntt.* cmunssdc.* texgyre*"
)
_SLAB_FONTS = "RobotoSlab-* Go-Mono* cmunt[bt].* cmuno* FreeMono* DejaVuSerif* PTM* C059-*"
"""The closest to what card makers use, so they are drawn three times as often."""
_UNSUITABLE = ("italic", "oblique", "thin", "extralight", "chorus", "math")
_LETTERINGS = (*[Lettering.ENGLISH] * 5, Lettering.GERMAN, Lettering.FRENCH, Lettering.DUTCH)


@dataclass(frozen=True)
class Props:
    decks: list[Deck]
    jokers: list[Sprite]
    hands: list[Sprite]
    tables: list[Image]


class Storeroom:
    """Everything on this machine that may be trained on. `art` may hold decks/, hands/ and tables/.

    With `held_out` it has only the decks that are never trained on.
    """

    def __init__(self, art: Path | None, cache: Path, *, held_out: bool = False) -> None:
        def files(folder: str) -> list[Path]:
            return sorted((art / folder).glob("*")) if art else []

        scans = [scanned_artwork(folder) for folder in files("decks")]
        self._artwork = [debian_artwork(name, cache) for name in (HELD_OUT if held_out else FOR_TRAINING)]
        self._artwork += [] if held_out else scans * 3
        self._drawn_decks = 0 if held_out else 14
        self._hands, self._tables = files("hands"), files("tables")
        self._shop = Printshop(
            _fonts(),
            [_pips(artwork) for artwork in self._artwork],
            [
                {card: artwork.faces[card][30:-30, 36:-36] for card in DECK if card.rank >= JACK}
                for artwork in self._artwork
            ],
        )

    def props(self, rng: Generator) -> Props:
        """A fresh selection, with newly drawn decks."""
        decks: list[Deck] = [DrawnDeck(rng, pick(rng, _LETTERINGS), self._shop) for _ in range(self._drawn_decks)]
        decks += [PicturedDeck(rng, pick(rng, self._artwork)) for _ in range(6)]
        jokers = [pick(rng, decks).cut(joker) for artwork in self._artwork for joker in artwork.jokers]
        arms = [hands.drawn_hand(rng, flat=rng.random() < 0.2) for _ in range(5)]
        arms += [_real_hand(rng, pick(rng, self._hands)) for _ in range(14 if self._hands else 0)]
        tables = [cloth(rng, kind, (400, 400)) for kind in (*CLOTHS, "felt", "wood", "pale")]
        for _ in range(4 if self._tables else 0):
            if (photo := cv2.imread(str(pick(rng, self._tables)))) is not None:
                tables.append(cv2.resize(photo, (512, 512), interpolation=cv2.INTER_AREA))
        return Props(decks, jokers, arms, tables)


def _fonts() -> list[Path]:
    found = sorted(path for folder in SYSTEM_FONTS for path in folder.rglob("*.[ot]tf"))
    upright = [path for path in found if not any(word in path.name.lower() for word in _UNSUITABLE)]
    patterns = _FONTS.split() + _SLAB_FONTS.split() * 2
    return [FONT, *(path for pattern in patterns for path in upright if fnmatch(path.name, pattern))]


def _pips(artwork: Artwork) -> Pips:
    """Cut from the middle of each 3, where one pip stands alone."""
    pips = {}
    for suit in SUITS:
        ink = 255 - artwork.faces[Card(3, suit)][104:176, 64:136].min(axis=2)
        _, parts = cv2.connectedComponents((ink > 90).astype(np.uint8))
        pips[suit] = trimmed(cv2.resize((parts == parts[36, 36]).astype(np.uint8) * 255, None, fx=2, fy=2))
    return pips


def _real_hand(rng: Generator, path: Path) -> Sprite:
    """From a cut-out photograph with its fingers to the left: turned, given a forearm, and toned at random."""
    photo = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if photo is None or photo.shape[2:] != (4,):
        raise ValueError(f"{path} must be a picture with a transparent background")
    photo = cv2.rotate(photo, cv2.ROTATE_90_CLOCKWISE)[:-3, :: rng.choice([-1, 1])]
    rows, columns = np.nonzero(photo[..., 3] > 128)
    top = rows.min()
    scale = rng.uniform(0.8, 0.95)
    shift = np.array([[scale, 0, hands.WIDTH / 2 - scale * columns[rows < top + 40].mean()], [0, scale, -scale * top]])
    arm = cv2.warpAffine(photo, shift, (hands.WIDTH, hands.HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    colours, alpha = arm[..., :3], cv2.blur(cv2.erode(arm[..., 3], np.ones((3, 3), np.uint8)), (2, 2))
    tone = np.array(hands.skin_tone(rng)) / np.maximum(colours[alpha > 128].mean(0), 1) * 0.9
    return hands.sleeved(rng, to_bytes(colours * tone), alpha)
