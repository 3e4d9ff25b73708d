"""What is filmed of a deal at the live table, whatever happens meanwhile."""

import pytest

from speedref.films import recorder
from speedref.matchlog.films.film import Extent
from speedref.protocol import orders
from speedref.protocol.match_setup import Setup
from tests.helpers.films import FilmedTable, shows
from tests.helpers.scripted import NORTH, SOUTH
from vision.media.h264 import decoded

pytestmark = pytest.mark.usefixtures("small_films")


@pytest.fixture
def table(home):
    table = FilmedTable(home.log, cards_each=3)
    table.waits(6)
    return table


def wins(table, *cards):
    for card in cards or ("7H", "6H", "5H"):
        table.lands(card, SOUTH)
    table.slaps(SOUTH)
    table.waits(6)


def kept(table, deal=1):
    """The film as the disk has it. Every frame must decode, and show the time that it claims."""
    film = table.log.films.read((table.board.match, deal))
    for frame, picture in zip(film.frames, decoded(film.frames), strict=True):
        assert shows(picture.to_ndarray(format="bgr24"), frame.t + table.origin), frame.t
    return film


def test_each_deal_has_a_film_from_before_its_flip_until_just_after_its_win(table):
    for deal in (1, 2):
        wins(table.flips("8S", "2D"))
        flip, last, extent = table.call_on("8S"), table.call_on("5H"), kept(table, deal).extent
        assert (3 <= flip.t - extent.starts_at <= 4.5, 3.5 <= extent.ends_at - last.t <= 5, extent.gaps) == (
            True,
            True,
            (),
        )
        table.clears()
        table.waits(8)
    assert sorted(path.suffix for path in table.log.films.folder.iterdir()) == [".json", ".json", ".mp4", ".mp4"]


def test_a_pause_is_not_filmed_and_the_deal_goes_on_in_the_same_film(table):
    table.flips("8S", "2D").lands("7H", SOUTH)
    table.asks(orders.Controls(paused=True))
    paused_at = table.now - table.origin
    table.waits(10)
    assert kept(table).extent.ends_at <= paused_at + 1
    table.asks(orders.Controls(paused=False))
    wins(table, "6H", "5H")
    extent = kept(table).extent
    assert [extent.shows(t) for t in (table.call_on("7H").t, paused_at + 5, table.call_on("6H").t)] == [
        True,
        False,
        True,
    ]


def test_cards_left_on_the_table_do_not_film_the_room_and_the_next_card_is_still_seen_coming(table):
    table.flips("8S", "2D").waits(70)
    wins(table)
    [(stopped, resumed)] = kept(table).extent.gaps
    assert (stopped < 35, 3 <= table.call_on("7H").t - resumed <= 4.5) == (True, True)


def test_an_abandoned_deal_keeps_its_film_up_to_then(table):
    table.flips("8S", "2D").lands("7H", SOUTH)
    table.asks(orders.Abandon())
    abandoned_at = table.now - table.origin
    table.waits(5)
    assert kept(table).extent.ends_at == pytest.approx(abandoned_at + 0.75, abs=0.3)


def test_a_web_process_that_dies_in_mid_deal_loses_only_the_moment_that_it_was_away(table):
    table.flips("8S", "2D").lands("7H", SOUTH)
    table.restarts_web_process()
    table.waits(2)
    wins(table, "6H", "5H")
    extent = kept(table).extent
    assert [extent.shows(table.call_on(card).t) for card in ("8S", "7H", "6H", "5H")] == [True] * 4


def test_a_reel_that_a_power_cut_tore_gives_the_film_up_to_there(table):
    table.flips("8S", "2D").keeper.extend_reels()
    whole_lines = table.log.films.recent.all()[0].extent
    table.lands("7H", SOUTH, then=2)
    table.keeper.extend_reels()
    [reel] = table.log.films.folder.iterdir()
    reel.write_bytes(reel.read_bytes()[:-40])
    table.log.films.recent.forget(lambda _: True)
    table.restarts_web_process()
    assert (kept(table).extent, reel.exists()) == (whole_lines, False)


def test_a_match_that_is_carried_on_another_day_shows_each_card_as_it_was_played(table, home):
    table.flips("8S", "2D").lands("7H", SOUTH, then=6)  # Its clock will go on from that card, over these seconds.
    table.restarts_web_process()
    before, next_day = table.origin, FilmedTable(home.log, cards_each=3)
    next_day.now += 1010
    next_day.flips("7H", "2D", found=True).asks(orders.CarryOn(home.log.record(table.board.match)))
    next_day.waits(2)
    wins(next_day, "6H", "5H")
    film = home.log.films.read((table.board.match, 1))
    pictures = dict(zip(film.frames, decoded(film.frames), strict=True))
    for card, origin in (("7H", before), ("6H", next_day.origin), ("5H", next_day.origin)):
        t = next_day.call_on(card).t
        assert shows(pictures[film.nearest(t)].to_ndarray(format="bgr24"), t + origin), card


def test_a_match_that_is_set_up_late_takes_over_the_film_with_the_deal(table):
    table.flips("8S", "2D").lands("7H", SOUTH, then=18)
    table.keeper.extend_reels()
    table.asks(orders.NewMatch(Setup(cards_each=3, names={SOUTH: "Ann", NORTH: "Bo"}), keeps_deal=True))
    wins(table, "6H", "5H")
    assert (kept(table).extent.shows(table.call_on("8S").t), len(list(table.log.films.folder.iterdir()))) == (True, 2)


def test_a_deal_that_outgrows_its_memory_loses_its_start_and_keeps_its_finish(table, monkeypatch):
    monkeypatch.setattr(recorder, "MOST_BYTES", 1200)
    table.flips("8S", "2D").waits(15)
    wins(table)
    extent = kept(table).extent
    assert [extent.shows(table.call_on(card).t) for card in ("8S", "5H")] == [False, True]


def test_a_moment_in_a_gap_is_not_taken_for_filmed():
    extent = Extent(0.0, 10.0, ((3.0, 7.0),))
    assert [extent.shows(t) for t in (-1, 0, 3.1, 5, 6.9, 10, 11)] == [False, True, True, False, True, True, False]
