"""A file past a limit is refused with little memory and time, and one below costs no more than its size."""

import cProfile
import json
import pstats
import struct
import sys
import zlib
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from PIL import Image

from speedref.dashboard.access.limits import IMPORT_BYTES
from speedref.matchlog.exchange.imports import import_matches
from speedref.matchlog.log import MatchLog
from tests import RELEASED
from tests.helpers.pictures.footage import still, write

if sys.platform != "linux":
    pytest.skip("other systems do not hold a process to a cap on memory", allow_module_level=True)

from tests.helpers.capped import capped

RELEASE = RELEASED / "22f784f"
HEADER = json.loads((RELEASE / "export.json").read_bytes())["matches"][0]["records"][0]["header"]


def export(matches):
    return f'{{"format":"speedref-matches","version":2,"matches":[{matches}]}}'


def record(entries, id="a"):
    return f'{{"header":{json.dumps(HEADER | {"id": id})},"entries":[{entries}]}}'


def match(entries="", more=""):
    return f'{{{more}"records":[{record(entries)}]}}'


def filling(item, size=IMPORT_BYTES - 1000):
    return (f"{item}," * (size // (len(item) + 1)))[:-1]


def fields(count):
    return "{" + ",".join(f'"{n}":0' for n in range(count)) + "}"


IMPORTS = {
    "empty entries": (
        lambda: export(match(filling("{}", 4_000_000))),
        "(records.0.entries.0.number: it is missing; records.0.entries.0.now: it is missing)",
    ),
    "empty calls": (lambda: export(match(f'{{"number":0,"now":0,"calls":[{filling("{}", 10**6)}]}}')), "calls.0.event"),
    "empty records": (lambda: export(f'{{"records":[{filling("{}", 10**6)}]}}'), "records.0.header: it is missing"),
    "empty matches": (lambda: export(filling("{}", 4_000_000)), "over 5000 matches"),
    "50 MB of objects": (lambda: export(filling("{}")), "too much for this machine's memory"),
    "other JSON": (lambda: f"[{filling(fields(5), 4_000_000)}]", "not a speedref export"),
    "too many fields": (lambda: export(match(filling(fields(5), 4_000_000))), "over 500,000 fields"),
    "unknown fields": (lambda: export(match(fields(300))), "number: it is missing"),
    "matches in matches": (lambda: export('{"records":[' * 100 + "]}" * 100), "records.0.header: it is missing"),
    "a vast title": (lambda: export(match(more=f'"title":"{"x" * 20_000_000}",')), "title is over 80"),
    "many parts": (lambda: export(f'{{"records":[{filling(record(""), 10**6)}]}}'), "over 200 records"),
}


@pytest.mark.full
@pytest.mark.parametrize("name", IMPORTS)
def test_an_import(tmp_path, name):
    text, cause = IMPORTS[name]
    (tmp_path / "a.json").write_text(text())
    assert cause in capped(tmp_path / "a.json", spare_mb=250)


def play(n, deal=1):
    finding = {"event": "play", "t": n, "pile": 0, "seat": "south", "card": "7H", "ruling": "illegal"}
    return json.dumps({"number": n, "now": n, "calls": [{"id": n, "deal": deal, "decided": n, "finding": finding}]})


@pytest.mark.parametrize(
    "matches",
    [
        lambda count: match(",".join(map(play, range(10 * count)))),
        lambda count: match(",".join(play(n, deal=n + 1) for n in range(count))),
        lambda count: ",".join(f'{{"records":[{record(play(0), f"m{n}")}]}}' for n in range(count // 5)),
    ],
    ids=["calls", "deals", "matches"],
)
def test_an_import_four_times_the_size_takes_four_times_the_steps(tmp_path, matches):
    steps = []
    for count in (5, 25, 100):  # The first warms the caches.
        with MatchLog(tmp_path / str(count)) as log, cProfile.Profile() as profile:
            assert import_matches(log, export(matches(count)).encode()).added
        steps.append(pstats.Stats(profile).total_calls)
    assert steps[2] < 4.4 * steps[1]


def report(path, name, pieces, packing=ZIP_DEFLATED, stated=None):
    """The release's, with other content under that name, which may be stated to have another size."""
    with ZipFile(RELEASE / "report.zip") as real, ZipFile(path, "w", packing, compresslevel=1) as archive:
        for other in set(real.namelist()) - {name}:
            archive.writestr(other, real.read(other), ZIP_DEFLATED)
        with archive.open(name, "w") as member:
            member.writelines(pieces)
        if stated:
            archive.getinfo(name).file_size = stated
    return path


@pytest.mark.full
@pytest.mark.parametrize(
    ("packing", "stated", "cause"),
    [(ZIP_DEFLATED, 1000, "is a damaged deal"), (ZIP_BZIP2, 1000, "unusual way"), (ZIP_DEFLATED, None, "holds more")],
)
def test_a_report_that_swells_or_understates_its_sizes(tmp_path, packing, stated, cause):
    assert cause in capped(report(tmp_path / "a.zip", "deal.mp4", [bytes(10**6)] * 190, packing, stated), spare_mb=50)


def landings(times):
    return [json.dumps({"kind": "landing", "id": n, "t": t, "pile": 0, "card": "7H"}) for n, t in enumerate(times)]


def one_by_one(inputs):
    return ",".join(f'{{"number":{n},"now":{n},"inputs":[{one}]}}' for n, one in enumerate(inputs))


@pytest.mark.full
@pytest.mark.parametrize(
    ("entries", "said"),
    [
        (lambda: filling("{}", 4_000_000), "is a damaged deal report"),
        (lambda: one_by_one(landings(range(0, -20_000, -1))), "holds more than any deal could"),
        (lambda: one_by_one([",".join(landings(range(50_000)))]), "holds more than any deal could"),
        (lambda: one_by_one(landings(range(2000))), "taken"),
    ],
    ids=["empty entries", "backwards", "all at once", "a long deal"],
)
def test_a_report_with_very_many_entries(tmp_path, entries, said):
    assert said in capped(report(tmp_path / "a.zip", "match.json", [record(entries()).encode()]), spare_mb=200)


@pytest.mark.full
def test_an_archive_of_very_many_files(tmp_path):
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        for n in range(60_000):
            archive.writestr(str(n), b"")
    assert "no deal report" in capped(tmp_path / "a.zip", spare_mb=10)


def png(path, width, height):
    packer = zlib.compressobj(1)
    rows = b"".join(packer.compress(bytes((1 + 3 * width) * (height // 10 or 1))) for _ in range(min(height, 10)))
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT" + rows + packer.flush(), b"IEND")
    whole = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(whole))
    return path


@pytest.mark.full
@pytest.mark.parametrize(
    ("width", "height", "said"),
    [
        (40_000_000, 1, "over 32,000 pixels along one side"),
        (1, 40_000_000, "over 32,000 pixels along one side"),
        (9000, 9000, "more than 70 megapixels"),
        (32_000, 300, "taken"),
    ],
)
def test_a_photograph(tmp_path, width, height, said):
    assert said in capped(png(tmp_path / "a.png", width, height))


@pytest.mark.full
@pytest.mark.parametrize("suffix", ["jpg", "gif", "tiff", "webp"])
def test_a_photograph_of_too_many_pixels_in_another_format(tmp_path, suffix):
    """libwebp reserves room for the picture as it reads the header, but does not touch it."""
    Image.new("L", (8400, 8400)).save(path := tmp_path / f"a.{suffix}", lossless=True, method=0, quality=0)
    assert "more than 70 megapixels" in capped(path, spare_mb=650 if suffix == "webp" else 50)


@pytest.mark.full
def test_a_small_photograph_in_a_vast_tile(tmp_path):
    tags = {256: 64, 257: 64, 258: 8, 259: 8, 262: 1, 277: 1, 322: 32768, 323: 32768, 324: 8, 325: 1}
    listed = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    (tmp_path / "a.tiff").write_bytes(b"II*\0" + struct.pack("<IH", 8, len(tags)) + listed + bytes(4))
    assert "more than 70 megapixels" in capped(tmp_path / "a.tiff")


@pytest.mark.full
@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.avi", "mjpeg")])
def test_a_video(tmp_path, name, codec):
    assert "4K or less" in capped(write(tmp_path / name, still(np.zeros((4320, 7680, 3), np.uint8), 1), codec), 50)


@pytest.mark.full
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda: "#" * 60_000_000, "is over 100,000 bytes"),
        (lambda: "a." * 49_000 + "a = 1", "nested too deeply"),
        (lambda: "a = " + ("{" + "a." * 99 + "a = [\n") * 50 + "]}" * 50, "nested too deeply"),
        (lambda: "[web]\n" + "".join(f"{n:x}=1\n" for n in range(14_000)), "is no setting"),
    ],
    ids=["large", "dotted", "deep", "many keys"],
)
def test_a_settings_file(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text())
    assert cause in capped(tmp_path / "a.toml", spare_mb=50, spare_s=5)
