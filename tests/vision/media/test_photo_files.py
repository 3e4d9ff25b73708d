import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from tests.helpers.pictures.footage import TABLE, cut, difference, peak_mb
from tests.helpers.pictures.photos import names, photo
from vision.media.files import FileError
from vision.media.photos import load_photo

PICTURE = Image.fromarray(TABLE[..., ::-1])
GREY = cv2.cvtColor(TABLE, cv2.COLOR_BGR2GRAY)
STORED_AS = {3: Image.Transpose.ROTATE_180, 6: Image.Transpose.ROTATE_90, 8: Image.Transpose.ROTATE_270}


def saved(picture, path, orientation=1):
    exif = Image.Exif()
    exif[0x0112] = orientation
    if path.suffix.lower() == ".heic":
        pillow_heif.from_pillow(picture).save(path, exif=exif.tobytes(), enc_params={"preset": "ultrafast"})
    else:
        picture.save(path, exif=exif, quality=92)
    return path


@pytest.mark.parametrize("suffix", ["JPG", "png", "webp", "HEIC", "tiff"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_a_photograph_taken_any_way_round_comes_out_upright(tmp_path, suffix, orientation):
    path = saved(PICTURE.transpose(STORED_AS[orientation]), tmp_path / f"Zoë's café 1.{suffix}", orientation)
    assert difference(load_photo(path), TABLE) < 5


def test_a_damaged_rotation_tag_does_not_lose_the_photograph(tmp_path):
    PICTURE.save(tmp_path / "a.webp", exif=b"Exif\0\0scribble", lossless=True)
    assert difference(load_photo(tmp_path / "a.webp"), TABLE) == 0


@pytest.mark.parametrize(
    ("stored", "meant"),
    [
        (GREY, GREY),
        (GREY.astype(np.uint16) * 257, GREY),
        (GREY.astype(np.uint16) * 16, GREY),
        (TABLE.astype(np.uint16) * 257, TABLE),
    ],
    ids=["grey", "16-bit grey", "12 bits in 16", "16-bit colour"],
)
def test_grey_and_16_bit_pictures_keep_their_tones(tmp_path, networks, stored, meant):
    cv2.imwrite(str(tmp_path / "a.png"), stored)
    image = load_photo(tmp_path / "a.png")
    assert np.abs(image.astype(int) - np.atleast_3d(meant)).mean() < 8
    assert [name[:-1] for name in names(image, networks)] == ["10", "Q"]


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_a_cut_out_card_is_read_whatever_hides_in_its_transparent_ground(tmp_path, networks, mode):
    card, bare = (photo(*placed, size=(320, 320), card_px=200) for placed in ([("7S", 160, 160, 0)], []))
    alpha = np.zeros((320, 320), np.uint8)
    alpha[60:260, 90:230] = 255
    hidden = np.where(alpha[..., None], card, np.full_like(bare, 255))
    picture = Image.fromarray(np.dstack([hidden[..., ::-1], alpha]))
    (picture.quantize() if mode == "P" else picture.convert(mode)).save(tmp_path / "a.png")
    image = load_photo(tmp_path / "a.png")
    assert (image[0, 0].max() < 100, names(image, networks)) == (True, ["7S"])


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic"])
def test_half_a_photograph_is_called_damaged(tmp_path, suffix):
    with pytest.raises(FileError, match=rf"a\.{suffix} is damaged .*: copy it again$"):
        load_photo(cut(saved(PICTURE, tmp_path / f"a.{suffix}"), 0.5))


@pytest.mark.parametrize("side", [8400, 12_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    data = bytearray(saved(PICTURE, tmp_path / "a.png").read_bytes())
    struct.pack_into(">II", data, 16, side, side)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(FileError, match="more than 70 megapixels: save a smaller copy"):
        load_photo(tmp_path / "a.png")


READ = """
from speedref.refereeing.networks import card_networks
from vision.media.photos import load_photo
from vision.detect.photo import read_photo
for seen in read_photo(load_photo(pathlib.Path(sys.argv[1])), *card_networks()):
    print(seen.card, *seen.corners.mean(0).round(-2))
"""


@pytest.mark.full
def test_fifty_megapixels_are_read_in_under_a_gigabyte(tmp_path):
    large = Image.fromarray(photo(("10H", 400, 300, 0.3), size=(816, 612))[..., ::-1])
    large = large.transpose(STORED_AS[6]).resize((6120, 8160), Image.Resampling.BILINEAR)
    peak, said = peak_mb(READ, saved(large, tmp_path / "a.jpg", 6))
    assert (said, peak < 1000) == (["10H 4000.0 3000.0"], True)
