"""Makes a whole picture of a frame in which a phone sent only the part around the piles sharply.

The part is pasted into the latest whole picture. That alone would leave arms standing still around it, and would hide
a knock. So the frame also holds a small copy of everything, and the older picture lends only its fine detail, and only
where nothing has changed.
"""

import cv2
import numpy as np

from vision.detect.crops import exposure_gain
from vision.frame import SharpPart
from vision.geometry import Image

CELL_PX = 16
"""The side of the squares in which a change is looked for. Over so many pixels, JPEG's noise averages out."""
LEAST_CHANGE = 6
"""In grey levels of any colour. A square that differs by more from the older picture has something else in it."""
_WITH_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Detail:
    """What a whole picture has that its small copy lacks."""

    def __init__(self, whole: Image, part: SharpPart) -> None:
        small = cv2.resize(whole, part.small_size, interpolation=cv2.INTER_AREA)
        blurred = cv2.resize(small, part.whole_size)
        self._lighter = cv2.subtract(whole, blurred)
        self._darker = cv2.subtract(blurred, whole)
        self._cells = _cells(small, part)

    def lend(self, blurred: Image, small: Image, part: SharpPart) -> None:
        """Sharpens `blurred`, the enlarged `small`, in place, wherever it still shows the same."""
        cells = _cells(small, part)
        exposed_alike = cv2.convertScaleAbs(self._cells, alpha=exposure_gain(cells[..., 1], self._cells[..., 1]))
        changed = cv2.absdiff(cells, exposed_alike).max(axis=2) > LEAST_CHANGE
        unchanged = 1 - cv2.dilate(changed.astype(np.uint8), _WITH_NEIGHBOURS)
        mask = cv2.resize(unchanged, part.whole_size, interpolation=cv2.INTER_NEAREST)
        cv2.add(blurred, self._lighter, dst=blurred, mask=mask)
        cv2.subtract(blurred, self._darker, dst=blurred, mask=mask)


def _cells(small: Image, part: SharpPart) -> Image:
    """The mean colour of each square."""
    size = (part.whole_width // CELL_PX, part.whole_height // CELL_PX)
    return cv2.resize(small, size, interpolation=cv2.INTER_AREA)


class Pasting:
    """Takes a phone's decoded frames in order, and gives each at the size of the whole picture."""

    def __init__(self) -> None:
        self._whole: Image | None = None
        self._detail: Detail | None = None

    def whole(self, image: Image, part: SharpPart | None) -> Image:
        """The whole picture. `part` says what `image` holds, and is None if that is whole already."""
        if part is None:
            self._whole = image
            self._detail = None
            return image
        small_width, small_height = part.small_size
        small = image[part.height : part.height + small_height, :small_width]
        picture = cv2.resize(small, part.whole_size)
        if self._whole is not None and self._whole.shape == picture.shape:
            self._detail = self._detail or Detail(self._whole, part)
            self._detail.lend(picture, small, part)
        rows = slice(part.top, part.top + part.height)
        columns = slice(part.left, part.left + part.width)
        picture[rows, columns] = image[: part.height, : part.width]
        return picture
