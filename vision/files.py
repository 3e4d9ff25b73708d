"""Opens the files that users name, and says plainly what is wrong with one."""

import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from vision.geometry import Image


class FileError(Exception):
    """Names the file, the cause and what to do, in one line."""

    def __init__(self, path: Path, cause: str, advice: str) -> None:
        name = str(path)
        super().__init__(f"{name if name.isprintable() else repr(name)} {cause}: {advice}")
        self.path, self.cause, self.advice = path, cause, advice


def check_readable(path: Path) -> None:
    try:
        if path.is_dir():
            raise FileError(path, "is a folder", "name a file in it")
        if path.exists() and not path.is_file():
            raise FileError(path, "is a pipe or a device", "save it to a file first")
        with path.open("rb") as file:
            if not file.read(1):
                raise FileError(path, "is empty", "copy or record it again")
    except FileNotFoundError:
        raise FileError(path, "does not exist", "check the name") from None
    except OSError as error:
        raise FileError(path, f"cannot be opened ({error.strerror})", "check its name and permissions") from None


def load_photo(path: Path) -> Image:
    """The photograph the right way up, by its EXIF tag."""
    check_readable(path)
    try:
        with warnings.catch_warnings(action="ignore"), Pillow.open(path) as stored:
            photo = ImageOps.exif_transpose(stored)
            if photo.mode.startswith("I"):  # Pillow would clip 16-bit grey to white.
                photo = Pillow.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
            return cv2.cvtColor(np.asarray(photo.convert("RGB")), cv2.COLOR_RGB2BGR)
    except UnidentifiedImageError:
        raise FileError(path, "is not a picture", "give a JPEG, PNG or WebP file, or `judge` a video") from None
    except Pillow.DecompressionBombError:
        raise FileError(path, "has too many pixels", "save a smaller copy") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise FileError(path, f"is damaged ({error})", "copy it again") from None


def save_photo(path: Path, image: Image) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        Pillow.fromarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)).save(path, quality=92)
    except OSError as error:
        raise FileError(path, f"cannot be written ({error.strerror})", "choose another folder") from None
