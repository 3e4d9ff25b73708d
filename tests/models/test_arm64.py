"""The shipped networks and one short deal on an emulated Pi 4 processor. It tests the answers, and not the speed."""

import json
import sys

import cv2
import pytest

from evaluation.arm.emulator import Emulator, run
from referee.rules import Rules
from tests import CHECKOUT
from tests.helpers.pictures.filming import Shoot
from tests.helpers.pictures.footage import write
from tests.helpers.pictures.photos import photo

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def on_arm(tmp_path_factory):
    emulator = Emulator(tmp_path_factory.mktemp("arm"))
    assert emulator.python("-c", "import platform; print(platform.machine())") == "aarch64\n"
    return lambda *arguments: lines(emulator.python("-m", "speedref", *arguments))


def lines(printed):
    return [json.loads(line) for line in printed.splitlines()]


def here(*arguments):
    return lines(run(sys.executable, "-m", "speedref", *arguments, folder=CHECKOUT))


def test_a_photograph_is_read_the_same(on_arm, tmp_path):
    placed = ("10H", 70, 90, 0.2), ("QS", 190, 100, -0.1), ("joker", 310, 90, 0)
    cv2.imwrite(path := str(tmp_path / "cards.png"), photo(*placed, size=(384, 192), card_px=130))
    theirs, ours = ({seen["card"]: seen for seen in on("read", "--json", path)[0]["cards"]} for on in (on_arm, here))
    assert set(theirs) == set(ours) == {"10H", "QS", "joker"}
    for name, seen in ours.items():
        assert theirs[name]["confidence"] == pytest.approx(seen["confidence"], abs=0.02)
        assert theirs[name]["corners"] == [pytest.approx(corner, abs=1) for corner in seen["corners"]]


def test_a_short_deal_gets_the_same_calls(on_arm, tmp_path):
    shoot = Shoot(seed=8, rules=Rules(cards_each=2), size=(640, 480), card_px=120, fps=20)
    film = write(tmp_path / "deal.mp4", shoot.frames(), fps=20)
    theirs, ours = (on("judge", "--json", "--cards-each", 2, film) for on in (on_arm, here))

    def rulings(calls):
        """Pile by pile, since two flips are made together and either may be called first."""
        replaced = {call.get("replaces") for call in calls}
        standing = sorted((call for call in calls if call["id"] not in replaced), key=lambda call: call.get("pile", -1))
        return [[call.get(name) for name in ("event", "pile", "seat", "card", "ruling", "left")] for call in standing]

    assert rulings(theirs) == rulings(ours)
    assert [call["seat"] for call in theirs if call["event"] == "win"] == [shoot.truth[-1].seat]
