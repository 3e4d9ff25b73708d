"""Draws short labels on pictures, in the bundled font."""

import math
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from vision.geometry import Colour, Floats, Image, Point, point
from vision.media.font import font_at

WHITE = (255, 255, 255)
DARK = (40, 36, 34)
LETTER_HEIGHT = 0.66
"""The font's size, as a share of the label's height."""
PADDING = 0.3
"""The room on each side of a part's text, as a share of the label's height."""
ROUNDING = 0.22
"""The radius of its corners, likewise."""
LEAST_HEIGHT_PX = 10
"""No smaller label can be read."""
NO_SUCH_LETTER = "\U0010ffff"
"""A character that no font has, and so shows what is drawn for one that it lacks."""


class Part(NamedTuple):
    """Some text of a label. Colours are in OpenCV's order of blue, green and red."""

    text: str
    ground: Colour = DARK
    ink: Colour = WHITE


def draw_label(
    image: Image, parts: tuple[Part, ...], at: Point, height_px: float, anchor: tuple[float, float] = (0.5, 0.5)
) -> None:
    """Draws the parts side by side, inside the picture. `anchor` is the place in the label, in shares, that is `at`."""
    label, opacity = _drawn(parts, max(round(height_px), LEAST_HEIGHT_PX))
    label, opacity = (layer[: image.shape[0], : image.shape[1]] for layer in (label, opacity))
    size = point(*label.shape[1::-1])
    left, top = np.clip(at - size * anchor, 0, image.shape[1::-1] - size).astype(int)
    under = image[top : top + label.shape[0], left : left + label.shape[1]]
    under[:] = cv2.blendLinear(label, under, opacity, 1 - opacity)


@lru_cache(maxsize=128)
def _drawn(parts: tuple[Part, ...], height_px: int) -> tuple[Image, Floats]:
    """Returns a label's picture, and how opaque each of its pixels is."""
    font = font_at(height_px * LETTER_HEIGHT)
    widths = [math.ceil(font.getlength(part.text) + 2 * PADDING * height_px) for part in parts]
    picture = Pillow.new("RGB", (sum(widths), height_px))
    pen = ImageDraw.Draw(picture)
    left = 0
    for part, width in zip(parts, widths, strict=True):
        pen.rectangle((left, 0, left + width, height_px), part.ground)
        pen.text((left + width / 2, height_px / 2), part.text, part.ink, font, "mm")
        left += width
    shape = Pillow.new("L", picture.size)
    ImageDraw.Draw(shape).rounded_rectangle((0, 0, left - 1, height_px - 1), ROUNDING * height_px, 255)
    return np.asarray(picture), np.asarray(shape, np.float32) / 255


def drawable(text: str) -> str:
    """Returns the text on one line, without the characters that the font lacks."""
    return " ".join("".join(letter for letter in text if letter.isspace() or _shape(letter) != _shape()).split())


@lru_cache(maxsize=1024)
def _shape(letter: str = NO_SUCH_LETTER) -> bytes:
    return bytes(font_at(24).getmask(letter))


def shortened(text: str, most_heights: float) -> str:
    """Returns the text, cut with an ellipsis if its label would be wider than so many times its height."""
    height_px = 100
    font = font_at(height_px * LETTER_HEIGHT)
    most_px = (most_heights - 2 * PADDING) * height_px
    cuts = (f"{text[:length].rstrip()}…" for length in range(len(text) - 1, 0, -1))
    return (
        text if font.getlength(text) <= most_px else next((cut for cut in cuts if font.getlength(cut) <= most_px), "…")
    )
