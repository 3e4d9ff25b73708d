"""What the table shows and sounds, for sightings that are scripted."""

from dashboard.messages import Signalled
from dashboard.orders import Controls
from tests.helpers import NORTH, SOUTH, WEST
from tests.live import ScriptedTable

STALLED = [("stall", None), ("countdown", None)]


def test_a_good_card_blinks_at_its_seat_and_a_foul_buzzes_once():
    table = ScriptedTable().flips("8S", "2D")
    table.lands("7H", SOUTH)
    table.lands("QC", NORTH, then=0.1)
    table.rereads("QC", hidden_s=0.01)
    table.rereads("QC", seat=SOUTH)
    assert table.signals == [("legal", SOUTH), ("illegal", NORTH)]


def test_a_race_shows_who_was_first():
    table = ScriptedTable().flips("8S", "2D")
    table.lands("7H", SOUTH, then=0.05)
    table.lands("9C", NORTH)
    assert table.signals == [("legal", SOUTH), ("too-late", NORTH), ("first", SOUTH)]


def test_a_foul_that_is_found_late_makes_no_sound():
    table = ScriptedTable().flips("8S", "2D")
    table.waits(2)
    table.lands("QC", NORTH, ago=1.5)
    assert table.call_on("QC").ruling == "illegal"
    assert table.signals == []


def test_the_countdown_starts_when_everybody_is_stuck():
    table = ScriptedTable().flips("8S", "2D")
    table.is_stuck(SOUTH)
    assert [seat.stuck for seat in table.board.seats] == [True, False]
    table.is_stuck(NORTH)
    table.waits(1)
    table.is_stuck(NORTH)
    table.waits(20)
    assert table.signals == [("stuck", SOUTH), ("stuck", NORTH), *STALLED, ("stuck", NORTH)]


def test_a_card_forgets_who_was_stuck():
    table = ScriptedTable().flips("8S", "2D")
    table.is_stuck(SOUTH)
    table.lands("7H", NORTH)
    table.is_stuck(NORTH)
    assert ("countdown", None) not in table.signals


def test_one_shared_button_speaks_for_everybody():
    table = ScriptedTable().flips("8S", "2D")
    table.is_stuck(None)
    assert table.signals == [("stuck", None), *STALLED]


def test_a_still_table_counts_down_by_itself_and_a_card_calls_it_off():
    table = ScriptedTable(stall_after_s=5).flips("8S", "2D")
    table.waits(3.8)
    assert table.signals == []
    table.waits(0.4)
    assert table.signals == STALLED
    table.lands("7H", SOUTH)
    assert Signalled(signal="countdown") in table.messages


def test_a_slap_before_the_last_card_is_read_wins_and_is_never_called_false():
    table = ScriptedTable(cards_each=1, finish="slap").flips("8S", "2D")
    table.slaps(SOUTH)
    table.waits(0.3)
    table.lands("7H", SOUTH, ago=0.4, then=2)
    assert table.signals == [("legal", SOUTH), ("win", SOUTH)]


def test_a_slap_with_cards_left_is_a_false_call_and_play_goes_on():
    table = ScriptedTable().flips("8S", "2D")
    table.slaps(NORTH)
    table.waits(1)
    table.lands("7H", SOUTH)
    assert table.signals == [("false-slap", NORTH), ("legal", SOUTH)]


def test_a_slap_before_the_deal_means_ready_and_one_at_an_empty_seat_means_nothing():
    table = ScriptedTable()
    table.slaps(SOUTH)
    table.slaps(WEST)
    assert (table.signals, table.records) == ([("ready", SOUTH)], {})


def test_a_shared_pad_credits_the_only_seat_that_is_out():
    table = ScriptedTable(cards_each=1, finish="slap").flips("8S", "2D")
    table.lands("7H", NORTH)
    table.slaps(None)
    assert table.signals[-1] == ("win", NORTH)


def test_with_two_seats_out_a_shared_pad_asks_and_the_winners_own_pad_answers():
    table = ScriptedTable(cards_each=1, finish="slap").flips("8S", "2D")
    table.lands("7H", NORTH)
    table.lands("3H", SOUTH, pile=1)
    table.slaps(None)
    table.slaps(NORTH)
    assert (table.board.phase, table.signals[-1]) == ("asking", ("ask", None))
    table.waits(3)
    table.slaps(SOUTH)
    assert (table.board.winner, table.signals[-1]) == (SOUTH, ("win", SOUTH))


def test_a_pause_calls_no_stall_however_long_it_lasts():
    table = ScriptedTable().flips("8S", "2D")
    table.asks(Controls(paused=True))
    table.slaps(SOUTH)
    table.waits(60)
    table.asks(Controls(paused=False))
    table.waits(7)
    assert table.signals == []
    table.waits(2)
    assert table.signals == STALLED


def test_no_slap_is_called_false_while_the_camera_is_away():
    table = ScriptedTable().flips("8S", "2D")
    table.table.hold(table.now, blind=True)
    table.slaps(SOUTH)
    table.table.hold(table.now, blind=False)
    table.waits(2)
    assert table.signals == []


def test_muting_leaves_the_lights_on_the_pages_too():
    table = ScriptedTable().flips("8S", "2D")
    table.asks(Controls(muted=True))
    table.lands("QC", NORTH)
    assert [pulse.part for pulse in table.latest(Signalled).pulses] == ["north-red"]
