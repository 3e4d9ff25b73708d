"""Drawn photographs of cards."""

import cv2
import numpy as np

from referee.cards import Card
from speedref.simulator.art.canvas import Shadow, lay
from speedref.simulator.art.cloths import cloth
from speedref.simulator.art.decks import DrawnDeck
from vision.detect.lettering import INDICES, Lettering
from vision.detect.photo import read_photo
from vision.geometry import point, rectangle

SHADOW = Shadow(point(1, 1), 1.5, 0.35)


def photo(*placed, lettering=Lettering.ENGLISH, size=(640, 480), card_px=170):
    """Each of `placed` is a card's name, or None for a back, and then its x, y and angle."""
    rng = np.random.default_rng(5)
    image, deck = cloth(rng, "wood", size), DrawnDeck(rng, lettering)
    for name, x, y, angle in placed:
        quad = rectangle(point(x, y), 0.7 * card_px, card_px, angle)
        lay(image, deck.sprite(name and Card.parse(name)), quad, shadow=SHADOW)
    return image


def names(image, networks, *deck):
    return sorted(str(seen.card) for seen in read_photo(image, *networks, *deck))


def letters(**shares):
    return np.array([shares.get(index, 0.0) for index in INDICES])


def packed(image, part):
    """A frame's sharp part and its small copy, as the camera page lays them out."""
    width, height = part.jpeg_size
    both = np.zeros((height, width, 3), np.uint8)
    both[: part.height, : part.width] = image[part.top : part.top + part.height, part.left : part.left + part.width]
    both[part.height :, : part.small_size[0]] = cv2.resize(image, part.small_size, interpolation=cv2.INTER_AREA)
    return both
