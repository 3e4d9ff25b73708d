"""Reads and writes photographs, in the formats that phones and cameras save."""

import struct
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pi_heif
from PIL import ExifTags, ImageOps, UnidentifiedImageError
from PIL import Image as Pillow

from vision.geometry import Image, to_bytes
from vision.media.files import FileError, check_readable

MOST_MEGAPIXELS = 70
"""Above a phone's 50 and 64, and its panoramas."""
LONGEST_SIDE_PX = 32_000
"""OpenCV 4 cannot cut a card out of a longer picture, and decoding takes memory for each row and column."""
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM")
"""Pillow knows dozens more, and hands some of them to other programs."""
_BAIZE = (40, 90, 55, 255)
"""What shows through a transparent picture. On white, a cut-out card would have no edge."""
_STRIP_PIXELS = 2_000_000
"""How much of a photograph is converted at a time."""


def load_photo(path: Path) -> Image:
    """The photograph at its full size, the right way up."""
    check_readable(path)
    too_large = FileError(path, f"has more than {MOST_MEGAPIXELS} megapixels", "save a smaller copy")
    try:
        with warnings.catch_warnings(action="ignore"), Pillow.open(path, formats=_formats()) as photo:
            if _pixels_to_decode(photo) > MOST_MEGAPIXELS * 1e6:
                raise too_large
            if max(photo.size) > LONGEST_SIDE_PX:
                raise FileError(path, f"is over {LONGEST_SIDE_PX:,} pixels along one side", "save a smaller copy")
            photo.load()
            with suppress(SyntaxError, TypeError, ValueError, struct.error):  # A damaged tag is not worth the photo.
                ImageOps.exif_transpose(photo, in_place=True)
            return _as_bgr(photo)
    except UnidentifiedImageError:
        if pi_heif.is_supported(path):
            raise FileError(path, "is damaged (an incomplete HEIC)", "copy it again") from None
        raise FileError(path, "is not a picture", "give a JPEG, PNG, WebP or HEIC file, or `judge` a video") from None
    except Pillow.DecompressionBombError:
        raise too_large from None
    except MemoryError:
        raise FileError(path, "does not fit in this machine's memory", "save a smaller copy") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError) as error:
        raise FileError(path, f"is damaged ({' '.join(str(error).split())})", "copy it again") from None


def _pixels_to_decode(photo: Pillow.Image) -> int:
    """The most pixels that decoding will hold. A TIFF's tiles are decoded whole, however small the picture in them."""
    tags = getattr(photo, "tag_v2", {})
    tile = int(tags.get(ExifTags.Base.TileWidth, 0)) * int(tags.get(ExifTags.Base.TileLength, 0))
    return max(photo.width * photo.height, tile)


@cache
def _formats() -> list[str]:
    """The formats to open, of those that this Pillow has."""
    pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    Pillow.init()
    return [name for name in _FORMATS if name in Pillow.OPEN]


def _as_bgr(photo: Pillow.Image) -> Image:
    """The photograph in OpenCV's form, a strip at a time, because each whole copy of 50 megapixels takes 200 MB."""
    rows = _STRIP_PIXELS // photo.width
    strips = [(0, top, photo.width, min(top + rows, photo.height)) for top in range(0, photo.height, rows)]
    # Pillow would clip deep grey to white. Cameras put 10, 12 or 16 bits in it, so its brightest is taken for white.
    deep = photo.mode[0] in "IF"
    white = max(float(np.asarray(photo.crop(box)).max()) for box in strips) if deep else 255
    image = np.empty((photo.height, photo.width, 3), np.uint8)
    for box in strips:
        strip = photo.crop(box)
        if deep:
            strip = Pillow.fromarray(to_bytes(np.asarray(strip) * (255 / (white or 1))))
        elif strip.has_transparency_data:
            strip = Pillow.alpha_composite(Pillow.new("RGBA", strip.size, _BAIZE), strip.convert("RGBA"))
        in_rgb = strip if strip.mode == "RGB" else strip.convert("RGB")
        cv2.cvtColor(np.asarray(in_rgb), cv2.COLOR_RGB2BGR, dst=image[box[1] : box[3]])
    return image


def save_photo(path: Path, image: Image) -> None:
    """Writes it in the format that its name gives, and makes its folder."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        Pillow.fromarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)).save(path, quality=92)
    except OSError as error:
        raise FileError(path, f"cannot be written ({error.strerror})", "choose another folder") from None
